"""One rule's story, as `show` and `review` tell it."""

from collections.abc import Sequence

from retest.cli.terminal import bold, coloured, dim, paragraph, say, table, visible
from retest.config.editing import check_text
from retest.model.evidence import Evidence, Run
from retest.model.status import Standing, State, Status
from retest.model.units import counted
from retest.reports.key_evidence import ending, last_lines, telling_records, telling_runs
from retest.reports.wording import (
    authorship,
    decision_in_words,
    kind_in_words,
    live_guards,
    meaning,
    minute,
    provenance,
)

OUTPUT_LINES = 8
HISTORY_LINES = 10
_UNDECIDED = "unconfirmed: no decision to keep or remove it is in force"


def print_rule(state: State) -> None:
    directive = state.directive
    verdict = coloured(state.status, state.status.label) if state.current else dim(state.standing)
    say(bold(directive.id), "  ", verdict)
    entry = directive.declared_in if state.current else None
    last_place = directive.file and f"last in {directive.file.path}"
    rows = [
        (directive.noun.capitalize(), directive.wording),
        *([] if directive.is_claim else [("Reason", directive.reason or "none is stated")]),
        ("Source", str(directive.source or last_place or entry or "in no file now")),
        ("Kind", kind_in_words(state)),
        *(("Guard", guard.in_words) for guard in live_guards(state)),
        ("Standing", _UNDECIDED if state.standing is Standing.UNCONFIRMED else state.standing),
    ]
    if supplied := authorship(state):
        rows.append(("Written", supplied))
    if directive.trouble:
        rows.append(("Trouble", directive.trouble))
    table([(dim(label), text) for label, text in rows], indent=2)


def print_text(state: State) -> None:
    """All of a note of the memory tool's, of which its words are only the opening."""
    if state.directive.file:
        say()
        say(bold("Text"))
        for line in state.directive.text.rstrip().split("\n"):
            say(dim("  | "), visible(line.expandtabs(4)))


def print_check(state: State) -> None:
    directive = state.directive
    if not directive.check:
        return
    written = directive.declared_in or "as it was when retired"
    origin = f"derived by the {directive.recipe} recipe" if directive.recipe else written
    failing = "seen to fail" if state.seen_to_fail else "never seen to fail"
    say()
    say(bold("Check"), dim(f"  ({origin}; {failing})"))
    for line in check_text(directive.check).splitlines():
        paragraph(line, indent=2)


def print_evidence(state: State) -> None:
    """The records that the status rests on, in full, and what they do and do not show."""
    since = {lapse.evidence.id: lapse.since for lapse in state.lapses}
    say()
    say(bold("Evidence"))
    for record in telling_records(state):
        say("  ", coloured(record.outcome), f", {minute(record.time)}")
        paragraph(dim(provenance(record)), indent=4)
        if since.get(record.id, record.time) != record.time:
            paragraph(dim(f"first seen {minute(since[record.id])}"), indent=4)
        paragraph(record.detail, indent=4)
        for run in telling_runs(record):
            _print_run(run)
        say()
    if state.disputed:
        _print_dispute(state.disputed)
    paragraph(meaning(state), indent=2)


def print_decisions(state: State) -> None:
    if not state.decisions:
        return
    say()
    say(bold("Decisions"), dim("  (latest first)"))
    for decision in reversed(state.decisions):
        paragraph(f"{minute(decision.time)}  {decision_in_words(decision)}", indent=2)
        paragraph(decision.note, indent=4)
        if decision.amendment and decision.amendment.text != decision.rule:
            paragraph(dim(f"it was: {decision.rule}"), indent=4)
        for cut in decision.cuts:
            paragraph(dim(f"taken from {cut.path}:{cut.line}"), indent=4)


def print_history(history: Sequence[Evidence]) -> None:
    if len(history) < 2:
        return
    say()
    say(bold("History"), dim(f"  ({counted(len(history), 'record')}, latest first)"))
    rows = [
        (
            minute(record.time),
            coloured(record.outcome),
            f"{'proof' if record.proof else record.method} on {record.machine}",
            dim(record.picked),
        )
        for record in reversed(history[-HISTORY_LINES:])
    ]
    table(rows, indent=2)


def _print_dispute(results: Sequence[Evidence]) -> None:
    say("  ", coloured(Status.INCONCLUSIVE, "Machines disagree"))
    table([(r.machine, coloured(r.outcome), r.detail) for r in results], indent=4)
    paragraph("The rule may still be needed where it holds.", indent=2)


def _print_run(run: Run) -> None:
    say("    ", bold(run.label), dim(f"  ({ending(run)})"))
    paragraph(f"$ {run.command}", indent=6)
    for line in last_lines(run.output, OUTPUT_LINES).splitlines():
        say(dim("      | "), line)
    if run.changed:
        more = f" and {len(run.changed) - 5} more" if len(run.changed) > 5 else ""
        paragraph(dim(f"changed, in the sandbox: {', '.join(run.changed[:5])}{more}"), indent=6)
