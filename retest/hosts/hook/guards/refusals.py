"""What an agent is told when guards fire. It is put as fact, since orders can look like attacks."""

from retest.hosts.hook.guards.live_guard import LiveGuard
from retest.hosts.hook.guards.session import SENT_BACK
from retest.model.output import masked

BUDGET = 3000  # characters of rules, so that a refusal and all beside it fit every host's cap
_LONGEST_CAUSE = 300


def refusal(fired: list[LiveGuard], evidence: dict[str, str]) -> str:
    """`evidence` is what is known today of each rule."""
    if not fired:
        return ""
    if fired[0].guard.is_for_turn_end:
        opening = f"{SENT_BACK} is not finished, by {_rules(fired)} of this project:"
        closing = "The end of a turn is refused only once for each rule."
    else:
        opening = f"retest: this call was refused, since it breaks {_rules(fired)} of this project:"
        closing = (
            "The rule covers any other way of doing the same. "
            "If the task can't be done within it, that is for the user to decide."
        )
    return "\n".join([opening, *_listed(fired, evidence), closing])


def reminder(fired: list[LiveGuard], evidence: dict[str, str]) -> str:
    if not fired:
        return ""
    what = "The end of the last turn" if fired[0].guard.is_for_turn_end else "This call"
    opening = f"retest: a reminder. {what} touched on {_rules(fired)} of this project:"
    return "\n".join([opening, *_listed(fired, evidence)])


def _rules(fired: list[LiveGuard]) -> str:
    count = len({each.id for each in fired})
    return "a rule" if count == 1 else f"{count:,} rules"


def _listed(fired: list[LiveGuard], evidence: dict[str, str]) -> list[str]:
    rules, room = {each.id: each for each in fired}.values(), BUDGET
    entries: list[str] = []
    for number, each in enumerate(rules):
        facts = filter(None, (f"- {each.quote}", _cause(each), evidence.get(each.id)))
        entry = "\n  ".join(facts)
        room -= len(entry)
        if entries and room < 0:
            return [*entries, f"- and {len(rules) - number:,} more."]
        entries.append(entry)
    return entries


def _cause(live: LiveGuard) -> str:
    """Before a tool, the call itself shows it."""
    guard, cause = live.guard, ""
    if guard.then:
        cause = f"The turn edited `{guard.edits}`, and did not run `{guard.then}` afterwards."
    elif guard.says:
        lacking = f", and nothing that matches /{guard.without}/" if guard.without else ""
        cause = f"The turn said something that matches /{guard.says}/{lacking}."
    return masked(cause)[:_LONGEST_CAUSE]
