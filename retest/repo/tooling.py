"""The files that say how a project is built and checked, and the settings in them."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NamedTuple

from retest.model.errors import CannotTell, Unseen
from retest.repo.copies import copy_kind, is_ours
from retest.repo.ecosystems import is_lock_file
from retest.repo.files import Tree
from retest.repo.paths import by_depth
from retest.repo.settings_files import parse_settings
from retest.repo.tools import KNOWN
from retest.system.patterns import word
from retest.system.text import decode

MOST_TOOLING_FILES = 600
LARGEST_TOOLING_FILE = 300_000
MOST_SETTINGS = 5_000  # in one file

CI_FILE = re.compile("|".join(KNOWN.files.ci))
_SETTINGS_FILE = re.compile("|".join(KNOWN.files.settings))
_TOOLING_NAME = re.compile("|".join(KNOWN.files.settings + KNOWN.files.building))
_TOOLING_PLACE = re.compile("|".join(KNOWN.files.by_place + KNOWN.files.ci))
_NO_WITNESS = re.compile("|".join(KNOWN.files.no_witness))
# There are too many files to parse each, and nearly all of them mark a comment so.
_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#(?!!)|//).*", re.MULTILINE)
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:--)?["']?(?:[\w@-]+/)*([\w-]{3,80})["']?(?:[ \t]*[:=][ \t]*| )"""
    r"""["']?([\w.-]+)["']?,?[ \t]*$""",
    re.MULTILINE,
)


class Setting(NamedTuple):
    file: str
    key: str | None  # None in a file that is not TOML, YAML or JSON
    name: str
    value: Any

    @property
    def first(self) -> Any:
        """Its value, or the head of a list such as `["error", ...]`."""
        return next(iter(_listed(self.value)), None)

    def __str__(self) -> str:
        return f"{self.key or self.name} in {self.file} is {spelt(self.first)}"


class Tooling:
    """A project's manifests, task files, workflows, scripts and settings."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._unseen: str | None = None  # why some of the files could not be read
        self._naming: dict[str, list[str]] = {}

    def naming(self, text: str) -> list[str]:
        """The files that have these whole words, in any case, in their path or outside comments."""
        if text not in self._naming:
            lower = text.lower()
            parts = re.findall(r"[a-z0-9]+", lower)
            likely = [path for path, (_, words) in self._words.items() if words.issuperset(parts)]
            self._naming[text] = [p for p in likely if re.search(word(lower), self._words[p][0])]
        if not self._naming[text] and self._unseen:
            raise Unseen(self._unseen)
        return self._naming[text]

    def text(self, path: str) -> str:
        """Empty unless it is one of the files."""
        return self.texts.get(path, "")

    @cached_property
    def texts(self) -> dict[str, str]:
        self._tree.prefetch(self._paths)
        texts: dict[str, str] = {}
        for path in self._paths:
            try:
                texts |= read_all(self._tree, [path])
            except Unseen as cause:
                self._unseen = str(cause)
        return texts

    @cached_property
    def settings(self) -> dict[str, list[Setting]]:
        """Linters', formatters' and compilers' settings, by name."""
        by_name = defaultdict(list)
        paths = list(filter(_is_settings_file, self._paths))
        for path, text in read_all(self._tree, paths).items():
            for setting in _settings_in(path, text):
                by_name[setting.name].append(setting)
        return dict(by_name)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(filter(_is_tooling, self._tree.files), key=by_depth)[:MOST_TOOLING_FILES]

    @cached_property
    def _words(self) -> dict[str, tuple[str, set[str]]]:
        live = ((path, _COMMENT_LINE.sub("", text)) for path, text in self.texts.items())
        lowered = ((path, f"{path}\n{text}".lower()) for path, text in live)
        return {path: (text, set(re.findall(r"[a-z0-9]+", text))) for path, text in lowered}


def spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@cache  # old commits have much the same files
def _is_tooling(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(
        (_TOOLING_NAME.fullmatch(name) or _TOOLING_PLACE.match(path))
        and not _NO_WITNESS.search(name)
        and not is_lock_file(path)
        and is_ours(path)
    )


def read_all(tree: Tree, paths: Sequence[str]) -> dict[str, str]:
    """The text of each file that is in reach, and is neither huge nor binary. Raises Unseen."""
    tree.prefetch(paths)
    texts = {}
    for path in paths:
        try:
            data = tree.read_bytes(path) or b""
        except Unseen:
            raise
        except CannotTell:
            continue
        if len(data) <= LARGEST_TOOLING_FILE and "\0" not in (text := decode(data)):
            texts[path] = text
    return texts


def _is_settings_file(path: str) -> bool:
    return bool(_SETTINGS_FILE.fullmatch(path.rpartition("/")[2]) and not copy_kind(path))


def _settings_in(path: str, text: str) -> Iterator[Setting]:
    if re.search(r"(?:\.jsonc?|\.ya?ml|\.toml|(?:prettier|eslint)rc)$", path):
        with suppress(CannotTell, RecursionError):
            leaves = _leaves(parse_settings(path, text), path, ())
            yield from filter(None, itertools.islice(leaves, MOST_SETTINGS))
    else:
        yield from (Setting(path, None, *found.groups()) for found in _ASSIGNMENT.finditer(text))


def _leaves(data: Any, path: str, names: tuple[str, ...]) -> Iterator[Setting | None]:
    if isinstance(data, dict):
        yield None  # counted, so that a file of empty tables is bounded too
        for name, value in data.items():
            if not re.search("dependenc", str(name)):
                yield from _leaves(value, path, (*names, str(name)))
    elif names and isinstance(next(iter(_listed(data)), None), str | int):
        yield Setting(path, ".".join(names), names[-1].rpartition("/")[2], data)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
