"""A reading of the instructions, reused for as long as all that it looked at stays the same."""

import logging
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct

from retest.derive.derived_check import Derivation, may_get_a_check
from retest.model.directive import Directive
from retest.model.document import Document
from retest.model.finding import Finding
from retest.repo.files import WorkTree
from retest.repo.files.noting import Look, NotingTree, would_see_the_same
from retest.repo.history import history_stamp
from retest.repo.view import Repo
from retest.system.cache import Kept, content_digest
from retest.system.git import GitError, noting_failures
from retest.system.stamps import today
from retest.system.timing import timed

if TYPE_CHECKING:
    from retest.derive.claims.credentials import Resolver
    from retest.derive.reading import Reading

T = TypeVar("T")

log = logging.getLogger(__name__)


class _KeptAnswer(Struct, Generic[T]):
    value: T
    looks: list[Look]


class KeptReading:
    def __init__(
        self,
        documents: Sequence[Document],
        directives: Sequence[Directive],
        tree: WorkTree,
        focus: Collection[str] | None = None,
    ) -> None:
        """With a `focus`, only those files are read, unless a reading of all is at hand."""
        self._focus = None if focus is None else sorted(focus)
        self._documents = documents
        self._directives = directives
        self._tree = tree
        self._noting = NotingTree(tree)
        self.failure: GitError | None = None  # what kept some of the history from being read

    @cached_property
    def directives(self) -> list[Directive]:
        derived: dict[str, Derivation] = {}
        if self._wanting:
            kind = _KeptAnswer[dict[str, Derivation]]
            derived = self._kept("derived checks", kind, (), lambda: self._reading.derivations)
        return [derived[d.id].given_to(d) if d.id in derived else d for d in self._directives]

    def findings(self, resolve: "Resolver | None") -> list[Finding]:
        if not self._documents:
            return []

        def work_out() -> list[Finding]:
            return self._reading.findings(resolve)

        if resolve:  # what a command answers is not noted
            return work_out()
        return self._kept("claims", _KeptAnswer[list[Finding]], (today(), _on_path()), work_out)

    def _kept(self, question: str, kind: Any, inputs: object, work_out: Callable[[], T]) -> T:
        root, terms = self._tree.root, (self._inputs, inputs)
        places = [Kept[_KeptAnswer[T]](root, question, kind, terms)]
        if self._focus is not None:
            places.append(Kept(root, f"some {question}", kind, (*terms, self._focus)))
        with timed(log, f"looking for kept {question}"):
            for kept in places:
                if (answer := kept.get()) and would_see_the_same(self._tree, answer.looks):
                    return answer.value
        with timed(log, f"working out the {question}"), noting_failures() as failures:
            value = work_out()
        self.failure = self.failure or next(iter(failures), None)
        if not (self.failure or self._tree.refusal):
            places[-1].put(_KeptAnswer(value, self._noting.looks))
        return value

    @cached_property
    def _wanting(self) -> list[Directive]:
        return list(filter(may_get_a_check, self._directives))

    @cached_property
    def _inputs(self) -> str:
        texts = [(each.path, each.text, each.about) for each in self._documents]
        rules = [(d.id, d.rule, d.reason, d.source, d.declared_in) for d in self._wanting]
        with suppress(GitError):
            return content_digest((texts, rules, history_stamp(self._tree)))
        return os.urandom(16).hex()

    @cached_property
    def _reading(self) -> "Reading":
        from retest.derive.reading import Reading  # slow to import, and seldom needed

        repo = Repo(self._noting, [document.path for document in self._documents])
        return Reading(self._documents, self._wanting, repo, self._focus)


def _on_path() -> list[list[str]]:
    folders = (f for f in os.get_exec_path() if os.access(f, os.R_OK) and os.path.isdir(f))
    return [sorted(n for n in os.listdir(f) if os.access(f"{f}/{n}", os.X_OK)) for f in folders]
