"""The report as Markdown, for an issue, a pull request or a job's summary."""

import re
from collections.abc import Iterator

from retest.model.evidence import Run
from retest.model.output import printable
from retest.model.status import State, Status
from retest.reports.contents import Report
from retest.reports.flags import MEND_OR_SILENCE, remedies
from retest.reports.key_evidence import DISPUTE, ending, last_lines, telling_records, telling_runs
from retest.reports.prose import pieces
from retest.reports.since import since_in_words
from retest.reports.wording import (
    DISPLAY_ORDER,
    authorship,
    live_guards,
    meaning,
    provenance,
    tally,
)

OUTPUT_LINES = 12
_IN_FULL = (Status.NEEDS_REVIEW, Status.INCONCLUSIVE)
_CUT_SHORT = "*Cut short here. `retest report` has the rest.*\n"

_MARKUP = re.compile(
    r"[\\`*_\[\]<>&|~$#]|:(?=//|[a-z+-][\w-]{0,40}:)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)"
)
# GitHub notifies people and links issues even when these are escaped, but never from code.
_REFERENCE = re.compile(r"((?<![\w.+-])[\w.+-]{0,64}@[\w/-]+(?:\.[\w-]+)*|#\d+)")


def markdown_report(report: Report, most_bytes: int | None = None) -> str:
    text: list[str] = []
    size = len(_CUT_SHORT) + 1
    for block in _blocks(report):
        size += len(block.encode())
        if most_bytes is not None and size > most_bytes:
            return "".join([*text, "\n", _CUT_SHORT])
        text.append(block)
    return "".join(text).rstrip() + "\n"


def inline(text: str) -> str:
    """Text that renders as itself, with its code spans as code."""
    parts: list[tuple[str, bool]] = []
    for words, is_code, _ in pieces(text):
        split = [(words, True)] if is_code else _around_references(words)
        for part, as_code in split:
            # Neighbours are joined, since two code spans that touch would read as one.
            before = parts.pop()[0] if parts and parts[-1][1] == as_code else ""
            parts.append((before + part, as_code))
    return "".join(_code(part) if code else _MARKUP.sub(r"\\\g<0>", part) for part, code in parts)


def _around_references(text: str) -> list[tuple[str, bool]]:
    return [(part, bool(n % 2)) for n, part in enumerate(_REFERENCE.split(text)) if part]


def _code(text: str) -> str:
    text = printable(text).replace("\n", " ")
    ticks = _longer_fence(text, 1)
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _fenced(text: str) -> str:
    text = printable(text)
    fence = _longer_fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _longer_fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])


def _blocks(report: Report) -> Iterator[str]:
    """Pieces that are each complete, so that the text can be cut between any two."""
    commit = f" at {_code(report.commit[:8])}" if report.commit else ""
    yield f"# {report.headline}\n\n"
    yield f"{_code(report.project.root.name or '/')}{commit}, {report.time:%Y-%m-%d %H:%M} UTC. "
    yield inline(since_in_words(report.since)) if report.since else f"{tally(report.states)}."
    yield "\n\n"
    yield from (f"> {note}\n\n" for note in (report.personal_notice, report.stale_notice) if note)
    if report.problems:
        yield "## Input that could not be used\n\n"
        yield from (f"- {inline(str(problem))}\n" for problem in report.problems)
        yield "\n"
    yield from _group(report, Status.NEEDS_REVIEW)
    yield from _false_claims(report)
    yield from _group(report, Status.INCONCLUSIVE)
    if not report.since:
        yield from _census(report)
    for status in DISPLAY_ORDER:
        if status not in _IN_FULL:
            yield from _group(report, status)
    yield from (f"{note}\n\n" for note in report.unread)


def _group(report: Report, status: Status) -> Iterator[str]:
    states = report.having(status)
    if not states:
        return
    ages = {lapse.directive: lapse.age for lapse in report.census.lapses}
    yield f"## {status.label.capitalize()} ({len(states):,})\n\n"
    for state in states:
        rule = state.directive
        facts = [_code(str(rule.source or rule.declared_in))]
        facts += ["claim"] * rule.is_claim + ["personal"] * (rule.id in report.personal)
        facts += filter(None, [authorship(state)])
        if rule.id in ages:
            facts.append(ages[rule.id])
        elif state.last_tested:
            facts.append(f"tested {state.last_tested:%Y-%m-%d}")
        if state.decision:
            facts.append(inline(f"{state.decision.action.done} by {state.decision.who}"))
        if status in _IN_FULL:
            yield "\n\n".join(_story(state, ", ".join(facts))) + "\n\n"
        else:
            yield f"- {inline(rule.wording)} ({', '.join([_code(rule.id), *facts])})\n"
            yield from (f"  - Its guard {inline(each.in_words)}.\n" for each in live_guards(state))
    if status not in _IN_FULL:
        yield "\n"


def _false_claims(report: Report) -> Iterator[str]:
    if report.false_claims:
        yield f"## False claims ({len(report.false_claims):,})\n\n"
        for finding in report.false_claims:
            place = _code(f"{finding.path}:{finding.line}")
            yield f"- {place}, {_code(finding.claim)}: {inline(finding.detail)}\n"
        yield f"\n{inline(MEND_OR_SILENCE)}\n\n"


def _story(state: State, facts: str) -> Iterator[str]:
    rule = state.directive
    yield f"### {_code(rule.id)}"
    yield f"> {inline(rule.wording)}"
    yield facts
    if not rule.is_claim:
        yield f"**Reason:** {inline(rule.reason or 'none is stated')}"
    yield from (f"**Guard:** {inline(guard.in_words)}" for guard in live_guards(state))
    records = telling_records(state)
    if state.detail and state.detail not in (record.detail for record in records):
        yield f"**Trouble:** {inline(state.detail)}"
    for record in records:
        when = f"{record.time:%Y-%m-%d}, {inline(provenance(record))}"
        yield f"**{record.outcome.capitalize()}** ({when}): {inline(record.detail)}"
        if record.runs:
            yield _fenced("\n\n".join(map(_transcript, telling_runs(record))))
    if state.disputed:
        yield DISPUTE
    yield meaning(state)
    yield "\n".join(f"- {each.purpose}: {_code(each.command)}" for each in remedies(state))


def _transcript(run: Run) -> str:
    output = last_lines(run.output, OUTPUT_LINES)
    return f"# {run.label} ({ending(run)})\n$ {run.command}\n{output}".rstrip()


def _census(report: Report) -> Iterator[str]:
    census = report.census
    rows = [f"| {r.label} | {r.count:,} | {r.share} |\n" for r in (*census.coverage, *census.kinds)]
    yield "## Census\n\n| Rules | Count | Share |\n|---|--:|--:|\n" + "".join(rows) + "\n"
    if census.remarks:
        yield " ".join(census.remarks) + "\n\n"
