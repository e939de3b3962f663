"""A project as it is seen from its memory folder: the same rules, but only the notes' own."""

import copy
from functools import cached_property

from retest.derive.kept import KeptReading
from retest.instructions.loading import Instructions
from retest.instructions.rulebook import Rulebook
from retest.model.directive import Directive
from retest.model.finding import Finding
from retest.operations.project import Project
from retest.store.joined import JoinedLedger


class NotesView(Project):
    """All is worked out for the whole project and then left out, so that nothing can differ."""

    is_notes_only = True

    def __init__(self, whole: Project) -> None:
        super().__init__(whole.root, whole._sources, whole.trust)
        assert self.memory.folder
        self._whole = whole
        self.tree, self.repo = whole.tree, whole.repo
        # Which checks there were, and which claims were told, must be of the notes alone.
        self.ledger = JoinedLedger(self.memory.folder, self.root)

    def __exit__(self, *_: object) -> None:
        with self._whole:
            super().__exit__()

    @cached_property
    def instructions(self) -> Instructions:
        whole, shows = self._whole.instructions, self._shows
        return Instructions(
            documents=tuple(each for each in whole.documents if shows(each.path)),
            directives=tuple(filter(self._lists, whole.directives)),
            skipped=tuple(each for each in whole.skipped if shows(each.path)),
            untrusted=whole.untrusted,
            notes=whole.notes,
            problems=tuple(each for each in whole.problems if shows(each.path)),
            names={name: real for name, real in whole.names.items() if shows(name)},
        )

    @cached_property
    def rulebook(self) -> Rulebook:
        book, shows = copy.copy(self._whole.rulebook), self._shows
        book.directives = list(filter(self._lists, book.directives))
        book.documents = {path: each for path, each in book.documents.items() if shows(path)}
        return book

    @cached_property
    def directives(self) -> list[Directive]:
        return list(filter(self._lists, self._whole.directives))

    @cached_property
    def findings(self) -> list[Finding]:
        self._whole.runs_commands = self.runs_commands
        return [each for each in self._whole.findings if self._shows(each.path)]

    @cached_property
    def _reading(self) -> KeptReading:
        return self._whole._reading

    def _lists(self, directive: Directive) -> bool:
        source = directive.source
        return self._shows(source.path) if source else self.is_of_notes(directive)

    def _shows(self, path: str) -> bool:
        """What was typed after `--source` is shown too."""
        typed = (source.resolve() for source in self._sources)
        return self.memory.holds(path) or any(map((self.root / path).is_relative_to, typed))
