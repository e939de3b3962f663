"""The rules as they would be read after an edit that has not been made."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from retest.config.entries import read_entry
from retest.derive.silence import silenced
from retest.instructions.ids import with_unique_ids
from retest.instructions.loading import Instructions
from retest.instructions.parsed import parsed
from retest.instructions.personal import is_personal
from retest.instructions.rewording import Rewording
from retest.instructions.rulebook import Rulebook
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.directive import Directive
from retest.model.finding import Finding, in_order
from retest.operations.decide.edits import Edit
from retest.operations.project import Project
from retest.repo.view import Repo

if TYPE_CHECKING:
    from retest.derive.reading import Reading


class Supposed:
    def __init__(self, project: Project, rewording: Rewording | None) -> None:
        self._project = project
        self._rewording = rewording

    def directive(self, old: Directive, keys: Mapping[str, Any], file: str) -> Directive:
        """A rule with these keys for its entry, and with the check that a recipe would give it."""
        project = self._project
        entry = read_entry(old.id, dict(keys), file, old.section, project.config.services)
        rulebook = Rulebook(project.tree, self._instructions, [entry], project.trust.allows_file)
        placed = rulebook.directives[0]
        derived = self._reading(placed).derivations.get(placed.id) if placed.guess else None
        return derived.given_to(placed) if derived else placed

    def false_claims(self, directive: Directive) -> list[Finding]:
        """On its lines."""
        if (span := directive.source) is None:
            return []
        found = [*self._of_machine(span.path), *self._reading(directive).findings()]
        findings = silenced(in_order(found), self._project.config.audit.silence)
        return [each for each in findings if each.fails and span.line <= each.line <= span.end_line]

    def _of_machine(self, path: str) -> list[Finding]:
        notes = [d for d in self._instructions.documents if d.path == path and is_personal(d)]
        return self._project.claims_of_machine(notes)

    def _reading(self, directive: Directive) -> "Reading":
        from retest.derive.reading import Reading  # slow to import

        documents = self._project.rulebook.documents | {
            document.path: document for document in self._instructions.documents
        }
        own = [documents[directive.source.path]] if directive.source else []
        return Reading(own, [directive], Repo(self._project.tree, list(documents)))

    @cached_property
    def _instructions(self) -> Instructions:
        now = self._project.instructions
        if self._rewording is None:
            return now
        path = self._rewording.document.path
        file = parsed(self._project.root, path, self._rewording.text)
        documents = {each.path: each for each in now.documents}
        others = [each for each in now.directives if each.source and each.source.path != path]
        found = file.directives if path in documents else []  # it may only be cited by an entry
        return replace(
            now,
            documents=tuple((documents | {path: file.document}).values()),
            directives=with_unique_ids([*others, *found]),
        )


def contents_after(project: Project, edits: Iterable[Edit]) -> dict[str, bytes]:
    """Of the files that change, by each of their names. What a draft can't read is left out."""
    tree, after = project.tree, {edit.path: edit.after or b"" for edit in edits}
    names = {*after, *project.instructions.names, SHARED_FILE, LOCAL_FILE}
    return {
        name: after[tree.shown(name)]
        for name in names
        if tree.shown(name) in after and not (os.path.isabs(name) or tree.why_out_of_reach(name))
    }
