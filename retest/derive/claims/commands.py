"""The claims in a command: its script or target, the parts it picks, its files and its program."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.claims.parts import is_a_name, part_claim
from retest.derive.claims.paths import claims_of_path
from retest.derive.claims.scope import Scope
from retest.derive.claims.tasks import task_claim, task_names
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.shell import Command, Word, read_example
from retest.language.shell.folders import Folders
from retest.model.evidence import Outcome
from retest.probes import Installed, observe_all
from retest.probes.declares import Declares
from retest.repo.parts.commands import parts_picked
from retest.repo.paths import joined
from retest.repo.tasks.runners import call_in

_PROGRAM = re.compile(r"[a-z][a-z\d_-]+")


@dataclass(frozen=True)
class _Place:
    """Where a command may run."""

    folder: str | None = None  # None if the text names none
    is_lost: bool = False  # the text names one that is not the project's
    line: tuple[int, int] | None = None  # that led there: its script's start, and its number


_LOST = _Place(is_lost=True)
_RUNS_ELSEWHERE = "it runs in a folder that is not here"


def command_claims(scope: Scope) -> Iterator[Claim]:
    def reach(here: _Place, written: str, command: Command) -> _Place:
        return _reached(here, written, _line_of(command, script), scope)

    folders = Folders(_Place(), _LOST, reach)
    for script in _scripts(scope.passage):
        example = read_example(script.text)
        # `path_claims` reads a name alone.
        is_name = not scope.passage.is_code and script.text in (c.program for c in example.commands)
        if not is_name:
            folders.follow(example)
        for command in example.commands:
            first = _mention(command.words[0], script)
            if scope.passage.is_code and cue("command_words.no_command").match(first.whole_line):
                continue
            yield from _program_claims(first, scope)
            if not is_name:
                places = folders.at(command.words[0].start)
                yield from _call_claims(command, script, places, scope)
                yield from _part_claims(command, script, places, scope)
                yield from _path_claims(command, script, places, scope)


def _scripts(passage: Passage) -> list[Mention]:
    """Each code span; or a fence, with the lines that are no commands blanked."""
    is_likely = cue("command_words.likely_command").match
    if not passage.is_code:
        return [span for span in passage.code_spans if is_likely(span.text)]
    if passage.language and not passage.is_shell:
        return []
    lines = passage.text.split("\n")
    # Where there are prompts, the other lines are output. With no language named, any may be.
    prompted = any(line.startswith("$ ") for line in lines)
    kept, goes_on = [], False
    for line in lines:
        is_command = line.startswith("$ ") if prompted else passage.is_shell or is_likely(line)
        kept.append(line if is_command or goes_on else " " * len(line))
        goes_on = kept[-1].endswith("\\")
    return [Mention(passage, 0, "\n".join(kept))]


def _mention(word: Word, script: Mention) -> Mention:
    return script.part(word.start, word.end)


def _up_to(word: Word, command: Command, script: Mention) -> Mention:
    """The command as far as the word, or the word alone if it is on a later line."""
    words = script.part(command.words[0].start, word.end)
    return _mention(word, script) if "\n" in words.text else words


def _line_of(command: Command, script: Mention) -> tuple[int, int]:
    return script.start, _mention(command.words[0], script).line


def _reached(here: _Place, written: str, line: tuple[int, int], scope: Scope) -> _Place:
    paths = [joined(start, written) for start in (*_folders_of([here]), *scope.folders)]
    paths += scope.paths.ending_in(joined("", written))[:1]
    folder = next(filter(scope.paths.is_folder, paths), None)
    return _LOST if folder is None else _Place(folder, line=line)


def _folders_of(places: Sequence[_Place]) -> list[str]:
    return [place.folder for place in places if place.folder is not None]


def _call_claims(
    command: Command, script: Mention, places: Sequence[_Place], scope: Scope
) -> Iterator[Claim]:
    if (call := call_in(command)) is None:
        return
    line = _line_of(command, script)
    if call.folder:
        places = [_reached(place, call.folder, line, scope) for place in places]
    folders = _folders_of(places)
    sure = len(folders) == len(places) == 1
    # The lines of a fence are often a menu, each meant to be run from the top.
    if any(place.line != line for place in places):
        folders += scope.folders
    for name in task_names(call):
        words = _up_to(name, command, script)
        if _LOST in places:
            yield Claim(words, call.runner.kind, doubt=_RUNS_ELSEWHERE)
        elif claim := task_claim(words, call, name.value, folders, scope.repo, sure=sure):
            yield claim


def _part_claims(
    command: Command, script: Mention, places: Sequence[_Place], scope: Scope
) -> Iterator[Claim]:
    doubt = _RUNS_ELSEWHERE if _LOST in places else None
    folders = (*_folders_of(places), *scope.folders)
    for kind, name, word in parts_picked(command):
        words = _up_to(word, command, script)
        if is_a_name(kind, name) and (
            claim := part_claim(words, Declares(kind, name, folders), scope.repo, doubt)
        ):
            yield claim


def _path_claims(
    command: Command, script: Mention, places: Sequence[_Place], scope: Scope
) -> Iterator[Claim]:
    if cue("command_words.writes").fullmatch(command.program):
        return
    elsewhere = Doubt.ELSEWHERE if _LOST in places else None
    for previous, word in zip([None, *command.words], command.words, strict=False):
        if previous is None:
            is_read = word.text.startswith("./") or path_names.is_file_name(word.text)
        elif cue("command_words.output_flag").fullmatch(previous.text):
            continue
        else:
            is_read = bool(cue("command_words.reads_next").fullmatch(previous.text))
        if re.search(r"[./]", word.text) and not path_names.on_one_machine(word.text):
            yield from claims_of_path(
                _mention(word, script),
                scope,
                start=_folders_of(places),
                doubt=elsewhere or (None if is_read else Doubt.EXAMPLE),
                meant=word.text.startswith("./") and word.text.endswith(".sh"),
            )


def _program_claims(program: Mention, scope: Scope) -> Iterator[Claim]:
    """Only one that is missing is worth a word."""
    name = program.text
    if not _PROGRAM.fullmatch(name) or cue("command_words.built_in").fullmatch(name):
        return
    probes = (Installed(name),)
    is_run = program.passage.is_shell or cue("command_words.told_to_run").search(program.before)
    if is_run and observe_all(probes, scope.repo).outcome is Outcome.LAPSED:
        account = "it is not on this machine's PATH"
        yield Claim(program, "program", probes, account, doubt="another may have it")
