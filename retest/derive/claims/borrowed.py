"""Skills, subagents and commands are often written for any project, or copied from another."""

from collections.abc import Sequence
from contextlib import suppress

from retest.instructions.forms import is_on_demand
from retest.model.errors import CannotTell
from retest.model.evidence import Outcome
from retest.probes import InProject, Probe, Reach, observe_all
from retest.repo.view import Repo

NEVER_SO = "the line may be meant for another project: nothing shows that it was ever so here"


def may_be_borrowed(path: str, words: str, probes: Sequence[Probe], repo: Repo) -> bool:
    """Whether such a file says what is not so here, and never was while the file said it."""
    # The readers of paths have already weighed their history.
    about_project = [
        each for each in probes if each.reach is Reach.REPOSITORY and type(each) is not InProject
    ]
    if not (about_project and is_on_demand(path)):
        return False

    def bore_it_out(then: Repo) -> bool:
        was_said = words in (then.tree.read(path) or "")
        return was_said and observe_all(about_project, then).outcome is Outcome.HOLDS

    is_contradicted = observe_all(about_project, repo).outcome is Outcome.LAPSED
    with suppress(CannotTell):
        return is_contradicted and not repo.earlier(words, bore_it_out)
    return True
