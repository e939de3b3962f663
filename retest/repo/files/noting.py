"""Noting each question put to a project's files, so that what was worked out can be reused."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from retest.model.errors import CannotTell
from retest.repo.files.disk import WorkTree
from retest.repo.files.grep import Hit
from retest.repo.files.tree import Found, Tree
from retest.system.cache import content_digest

Look = tuple[str, str, str]  # a question, its argument, and a digest of the answer

_QUESTIONS: dict[str, Callable[[WorkTree, str], Any]] = {
    "files": lambda tree, _: sorted(tree.files),
    "exists": WorkTree.exists,
    "outside": WorkTree.exists_outside,
    "read": WorkTree.read_bytes,
    "names": lambda tree, folder: sorted(tree.names_in(folder)),
    "find": WorkTree.find,
    "sources": lambda tree, _: tree.sources_digest(),
    "submodules": lambda tree, _: tree.submodules(),
    "edited": lambda tree, _: tree.is_edited(),
}


class NotingTree(Tree):
    def __init__(self, tree: WorkTree) -> None:
        super().__init__(tree.root)
        self._tree = tree
        self._answers: dict[tuple[str, str], Any] = {}

    @property
    def looks(self) -> list[Look]:
        return [(*asked, content_digest(answer)) for asked, answer in self._answers.items()]

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(self._ask("files"))

    def exists(self, path: str) -> bool:
        return bool(self._ask("exists", path))

    def exists_outside(self, path: str) -> bool:
        return bool(self._ask("outside", path))

    def read_bytes(self, path: str) -> bytes | None:
        data: bytes | None = self._ask("read", path)
        return data

    def names_in(self, folder: str) -> Iterable[str]:
        return list(self._ask("names", folder))

    def find(self, pattern: str) -> Found:
        found: Found = self._ask("find", pattern)
        return Found(list(found.paths), found.unseen)

    def grep(self, names: Sequence[str]) -> list[Hit]:
        self._ask("sources")  # far quicker to ask again than the search is
        return self._tree.grep(names)

    def submodules(self) -> list[str]:
        return list(self._ask("submodules"))

    def is_edited(self) -> bool:
        return bool(self._ask("edited"))

    def _ask(self, question: str, argument: str = "") -> Any:
        if (question, argument) not in self._answers:
            self._answers[question, argument] = _answer(self._tree, question, argument)
        if isinstance(answer := self._answers[question, argument], CannotTell):
            raise answer.with_traceback(None)
        return answer


def would_see_the_same(tree: WorkTree, looks: Iterable[Look]) -> bool:
    return all(
        content_digest(_answer(tree, question, arg)) == seen for question, arg, seen in looks
    )


def _answer(tree: WorkTree, question: str, argument: str) -> Any:
    try:
        return _QUESTIONS[question](tree, argument)
    except CannotTell as cause:
        return cause
