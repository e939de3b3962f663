"""Absolute paths, and those from the home folder."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.machine.names import Name, names_in
from retest.derive.machine.remarks import Remark, Whereabouts
from retest.language.cues import cue
from retest.language.inline import BLOT, CODE_SPAN
from retest.language.prose import Passage
from retest.language.shell import Command, read_example
from retest.probes import Exists, Missing
from retest.repo.view import Repo
from retest.system.worktrees import in_main_worktree

_START = r"(?:~|\$HOME|\$\{HOME\})?/"
_PATH = re.compile(rf"""{_START}[\w.@+](?:\\ |[^\s`"'()|,;])*""")
_IN_PROSE = re.compile(rf"""(?<![^\s("'|=\[])(?<!\]\(){_PATH.pattern}""")
_VOLATILE = ("dev", "proc", "run", "sys")
_SCRATCH = ("/tmp/", "/var/tmp/", "/private/tmp/")
_DRIVE = re.compile(r"/Volumes/[^/]+|/media(?:/[^/]+){1,2}")
_OF_A_PROGRAM = re.compile(r"~/\.(?:config/|cache/|local/(?:share|state)/)?([^/]+)")
_HOME = re.compile(r"^\$\{?HOME\}?")
_REST_OF_NAME = re.compile(r"(?: (?:[A-Z\d][\w.-]*|[\w.-]+(?=/))(?:/[\w./-]*)?){1,3}")
_SETTING = re.compile(rf"""(?:export )?(?P<name>[A-Z_]+)=["']?(?P<path>{_PATH.pattern})""")


def path_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for start, end, longer in _spellings(remark):
        word = path_names.trimmed(Passage(remark.text).at(start, end))
        if claim := _claim(remark, start, word.end, longer if word.end == end else [], repo):
            yield claim


def _claim(remark: Remark, start: int, end: int, longer: list[str], repo: Repo) -> Claim | None:
    written = _HOME.sub("~", remark.text[start:end]).replace("\\ ", " ")
    path = path_names.fixed_part(written, "note_paths.placeholder")
    before, after = remark.clause(start, end)
    if not _is_a_file_path(path, before, after):
        return None
    is_absent = cue("note_paths.absent_before").search(before) or cue(
        "note_paths.absent_after"
    ).match(after)
    doubt = remark.doubt(start, end) or _doubt_of_place(remark, path, start, end, bool(is_absent))
    if is_absent and path == written and not longer:
        return remark.claim((start, end), "absence", Missing(path), doubt=doubt)
    doubt = doubt or (Doubt.PATTERN if is_absent else _doubt_of_being(remark, path, start, end))
    if remark.place(start, end) is not Whereabouts.HERE:
        doubt = doubt or _doubt_of_project(path, remark.words, repo)
    if path.rstrip("/").endswith("/bin") and (program := _said_to_be_in(remark, start)):
        return remark.claim(
            (program.start, end),
            "path",
            Exists(posixpath.join(path, program.commands[0])),
            doubt=doubt,
        )
    names = [path, *(f"{path}{rest}" for rest in longer if path == written)]
    there = [name for name in names if os.path.lexists(os.path.expanduser(name))]
    name = (there or names)[-1 if there or "/" in names[-1][len(path) :] else 0]
    span = start, end + len(name) - len(path)
    return remark.claim(span, "path", Exists(name), doubt=doubt)


def _said_to_be_in(remark: Remark, start: int) -> Name | None:
    """The program of "`frob` is in /usr/local/bin"."""
    placing = cue("note_programs.placed").fullmatch
    names = () if remark.passage.is_code else names_in(remark)
    placed = (name for name in names if placing(remark.words, name.end, start))
    return next((name for name in placed if len(name.commands) == 1), None)


def _spellings(remark: Remark) -> Iterator[tuple[int, int, list[str]]]:
    """Where each path is, and the words after it that may be more of its name."""
    text = remark.text
    if remark.passage.is_code:
        if remark.passage.is_shell or not remark.passage.language:
            yield from ((start, end, []) for start, end in _needed_by(text, 0))
        return
    for span in CODE_SPAN.finditer(text):
        if found := _PATH.match(span[2]):
            yield span.start(2), span.start(2) + found.end(), _longer(span[2][found.end() :])
        else:
            yield from ((start, end, []) for start, end in _needed_by(span[2], span.start(2)))
    for found in _IN_PROSE.finditer(text):
        if not text.count("`", 0, found.start()) % 2:
            rest = _REST_OF_NAME.match(text, found.end())
            yield found.start(), found.end(), _longer(rest[0].rstrip(".") if rest else "")


def _longer(rest: str) -> list[str]:
    """Only looking can tell `~/Application Support/x` from a command and its argument."""
    words = rest.split(" ")[1:6] if rest.startswith(" ") else []
    words = list(takewhile(lambda word: re.fullmatch(r"\w[\w./()+-]*", word), words))
    return [" " + " ".join(words[:count]) for count in range(1, len(words) + 1)]


def _needed_by(script: str, offset: int) -> Iterator[tuple[int, int]]:
    """The paths that commands can't do without, unless they make paths or run somewhere else."""
    if not _PATH.search(script) or cue("note_paths.makes_or_leaves").search(script):
        return
    for found in _SETTING.finditer(script):
        if cue("note_paths.variable_of_a_place").fullmatch(found["name"]):
            yield offset + found.start("path"), offset + found.end("path")
    for command in read_example(script).commands:
        for start, end in _inputs_of(command):
            if _PATH.fullmatch(script, start, end):
                yield offset + start, offset + end


def _inputs_of(command: Command) -> Iterator[tuple[int, int]]:
    yield command.words[0].start, command.words[0].end
    for previous, word in pairwise(command.words):
        if cue("note_paths.reads_next").fullmatch(previous.text):
            yield word.start, word.end


def _is_a_file_path(path: str, before: str, after: str) -> bool:
    """As against a route, a slash command or a mere `/tmp`."""
    top, _, rest = path.removeprefix("/").partition("/")
    if len(path) > path_names.LONGEST_PATH or not rest:
        return False
    if cue("note_paths.called_a_route").match(after):
        return False
    if top == "~" or cue("note_paths.top_of_a_system").fullmatch(top):
        return True
    if cue("note_paths.route").search(f"{before} {after}") or top in _VOLATILE:
        return False
    return bool(cue("note_paths.likely_top").fullmatch(top) or os.path.isdir(f"/{top}"))


def _doubt_of_place(
    remark: Remark, path: str, start: int, end: int, is_plain: bool
) -> Doubt | None:
    """Every server has its paths too, and there is no end to the ways of naming one.

    So unless the note says "here", it takes plain words, and no hint of another machine. For a
    path in the home folder, either will do.
    """
    if remark.place(start, end) is Whereabouts.HERE:
        return None
    is_command = remark.passage.is_code or remark.words[start - 1 : start] == BLOT
    is_plain |= bool(is_command or cue("note_paths.located").search(remark.clause(start, end)[0]))
    scene = f"{remark.earlier}\n{remark.words}\n{remark.summed_up[:200]}"
    is_hinted = cue("notes.perhaps_remote").search(scene)
    if path.startswith(("~", f"{os.path.expanduser('~')}/")):
        return Doubt.OTHER_MACHINE if is_hinted and not is_plain else None
    if (
        is_hinted
        or cue("notes.elsewhere").search(remark.later)
        or cue("note_paths.of_a_server").match(path)
    ):
        return Doubt.OTHER_MACHINE
    return None if is_plain else Doubt.NO_SIGN


def _doubt_of_project(path: str, words: str, repo: Repo) -> Doubt | None:
    """A path that starts with `~` may be the project's own way of speaking."""
    if not path.startswith("~/"):
        return None
    root, top = repo.tree.root, path.split("/")[1]
    is_source = any(os.path.isdir(root / folder / top) for folder in ("src", "app"))
    if (is_source and os.path.exists(root / "package.json")) or cue("note_paths.imported").search(
        words
    ):
        return Doubt.ALIAS
    own = _OF_A_PROGRAM.match(path)
    is_namesake = own and own[1] == in_main_worktree(root).name
    return Doubt.MADE_BY_PROJECT if is_namesake else None


def _doubt_of_being(remark: Remark, path: str, start: int, end: int) -> Doubt | None:
    """Why a path that is named today, of this machine, still need not be there."""
    before, after = remark.clause(start, end)
    rest = f"{remark.words[end:]} {remark.later.partition(chr(10))[0][:200]}"
    if cue("note_paths.given_up").search(rest):
        return Doubt.PAST
    if cue("note_paths.shunned").search(before) and not cue("note_paths.vouched_for").search(rest):
        return Doubt.AVOIDED
    if cue("note_paths.optional").search(f"{before} {after}"):
        return Doubt.OPTIONAL
    if cue("note_paths.made").search(before) or cue("note_paths.made_after").search(rest):
        return Doubt.UNMADE
    is_stated = cue("notes.present_before").search(before) or cue("notes.present").match(after)
    if path.startswith(_SCRATCH) and not is_stated:
        return Doubt.SCRATCH
    if cue("note_paths.fleeting").search(path):
        return Doubt.OPTIONAL
    if (drive := _DRIVE.match(path)) and not os.path.ismount(drive[0]):
        return Doubt.UNMOUNTED
    is_shunned = cue("stance.title_of_bans").fullmatch(remark.passage.heading.lower())
    return Doubt.AVOIDED if is_shunned else None
