"""Which words are spelt like paths, and which of those only stand for one."""

import posixpath
import re
from itertools import takewhile

from retest.language.cues import cue
from retest.language.prose import Mention
from retest.model.errors import CannotTell
from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.files import globs

LONGEST_PATH = 300
MOST_ALTERNATIVES = 32

_CHARACTERS = re.compile(r"[\w.@~$%+*/\\{}<>\[\](),…:-]+")
_CLIMB = re.compile(r"^(?:\.\.?/)+")
_ROUTE_GROUP = re.compile(r"\([\w-]+\)/")  # a folder such as Next.js's `(auth)`
# A line number, an anchor, a test's id or a symbol.
_LOCATOR = re.compile(r"(?<=\w\w)(?:::|#|:(?![/\\])).*")


def trimmed(word: Mention) -> Mention:
    """The word without the punctuation around it, or a locator after it."""
    text = _LOCATOR.sub("", word.text[: LONGEST_PATH + 1])
    start = 0 if _ROUTE_GROUP.match(text) else len(text) - len(text.lstrip("\"'("))
    return word.part(start, len(text if text.endswith("..") else text.rstrip("\"'),;:!?.")))


def as_meant(word: Mention) -> str:
    """Without Markdown's escapes. Code has none, and any other backslash marks a Windows path."""
    bare = word.text.replace("\\_", "_")
    if bare == word.text or "\\" in bare or word.passage.is_code:
        return word.text
    return word.text if word.passage.in_code(word.start) else bare


def could_be_path(text: str) -> bool:
    if len(text) > LONGEST_PATH or not _CHARACTERS.fullmatch(text) or not re.search(r"\w", text):
        return False
    if "//" in text or text.startswith(("-", "@")) or ":" in text[2:] or "()" in text:
        return False
    return "/" in text or text.startswith(".\\") or is_file_name(text) or on_one_machine(text)


def is_plain_path(text: str) -> bool:
    """One file or folder of a project, with a folder in its name."""
    is_shaped = "/" in text and (text.endswith("/") or is_file_name(text))
    is_inside = not text.startswith(("/", "~", "../"))
    return is_shaped and is_inside and could_be_path(text) and fixed_part(text) == text


def without_climb(path: str) -> str:
    """`lib/db` of `../../lib/db`."""
    return _CLIMB.sub("", path)


def is_file_name(path: str) -> bool:
    name = posixpath.basename(path)
    is_suffix = name == path and name.startswith((".", "_", "-")) and not name.startswith("__")
    has_ending = is_source(name) or cue("path_names.other_ending").search(name)
    return bool((has_ending and not is_suffix) or cue("path_names.well_known").fullmatch(name))


def is_folder_or_source(path: str) -> bool:
    """As against a name that any project or tool may use."""
    return path.endswith("/") or is_source(path)


def is_source_or_page(path: str) -> bool:
    """As against what a server hands out."""
    return path.endswith(".md") or (is_source(path) and not path.endswith((".js", ".php")))


def is_distinctive(path: str) -> bool:
    """A source file with a name of several words, so neither `index.ts` nor `coverage.py`."""
    stem = posixpath.basename(path).partition(".")[0]
    if not is_source(path) or cue("path_names.settings").search(stem):
        return False
    return bool(cue("path_names.several_words").search(stem))


def is_source(path: str) -> bool:
    return path.endswith(SOURCE_ENDINGS) or bool(cue("path_names.other_source").search(path))


def on_one_machine(text: str) -> bool:
    return bool(cue("path_names.on_one_machine").match(text))


def alternatives(text: str) -> list[str]:
    """`src/{a,b}.py` names two paths."""
    if "{" not in text or "," not in text:
        return [text]
    try:
        paths = globs.alternatives(text)
    except CannotTell:
        return [text]
    return paths if len(paths) <= MOST_ALTERNATIVES else [text]


def fixed_part(path: str, loose: str = "path_names.placeholder") -> str:
    """The folders before the first placeholder or wildcard; the whole path if it has none."""
    is_loose = cue(loose).search
    return "/".join(takewhile(lambda part: not is_loose(part), path.split("/")))
