"""`retest replay`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from retest.cli.options import here, json_option, source_option
from retest.cli.results import Printer, print_notes
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, table, visible
from retest.hosts import replay as replaying
from retest.hosts.replay.costs import HOST_NAMES
from retest.hosts.replay.finding import DAYS, places
from retest.hosts.replay.results import Cost, Excuse, HitOutcome, ReplayedHit, ReplayResult
from retest.model.units import counted
from retest.reports.objects import input_object
from retest.reports.wording import minute

_MOST_LISTED = 10
_EXCUSES = {
    Excuse.INVALID: "in calls that the host dropped before any hook saw them",
    Excuse.UNSURE: "where the transcript does not show all that the hook saw",
    Excuse.BEFORE_GUARD: "from before the guard stood as it does now",
    Excuse.BEFORE_LOG: "from before the hook's log begins",
    Excuse.ELSEWHERE: "made while the agent was in another project",
    Excuse.TOLD: "that an earlier --quiet run told of",
}
_WHAT_HAPPENED = {
    HitOutcome.BROKEN: "the call ran",
    HitOutcome.REFUSED: "some hook refused it",
    HitOutcome.NOT_RUN: "the host did not run the call",
    HitOutcome.UNKNOWN: "the call has no result",
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--quiet", is_flag=True, help="For cron: print, and fail on, only new misses.")
@source_option
@json_option
def replay(paths: tuple[Path, ...], quiet: bool, sources: tuple[Path, ...], as_json: bool) -> None:
    """Send agents' transcripts through the guards, and find what the hook missed. Nothing is run.

    It exits 1 if a guard fires on a call, or at the end of a turn, and the hook did not log that.
    It also says how often each rule was refused or broken, and what always-loaded text costs.

    With no PATH it reads this project's recent transcripts from Claude Code and Codex, and sets
    aside what happened before the hook could have known a guard. A transcript that you name, or a
    folder of them, is held to today's guards whatever its date.

    \b
    Examples:
      retest replay
      retest replay ~/.codex/sessions/2026/06 --json
    """
    done = replaying.replay(here(sources), [each.expanduser() for each in paths], quiet, Printer())
    if as_json:
        fields = msgspec.structs.asdict(done)
        del fields["unread"], fields["exit_code"]
        print_json(fields | input_object(done.unread))
    elif quiet:
        _print_misses(done.misses)
    else:
        _print_report(done, were_named=bool(paths))
    for each in done.unreadable:
        paragraph(f"{each.path} could not be read: {each.cause}.", err=True)
    for warning in done.warnings:
        paragraph(warning, err=True)
    raise SystemExit(done.exit_code)


def _print_report(done: ReplayResult, were_named: bool) -> None:
    counts = done.counts
    if counts.transcripts:
        work = f"{counted(counts.calls, 'call')} and {counted(counts.turns, 'turn')}"
        paragraph(f"Replayed {work} from {counted(counts.transcripts, 'transcript')}.")
        paragraph(_verdict(done))
        say()
        _print_misses(done.misses)
        _print_rules(done)
        _print_drafts(done)
        _print_cost(done.cost)
    elif not were_named:
        looked = ", ".join(map(str, places()))
        paragraph(f"This project has no transcript from the last {DAYS} days in {looked}.")
    for remark in _left_out(done):
        paragraph(dim(remark))
    print_notes(done.unread)


def _verdict(done: ReplayResult) -> str:
    hits = counted(len(done.hits), "hit")
    if done.misses:
        return coloured("false", f"The hook missed {len(done.misses):,} of {hits}.")
    if not done.directives:
        return "No rule has a guard, so there was nothing to miss. `retest suggest` offers some."
    if done.hits:
        return coloured("holds", f"The hook logged every hit: {len(done.hits):,}.")
    return "There was no hit for the hook to log, so this does not show that it is armed."


def _print_misses(misses: list[ReplayedHit]) -> None:
    if not misses:
        return
    say(bold("Missed by the hook"))
    for hit in misses[-_MOST_LISTED:]:
        ended = hit.at_turn_end and hit.outcome is HitOutcome.BROKEN
        what = "the turn ended" if ended else _WHAT_HAPPENED[hit.outcome]
        what += "; the hook logged a fault" * hit.hook_fault
        say(f"  {hit.directive}  ", dim(f"{minute(hit.time)}, {HOST_NAMES[hit.host]}: "), what)
        say(dim(f"    {hit.transcript}:{hit.line}"))
    if earlier := len(misses[:-_MOST_LISTED]):
        paragraph(f"and {earlier:,} earlier, which --json lists", indent=2)
    paragraph("Run `retest hook check` to see whether the hook is armed now.")
    say()


def _print_rules(done: ReplayResult) -> None:
    rows = [
        (each.directive, *(f"{count:,}" for count in counts))
        for each in sorted(done.directives, key=lambda each: -each.refused - each.broken)
        if any(counts := (each.refused, each.broken, each.missed, each.quoted))
    ]
    if not rows:
        return
    table(rows, header=("Rule", "Refused", "Broken", "Missed", "Only quoted"))
    if quiet := len(done.directives) - len(rows):
        paragraph(dim(f"The guards of {counted(quiet, 'other rule')} never fired."))
    if ignored := sum(hit.refusal_ignored for hit in done.hits):
        paragraph(f"The host went on in spite of {counted(ignored, 'refusal')} by the hook.")
    say()


def _print_drafts(done: ReplayResult) -> None:
    if moved := [each.directive for each in done.directives if each.moved_up]:
        say(bold("Broken, and the call succeeded"))
        remark = "That is no evidence, but a sweep takes a rule early if it was not tested since"
        paragraph(f"{remark}: {', '.join(moved)}.", indent=2)
        if done.drafts:
            paragraph("To make a test of it, read the command and fill in --obey:", indent=2)
        for draft in done.drafts:
            start = f"retest add {shlex.quote(draft.directive)} --dry-run --obey '...'"
            lines = f"    {start} --violate {shlex.quote(draft.violate)}".split("\n")
            for line in lines:
                say(visible(line))
        say()


def _print_cost(cost: Cost) -> None:
    if not cost.hosts:
        return
    say(bold("What instructions and memory cost"))
    for each in cost.hosts:
        calls = counted(each.model_calls, "model call")
        if not each.always_loaded_tokens:
            paragraph(f"{HOST_NAMES[each.host]} made {calls}, and always loads no file here.", 2)
            continue
        text = f"about {counted(each.always_loaded_tokens, 'token')} in each of {calls}"
        text += f": {each.estimated_tokens:,}"
        text += f" of the {each.input_tokens:,} that it sent" if each.input_tokens else ""
        paragraph(f"{HOST_NAMES[each.host]} always loads {text}.", indent=2)
    paragraph(dim("That is an estimate, at 4 bytes a token, from the files as they are now."), 2)
    if cost.repeated_lines:
        again = f"{counted(cost.repeated_lines, 'line')} came twice in one session"
        paragraph(f"{again} ({cost.repeated_by_hooks:,} from hooks).", indent=2)
    if unnamed := cost.notes_never_named:
        names = ", ".join(Path(each).name for each in unnamed[:_MOST_LISTED])
        names += ", …" * (len(unnamed) > _MOST_LISTED)
        paragraph(
            f"Never named again: {len(unnamed):,} of {counted(cost.notes, 'note')}: {names}", 2
        )
        paragraph(dim("A usage count is not evidence: a note may be right and seldom needed."), 2)
    say()


def _left_out(done: ReplayResult) -> Iterator[str]:
    for excuse, count in Counter(hit.set_aside for hit in done.set_aside).items():
        assert excuse
        yield f"Set aside {counted(count, 'unlogged hit')} {_EXCUSES[excuse]}."
    counts = done.counts
    for count, noun, words in (
        (counts.quotations, "call", "Let through {} in which a guarded command was only quoted."),
        (counts.unread_lines, "line", "Could not read {}."),
        (counts.cut_lines, "very long line", "Read only the start of each text in {}."),
        (counts.unreplayed_scripts, "script", "Could not replay {} of Codex's."),
        (counts.unfinished_matches, "time", "Gave up {} on a slow pattern or a huge command."),
        (counts.unread_log_lines, "line", "Could not read {} of the hook's log."),
        (counts.old_transcripts, "transcript", f"Skipped {{}} older than {DAYS} days."),
        (counts.foreign_transcripts, "transcript", "Skipped {} of other projects."),
        (counts.unknown_transcripts, "file", "Skipped {} whose project could not be told."),
    ):
        if count:
            yield words.format(counted(count, noun))
