"""The claims in a command: its folder, its script or target, its files and its program."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.claims.paths import claims_of_path
from retest.derive.claims.scope import Scope
from retest.derive.claims.tasks import task_claim, task_names
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.shell import Command, Word, commands_in
from retest.model.evidence import Outcome
from retest.probes import Installed, observe_all
from retest.repo.paths import joined
from retest.repo.tasks.runners import call_in

_PROGRAM = re.compile(r"[a-z][a-z\d_-]+")


@dataclass(frozen=True)
class _Move:
    """A change of folder."""

    folder: str | None  # None if it is not one of the project's
    line: tuple[int, int]  # the start of its script, and its line in the file


def command_claims(scope: Scope) -> Iterator[Claim]:
    move: _Move | None = None
    for script in _scripts(scope.passage):
        for command in commands_in(script.text):
            first = _mention(command.words[0], script)
            if scope.passage.is_code and cue("command_words.no_command").match(first.whole_line):
                continue
            line = script.start, first.line
            yield from _program_claims(first, scope)
            if script.text == command.program and not scope.passage.is_code:
                continue  # a name alone, which `path_claims` reads
            yield from _call_claims(command, script, line, move, scope)
            yield from _path_claims(command, script, move, scope)
            if command.program in ("cd", "pushd") and len(command.words) > 1:
                move = _Move(_folder(command.words[1].value, move, scope), line)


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


def _folder(written: str, last: _Move | None, scope: Scope) -> str | None:
    places = [joined(start, written) for start in (*_moved_to(last), *scope.folders)]
    places += scope.paths.ending_in(joined("", written))[:1]
    return next(filter(scope.paths.is_folder, places), None)


def _moved_to(move: _Move | None) -> list[str]:
    return [move.folder] if move and move.folder is not None else []


def _call_claims(
    command: Command, script: Mention, line: tuple[int, int], move: _Move | None, scope: Scope
) -> Iterator[Claim]:
    if (call := call_in(command)) is None:
        return
    if call.folder:
        move = _Move(_folder(call.folder, move, scope), line)
    folders = _moved_to(move)
    # The lines of a fence are often a menu, each meant to be run from the top.
    if not move or move.line != line:
        folders += scope.folders
    for name in task_names(call):
        words = script.part(command.words[0].start, name.end)
        words = _mention(name, script) if "\n" in words.text else words
        if move and move.folder is None:
            yield Claim(words, call.runner.kind, doubt="it runs in a folder that is not here")
        elif claim := task_claim(words, call, name.value, folders, scope.repo, sure=bool(move)):
            yield claim


def _path_claims(
    command: Command, script: Mention, move: _Move | None, scope: Scope
) -> Iterator[Claim]:
    if cue("command_words.writes").fullmatch(command.program):
        return
    elsewhere = Doubt.ELSEWHERE if move and move.folder is None else None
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
                start=_moved_to(move),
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
