"""What a guard that an agent proposes must pass, before a person is asked to read it."""

from retest.hosts.guards.acts import SHELL, Act
from retest.hosts.guards.examples import example_for
from retest.hosts.guards.matcher import fires_before
from retest.language.inline import readable
from retest.language.prose import Passage
from retest.language.stance import Stance
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.guard import Guard


def ensure_sound(guard: Guard, rule: Directive, root: str) -> None:
    if example_for(guard, root) is None:
        remedy = "see that its keys don't rule each other out, or make its pattern simpler"
        raise RetestError(f"no example fires the guard that {guard.in_words}; {remedy}")
    for span in Passage(readable(rule.lead + (rule.text or rule.rule))).code_spans:
        call = Act(SHELL, {"command": span.text}, root)
        if Stance(span).is_ordered and fires_before(guard, call, root):
            raise RetestError(f"the guard would fire on `{span.text}`, which the rule recommends")
