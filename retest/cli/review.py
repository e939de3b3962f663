"""`retest review`."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
from msgspec import Struct

from retest.cli.decide import print_decided, print_diff, print_twins, print_where
from retest.cli.findings import print_loose, print_remedy
from retest.cli.options import here, json_option, load_project, source_option
from retest.cli.story import print_decisions, print_evidence, print_rule
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, shortened, width
from retest.model.errors import RetestError
from retest.model.status import State, Status
from retest.model.units import counted
from retest.operations import decide
from retest.operations.decide.amending import amend
from retest.operations.decide.edits import Edit, diff_of
from retest.operations.decide.plan import LONGEST_TEXT, cleaned, current_words
from retest.operations.decide.proposals import edits_for, pending
from retest.operations.decide.recording import Decided
from retest.operations.decide.twins import twins
from retest.operations.false_claims import false_claims
from retest.operations.job import Location, Unread
from retest.operations.project import Project
from retest.reports.objects import Json, status_object
from retest.store.proposals import Proposal

_KEYS = {
    "a": "accept",
    "e": "edit",
    "c": "confirm (keep it)",
    "w": "withdraw",
    "s": "skip",
    "n": "note first",
    "q": "quit",
}
_LONGEST_OWN_NOTE = 200


class _Offer(Struct, frozen=True):
    """A proposal, as it would apply today."""

    id: str
    proposal: Proposal
    edits: Sequence[Edit]
    refusal: str | None = None


@click.command()
@source_option
@json_option
def review(sources: tuple[Path, ...], as_json: bool) -> None:
    """Walk through the rules that need review, oldest lapse first, and decide each with one key.

    The keys are c to confirm, e to edit its words, w to withdraw, s to skip and q to quit; and a
    to accept what an agent has proposed. The lapse, or the agent's why, is recorded as the
    reason, unless you press n first and give your own. --json only lists the queue.

    \b
    Example:
      retest review
    """
    location, project = here(sources), load_project(sources)
    queue = _queue(project)
    if as_json:
        proposals = pending(project)
        offers = (_offer(project, state, proposals) for state in queue)
        listed = {
            "proposals": [_offer_object(offer) for offer in offers if offer],
            "twins": {s.directive.id: t for s in queue if (t := twins(project, s.directive))},
        }
        print_json(status_object(Unread.of(project), queue) | listed)
    elif not queue:
        say("No rule needs review.")
        _print_loose_claims(project)
    elif not sys.stdin.isatty():
        others = (
            "`retest status --status needs-review`, then `retest confirm`, `amend` or `withdraw`"
        )
        raise RetestError(f"review needs a terminal; elsewhere use {others}")
    else:
        decided = _walk(location)
        with location.reload() as after:
            _print_summary(after, decided)
            _print_loose_claims(after)


def _queue(project: Project) -> list[State]:
    states = (s for s in project.states() if s.current and s.status is Status.NEEDS_REVIEW)
    return sorted(states, key=lambda state: sorted(lapse.since for lapse in state.lapses))


def _walk(location: Location) -> list[Decided]:
    decided: list[Decided] = []
    skipped: set[str] = set()
    while True:
        # Afresh for each rule, since a withdrawal moves every line below it.
        with location.reload() as project:
            queue = [state for state in _queue(project) if state.directive.id not in skipped]
            if not queue:
                return decided
            state = queue[0]
            done = len(
                {each.decision.directive for each in decided} - {state.directive.id} | skipped
            )
            offer = _offer(project, state, pending(project))
            _print_case(project, state, offer, f"{done + 1} of {done + len(queue)}")
            key, note = _choice(_keys_for(state, offer))
            if key == "q":
                return decided
            if key == "s":
                skipped.add(state.directive.id)
                continue
            sound = {each.id for each in project.directives if not each.trouble}
            try:
                decided.append(_decide(project, state, offer, key, note))
            except RetestError as refusal:
                paragraph(coloured("false", f"Not done: {refusal}"))
                continue
        print_decided(decide.aftermath(location, decided[-1], sound))


def _offer(project: Project, state: State, proposals: Mapping[str, Proposal]) -> _Offer | None:
    id = state.directive.id
    if id not in proposals:
        return None
    try:
        return _Offer(id, proposals[id], edits_for(project, state, proposals[id]))
    except RetestError as refusal:
        return _Offer(id, proposals[id], (), str(refusal))


def _offer_object(offer: _Offer) -> Json:
    proposal = offer.proposal
    return {
        "id": offer.id,
        "text": proposal.text,
        "check": proposal.check,
        "why": proposal.why,
        "diff": diff_of(offer.edits),
        "refusal": offer.refusal,
    }


def _print_case(project: Project, state: State, offer: _Offer | None, count: str) -> None:
    say()
    say(dim(f"-- {count} ".ljust(width(), "-")))
    print_rule(state)
    print_evidence(state)
    print_decisions(state)
    say()
    if offer:
        wish = "new words" if offer.proposal.text else "withdrawing it"
        say(bold("Proposal"), dim(f"  (an agent proposes {wish})"))
        paragraph(offer.proposal.why, indent=2)
        if offer.refusal:
            paragraph(coloured("false", f"It can't be applied now: {offer.refusal}"), indent=2)
        say()
        print_diff(offer.edits)
    if others := twins(project, state.directive):
        print_twins(others)
        say()


def _keys_for(state: State, offer: _Offer | None) -> list[str]:
    idle = {"a": offer is None or offer.refusal, "e": state.retired}
    return [key for key in _KEYS if not idle.get(key)]


def _choice(keys: Sequence[str]) -> tuple[str, str]:
    """A key that settles the rule, and the note that was typed before it, if any."""
    note = ""
    while True:
        say(*(part for key in keys for part in ("  ", bold(f"[{key}]"), f" {_KEYS[key]}")))
        key = _key(keys)
        if key != "n":
            say()
            return key, note
        note = click.prompt("  Why", default="", show_default=False).strip()


def _key(keys: Sequence[str]) -> str:
    while True:
        try:
            # An arrow key arrives whole, as "\x1b[C", and so is never taken for a letter.
            key = click.getchar().lower()
        except EOFError:
            return "q"
        if key in keys or not key:  # nothing comes from a terminal that has closed
            return key or "q"


def _decide(project: Project, state: State, offer: _Offer | None, key: str, note: str) -> Decided:
    if offer and not offer.refusal and key in "ae":
        proposal = offer.proposal
        text = (
            _edited(proposal.text or current_words(project, state.directive))
            if key == "e"
            else None
        )
        why = note or _own_note(f"On an agent's proposal: {proposal.why}")
        return decide.accept(project, state, why, proposal, text)
    note = note or _own_note(f"In review, on seeing: {state.detail}")
    if key == "e":
        return amend(project, state, note, _edited(current_words(project, state.directive)))
    if key == "w":
        return decide.withdraw(project, state, note)
    # To keep a rule that was withdrawn is to reinstate it. Any lapse of its then comes up next.
    return (decide.reinstate if state.retired else decide.confirm)(project, state, note)


def _edited(words: str) -> str:
    import readline  # it takes over `input`, which no other command wants

    readline.set_startup_hook(lambda: readline.insert_text(shortened(words, LONGEST_TEXT)))
    try:
        return cleaned(input("  Words: "))
    except EOFError:
        raise RetestError("no words were given") from None
    finally:
        readline.set_startup_hook()


def _own_note(seen: str) -> str:
    return shortened(seen, _LONGEST_OWN_NOTE)


def _print_summary(after: Project, decided: Sequence[Decided]) -> None:
    left = len(_queue(after))
    counts = Counter(each.decision.action.done for each in decided)
    made = ", ".join(f"{count} {done}" for done, count in counts.items())
    say()
    paragraph(
        (f"{counted(len(decided), 'decision')}: {made}. " if decided else "No decisions. ")
        + (f"{counted(left, 'rule')} left to review." if left else "No rule is left to review.")
    )
    print_where(decided)


def _print_loose_claims(project: Project) -> None:
    """A sweep shows these too, so to pass over them would read as an all-clear."""
    project.runs_commands = False
    if loose := false_claims(project, [s for s in project.states() if s.current]).loose:
        say()
        print_loose(loose)
        print_remedy(loose)
