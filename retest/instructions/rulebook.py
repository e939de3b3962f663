"""Joining the entries that people wrote with the rules found in their files."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from retest.config.entries import faulty_entry, read_entry
from retest.instructions.forms import is_on_demand
from retest.instructions.fragments import Searchable, SearchableFiles
from retest.instructions.front_matter import nested_value
from retest.instructions.loading import Instructions
from retest.instructions.reader import read_document
from retest.model.check import NO_SERVICES, Services
from retest.model.config import Entry, Problem
from retest.model.directive import Directive, Span, plain
from retest.model.document import Document
from retest.model.errors import CannotTell
from retest.model.tables import Invalid
from retest.probes import Reach
from retest.repo.files import WorkTree
from retest.repo.files.globs import fixed_start
from retest.system.root import is_a_hosts_memory

# With no `source`, a shorter rule could turn up in some other rule's text by chance.
_WORDS_TO_RECOGNISE = 3


class Rulebook:
    """Every rule and written claim. A rule's entry takes the place of the found rule it quotes."""

    def __init__(
        self,
        tree: WorkTree,
        instructions: Instructions,
        entries: Sequence[Entry],
        trusted: Callable[[str], bool],
        services: Services = NO_SERVICES,
    ) -> None:
        """`services` are those that a memory file's header may name."""
        self._services = services
        self._tree = tree
        self._trusted = trusted
        self._found: dict[str, list[Directive]] = defaultdict(list)
        for directive in instructions.directives:
            if directive.source:
                self._found[directive.source.path].append(directive)
        self._instruction_files = instructions.documents
        self._searchable: dict[str, Searchable] = {}
        self._replaced: set[str] = set()
        self.documents = {document.path: document for document in instructions.documents}
        self.untrusted = set(instructions.untrusted)
        self.problems: list[Problem] = []
        self.adrift: set[str] = set()  # the ids of checks that are about some unknown project

        declared = {entry.directive.id: self._placed(entry) for entry in entries}
        for directive in self._from_front_matter(list(declared.values())):
            winner = declared.get(directive.id, directive)
            # An entry wins over a header, but must not disarm it.
            guards = tuple(dict.fromkeys((*winner.guards, *directive.guards)))
            declared[directive.id] = replace(winner, guards=guards)
        found = (d for d in instructions.directives if d.id not in self._replaced)
        renamed = (replace(d, id=f"{d.id}-2") if d.id in declared else d for d in found)
        self.directives = [*declared.values(), *renamed]
        if is_a_hosts_memory(str(tree.root)):
            self.directives = list(map(self._without_its_project, self.directives))

    def _without_its_project(self, directive: Directive) -> Directive:
        """A check that looks for a project's files would lapse here, and mean nothing by it."""
        for probe in directive.check.leaves:
            place = self._tree.shown(fixed_start(probe.path or ""))
            is_here = os.path.isabs(place) or (place and os.path.lexists(self._tree.root / place))
            if probe.reach is Reach.REPOSITORY and not is_here:
                self.adrift.add(directive.id)
                remedy = f"in the project, run `retest trust {shlex.quote(str(self._tree.root))}`"
                cause = "its check is about a project, and which one is not known"
                return replace(directive, trouble=directive.trouble or f"{cause}; {remedy}")
        return directive

    def _placed(self, entry: Entry) -> Directive:
        directive = entry.directive
        try:
            span = self._cited(entry.source, directive) if entry.source else None
        except CannotTell as trouble:
            return replace(directive, trouble=directive.trouble or str(trouble))
        span = span or self._recognised(directive.rule)
        if span is None:
            return directive
        near = [] if directive.is_claim else self._found_at(span)
        quoted = [d for d in near if _quotes(directive.rule, d.rule)] if len(near) > 1 else near
        return self._in_place_of(directive, span, quoted or near)

    def _found_at(self, span: Span) -> list[Directive]:
        lines = range(span.line, span.end_line + 1)
        places = {place for line in lines for place in self._by_line.get((span.path, line), ())}
        return [self._found[span.path][place] for place in sorted(places)]

    @cached_property
    def _by_line(self) -> dict[tuple[str, int], list[int]]:
        """For each line of each file, the places in `_found` of the rules that are on it."""
        places = defaultdict(list)
        for path, found in self._found.items():
            for place, directive in enumerate(found):
                if span := directive.source:
                    for line in range(span.line, span.end_line + 1):
                        places[path, line].append(place)
        return places

    def _in_place_of(self, declared: Directive, span: Span, found: list[Directive]) -> Directive:
        self._replaced.update(directive.id for directive in found)
        spans = [span, *(directive.source for directive in found if directive.source)]
        span = Span(span.path, min(s.line for s in spans), max(s.end_line for s in spans))
        placed = replace(declared, source=span, text=self._search(span.path).text_of(span))
        if len(found) == 1:
            placed = replace(placed, lead=_lead(found[0], declared))
        if found and declared.guess:
            placed = replace(placed, kind=found[0].kind, guess=found[0].guess)
        return replace(placed, reason=declared.reason or (found[0].reason if found else None))

    def _cited(self, source: str, directive: Directive) -> Span:
        file, rule = self._search(self._open(source)), directive.rule
        match file.find(rule):
            case [span] if not (directive.is_claim and file.cuts_a_word(rule)):
                return span
            case [ours, _] if self.documents[ours.path].conflict:
                return ours
            case [first, second]:
                lines = f"lines {first.line} and {second.line}"
                key = "text" if directive.is_claim else "rule"
                raise CannotTell(f"its `{key}` fits both {lines} of {source}; quote more of it")
        closest = file.closest(rule)
        offer = f'; the closest, at line {closest[0]}, is "{closest[1]}"' if closest else ""
        raise CannotTell(f"its text is no longer in {source}{offer}")

    def _recognised(self, rule: str) -> Span | None:
        if len(rule.split()) < _WORDS_TO_RECOGNISE:
            return None
        return self._standing_files.only_place_of(rule) or self._all_files.only_place_of(rule)

    @cached_property
    def _standing_files(self) -> SearchableFiles:
        """A skill that repeats a rule does not make its place doubtful."""
        paths = (file.path for file in self._instruction_files if not is_on_demand(file.path))
        return SearchableFiles([self._search(path) for path in paths])

    @cached_property
    def _all_files(self) -> SearchableFiles:
        return SearchableFiles([self._search(file.path) for file in self._instruction_files])

    def _open(self, source: str) -> str:
        """Read a cited file, if it is not yet among the documents, and return its real path."""
        if source in self.documents:
            return source
        real, path = self._tree.resolve(source), self._tree.shown(source)
        if path in self.documents:
            return path
        if (why := self._tree.why_out_of_reach(source)) and not self._trusted(str(real)):
            self.untrusted.add(str(real))
            raise CannotTell(f"{source} {why}; run `retest trust {source}`")
        if not (os.path.exists(real) if why else self._tree.exists(path)):
            raise CannotTell(f"its source, {source}, does not exist")
        try:
            self.documents[path] = read_document(self._tree.root, path).document
        except CannotTell as cause:
            raise CannotTell(f"its source, {source}, was not read: {cause}") from None
        return path

    def _search(self, path: str) -> Searchable:
        if path not in self._searchable:
            self._searchable[path] = Searchable(self.documents[path])
        return self._searchable[path]

    def _from_front_matter(self, entries: list[Directive]) -> Iterator[Directive]:
        for document in self._instruction_files:
            table = nested_value(document.front_matter, "retest")
            if table is None or not document.blocks:
                continue
            found = self._found[document.path]
            if any(directive.id in self._replaced for directive in found):
                yield from self._guards_in(document, table, entries)  # the rest is overruled
                continue
            id = found[0].id if found else "-".join(Path(document.path).stem.split())
            rule = found[0].rule if found else document.blocks[0].text
            keys = {"rule": rule} | table if isinstance(table, dict) else table
            body = Span(document.path, document.blocks[0].line, document.blocks[-1].end_line)
            yield self._in_place_of(self._entry_in(document, id, keys).directive, body, found)

    def _guards_in(
        self, document: Document, table: object, entries: list[Directive]
    ) -> Iterator[Directive]:
        """Those of a header, under the id of the entry that has taken its place."""
        there = (e for e in entries if e.source and e.source.path == document.path)
        heir = next((entry for entry in there if not entry.is_claim), None)
        if heir and isinstance(table, dict) and "guard" in table:
            keys = {"rule": heir.rule, "guard": table["guard"]}
            yield self._entry_in(document, heir.id, keys).directive

    def _entry_in(self, document: Document, id: str, keys: object) -> Entry:
        try:
            return read_entry(id, keys, document.path, services=self._services)
        except Invalid as fault:
            lines = enumerate(document.text.split("\n"), 1)
            line = next((n for n, text in lines if f"{fault.keys[-1]}:" in text), 1)
            self.problems.append(Problem(document.path, line, fault.cause, fault.suggestion))
            return faulty_entry(id, keys, document.path, str(self.problems[-1]))


def _lead(found: Directive, declared: Directive) -> str:
    """Without the "Never" that heads its list, an item says the opposite of what it means."""
    lead, colon, _ = found.rule.partition(": ")
    is_said = any(_letters(lead) in _letters(text) for text in (found.text, declared.rule))
    return lead + colon if colon and not is_said else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _quotes(fragment: str, rule: str) -> bool:
    return plain(fragment) in plain(rule) or plain(rule) in plain(fragment)
