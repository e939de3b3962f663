"""The claims in a command: its folder, its script or target, its files and its program."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from retest.derive.claims import path_names
from retest.derive.claims.layout import Layout, joined
from retest.derive.claims.passages import Mention, Passage
from retest.derive.claims.paths import check_path
from retest.derive.claims.runners import Call, call_in
from retest.derive.claims.shell import SHELLS, Command, commands_in
from retest.derive.claims.tasks import Tasks
from retest.derive.claims.wording import Doubt
from retest.model.finding import Finding, Result

_READS_NEXT_WORD = re.compile(r"(?:ba|z)?sh|source|python[\d.]*|node|tsx|ruby|php|pwsh|run|cd|-r")
_WRITES = re.compile(r"mkdir|touch|cp|mv|rm|tee|ln|git|echo|curl|wget|tar|zip|unzip")
_OUTPUT_FLAG = re.compile(r"\d?>>?|-o|--?(?:out|dest|report|save|log|write).*")
_PROGRAM = re.compile(r"[a-z][a-z\d_-]+")
_SHELL_WORD = re.compile(
    r"alias|case|cd|do|done|elif|else|esac|eval|exit|export|fi|for|function|if|local|popd|pushd"
    r"|read|return|set|source|then|trap|type|ulimit|unset|until|wait|while"
)
_TOLD_TO_RUN = re.compile(r"\b(?:run|running|execute)\W*$")


@dataclass(frozen=True)
class _Move:
    """A change of folder."""

    folder: str | None  # None if it is not one of the project's
    line: Mention


class Commands:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._tasks = Tasks(layout)
        self._which = cache(shutil.which)

    def claims(self, passage: Passage) -> Iterator[Finding]:
        move: _Move | None = None
        for command in commands_in(passage):
            yield from self._program_claims(command.words[0])
            if command.line.text == command.program and not passage.is_code:
                continue  # a name alone, which `path_claims` reads
            call = call_in(command)
            if call:
                yield from self._call_claims(command, call, move)
            yield from self._path_claims(command, move)
            if command.program in ("cd", "pushd") and len(command.words) > 1:
                move = self._moved(command.words[1].text, command.line, move)

    def _moved(self, written: str, line: Mention, last: _Move | None) -> _Move:
        written = written.strip("\"'")
        places = [joined(start, written) for start in (*_start(last), *line.passage.folders)]
        places += self._layout.ending_in(joined("", written))[:1]
        return _Move(next(filter(self._layout.is_folder, places), None), line)

    def _call_claims(self, command: Command, call: Call, move: _Move | None) -> Iterator[Finding]:
        if call.folder:
            move = self._moved(call.folder, command.line, move)
        folders = _start(move)
        # The lines of a fence are often a menu, each meant to be run from the top.
        if not move or move.line is not command.line:
            folders += command.line.passage.folders
        for name in call.names:
            claim = command.up_to(name)
            if move and move.folder is None:
                detail = "it runs in a folder that is not here"
                yield claim.finding(call.runner.kind, Result.UNKNOWN, detail)
            elif verdict := self._tasks.judge(call, claim, name.text, folders, sure=bool(move)):
                yield claim.finding(call.runner.kind, *verdict)

    def _path_claims(self, command: Command, move: _Move | None) -> Iterator[Finding]:
        if _WRITES.fullmatch(command.program):
            return
        for previous, word in zip([None, *command.words], command.words, strict=False):
            if previous is None:
                is_read = word.text.startswith("./") or path_names.is_file_name(word.text)
            elif _OUTPUT_FLAG.fullmatch(previous.text):
                continue
            else:
                is_read = bool(_READS_NEXT_WORD.fullmatch(previous.text))
            if re.search(r"[./]", word.text) and not path_names.on_one_machine(word.text):
                lost = Doubt.ELSEWHERE if move and move.folder is None else None
                is_script = word.text.startswith("./") and word.text.endswith(".sh")
                yield from check_path(
                    word,
                    self._layout,
                    start=_start(move),
                    doubt=lost or (None if is_read else Doubt.EXAMPLE),
                    meant=is_script,
                )

    def _program_claims(self, program: Mention) -> Iterator[Finding]:
        if not _PROGRAM.fullmatch(program.text) or _SHELL_WORD.fullmatch(program.text):
            return
        is_run = program.passage.block.language in SHELLS or _TOLD_TO_RUN.search(program.before)
        if is_run and not self._which(program.text):
            detail = "it is not on this machine's PATH"
            yield program.finding("program", Result.UNKNOWN, detail, portable=False)


def _start(move: _Move | None) -> list[str]:
    return [move.folder] if move and move.folder is not None else []
