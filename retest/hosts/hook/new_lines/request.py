"""Asking an agent for the checks of the lines that it wrote in this turn."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import CLOCK_TICK, changed_since
from retest.hosts.hook.events import Call
from retest.hosts.hook.evidence.wording import cut, in_quotes
from retest.hosts.hook.install.command_line import this_program
from retest.hosts.hook.new_lines.authorship import without_others_lines
from retest.hosts.hook.new_lines.first_seen import Sightings
from retest.hosts.hook.new_lines.from_git import brought_by_git
from retest.model.directive import Directive
from retest.model.units import counted
from retest.operations.project import Project
from retest.operations.project.lines import Line, Lines
from retest.operations.project.orphans import an_agent_may_reuse, orphans

MOST_LISTED = 10
_FIRST_WORDS = 70  # characters
_LONGEST_PLACE = 200
_HOW = """\
While you know why each is true, give it a check that will fail once it is not:
  {retest} add ID --by-agent --source FILE --text "WORDS" --holds-while '{{ exists = "PATH" }}'
ID is a new name, and WORDS quotes the line. For an order, use --rule in place of --text, and test \
its reason, not whether it is obeyed. `{retest} hook skill` lists the other probes. For a file in \
the project, retest's tools do the same: record_claim, record_rule, attach_check, leave_unchecked.
If you find that a line is false, correct it now. A line that can't be tested (taste, outside \
facts, an irreversible act) needs nothing. You will not be asked about these lines again."""


def ask_for_checks(root: str, began: int, call: Call, other_transcripts: list[str]) -> str:
    """Empty if the turn wrote no line that wants one."""
    cache = Cache(root)
    with cache.lock(), Project(Path(root)) as project:
        sightings = Sightings(cache)
        lines = _unsettled(project, sightings.since(began), began)
        brought = brought_by_git(project, lines, began)
        lines = [line for line in lines if line.digest not in brought]
        lines = without_others_lines(lines, began, call.transcript, other_transcripts)
        sightings.make_old(line.digest for line in lines)
        lost = orphans(project, {line.span.path for line in lines})
    reusable = [state.directive for state in lost if an_agent_may_reuse(state)]
    return in_words(lines, root, os.path.realpath(call.folder), reusable) if lines else ""


def in_words(lines: list[Line], root: str, folder: str, lost: Sequence[Directive] = ()) -> str:
    """Files are named so that `--source` takes them in the folder where the agent is."""
    text = [f"retest: this turn wrote {counted(len(lines), 'line')} of instructions with no check:"]
    for line in lines[:MOST_LISTED]:
        place = str(line.span) if folder == root else os.path.join(root, str(line.span))
        text.append(f"- {cut(place, _LONGEST_PLACE)} {in_quotes(line.block.text, _FIRST_WORDS)}")
    if len(lines) > MOST_LISTED:
        text.append(f"- and {len(lines) - MOST_LISTED:,} more.")
    for each in lost[:MOST_LISTED]:
        words = in_quotes(each.rule, _FIRST_WORDS)
        text.append(f"If one took the place of {words}, its ID is {each.id}.")
    elsewhere = [] if folder == root else ["-C", root]
    return "\n".join([*text, _HOW.format(retest=shlex.join([this_program(), *elsewhere]))])


def _unsettled(project: Project, digests: set[str], began: int) -> list[Line]:
    """One copy of each. A file may be read for the first time, as when imported, and yet be old."""
    paths = (document.path for document in project.instructions.documents)
    edited = {path for path in paths if changed_since(str(project.root / path), began - CLOCK_TICK)}
    lines: dict[str, Line] = {}
    every = Lines(project, written_only=True)
    for line in every.unsettled() if digests else ():
        if line.digest in digests and line.span.path in edited and not every.is_routine(line):
            lines.setdefault(line.digest, line)
    return list(lines.values())
