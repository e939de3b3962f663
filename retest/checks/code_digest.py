"""Naming the code that a trusted command could run, so that a change to it revokes the trust."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from retest.language.shell import Script, scripts_in
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.directive import digest
from retest.repo.files import WorkTree
from retest.store.folder import FOLDER

_OUR_FILES = {SHARED_FILE, LOCAL_FILE} | {
    f"{FOLDER}/{name}" for name in ("decisions.jsonl", ".gitattributes", ".gitignore")
}
_INTERPRETER = re.compile(r"(?:.*/)?(?:\w{0,2}sh|python[\d.]*|node|ruby|perl|source|\.)")
_FOLDER_VARIABLE = re.compile(r"^(?:\$\w+|\$\{.*\}|\$\(.*\)|`.*`)/")  # such as $PWD/
_SCRIPT = re.compile(r"\.(?:\w{0,2}sh|py|[cm]?[jt]s|rb|pl|mk)$|(?:^|/)(?i:makefile|justfile)$")


class TrackedCode:
    """What git tracks, as it is on disk, and any other script. Committing changes nothing."""

    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree

    def digest(self, commands: Iterable[str]) -> str:
        called = sorted({path for command in commands for path in self._scripts_called(command)})
        return digest([self._whole, [self._content(path) for path in called]])

    @cached_property
    def modes(self) -> str:
        """Which files can be run, and which are links: either can change what a command does."""
        root = self._tree.root
        links = {path for path in self._contents if os.path.islink(root / path)}
        runnable = {path for path in self._contents if self._can_be_run(path)}
        inner = [
            TrackedCode(WorkTree(root / p)).modes
            for p in sorted(self._contents.keys() - links)
            if os.path.isdir(root / p)
        ]
        return digest([sorted(links), sorted(runnable), inner])

    @cached_property
    def _whole(self) -> str:
        return digest(self._contents)

    @cached_property
    def _contents(self) -> dict[str, str]:
        if self._tree.refusal:
            raise self._tree.refusal
        index = self._tree.index
        tracked, as_staged = (index.tracked, index.as_staged) if index else ({}, {})
        paths = [*tracked, *filter(self._is_script, self._tree.files - tracked.keys())]
        return {p: as_staged.get(p) or self._content(p) for p in paths if not self._is_only_data(p)}

    def _is_only_data(self, path: str) -> bool:
        """A check's own entry is bound by itself, so that adding another revokes nothing."""
        file = self._tree.root / path
        return path in _OUR_FILES and not (
            file.is_symlink() or file.is_dir() or self._can_be_run(path)
        )

    def _can_be_run(self, path: str) -> bool:
        file = self._tree.root / path
        return os.path.isfile(file) and bool(file.stat().st_mode & stat.S_IXUSR)

    def _scripts_called(self, command: str) -> Iterable[str]:
        """Ignored ones too, which git would not list."""
        outer, *inner = scripts_in(command)
        yield from self._scripts_among(_words(outer))
        # The rest are in `_whole`, and to name them twice would change digests that are stored.
        words = [_FOLDER_VARIABLE.sub("", w) for each in (outer, *inner) for w in _words(each)]
        moves = [word for before, word in pairwise(words) if before in ("cd", "pushd", "-C")]
        for folder in {"", *moves, *accumulate(moves, os.path.join)}:
            for path in self._scripts_among(words, folder):
                if os.path.relpath(path, self._tree.root) not in self._tree.files:
                    yield path

    def _scripts_among(self, words: list[str], folder: str = "") -> Iterable[str]:
        for before, name in pairwise(["", *words]):
            word = os.path.join(folder, name)
            real = Path(os.path.realpath(self._tree.root / word))
            inside = real.is_relative_to(self._tree.root) and os.path.isfile(real)
            if inside and (_INTERPRETER.fullmatch(before) or self._is_script(word)):
                yield str(real)

    def _is_script(self, path: str) -> bool:
        file = self._tree.root / path
        return file.is_file() and (bool(_SCRIPT.search(path)) or os.access(file, os.X_OK))

    def _content(self, path: str) -> str:
        """The id that git would give it."""
        file = self._tree.root / path
        if file.is_symlink():
            data = os.fsencode(os.readlink(file))
        elif file.is_file():
            data = file.read_bytes()
        else:  # a submodule, or deleted
            return TrackedCode(WorkTree(file))._whole if file.is_dir() else "deleted"
        return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def _words(script: Script) -> list[str]:
    """With what follows `=`, and what is in here-documents."""
    values = [part for word in script.words for part in word.value.split("=")]
    documents = (each.target for each in script.redirections if each.is_document)
    return values + [fragment for document in documents for fragment in document.fragments]
