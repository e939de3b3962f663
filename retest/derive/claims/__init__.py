"""Claims: what an instruction file says of the project, which can be checked by looking."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import cache

from retest.derive.claims.absence import Absences
from retest.derive.claims.commands import Commands
from retest.derive.claims.credentials import Resolver, credential_claims
from retest.derive.claims.diagrams import diagram_claims, is_diagram
from retest.derive.claims.layout import Layout
from retest.derive.claims.links import Links
from retest.derive.claims.passages import passages_of
from retest.derive.claims.paths import path_claims
from retest.derive.claims.shelf_life import header_shelf_life, shelf_life_claims
from retest.derive.claims.silence import silenced
from retest.derive.rules import stated_facts
from retest.model.config import AuditSettings
from retest.model.document import Document
from retest.model.finding import Finding
from retest.repo.files import Tree


def check_claims(
    documents: Sequence[Document],
    tree: Tree,
    settings: AuditSettings,
    resolve_credential: Resolver | None = None,
) -> list[Finding]:
    """One finding for each claim on each line, true ones included, in the order of the text."""
    resolve = cache(resolve_credential) if resolve_credential else None
    today = datetime.now().astimezone().date()
    found = [*_references(documents, Layout(tree), resolve, today), *stated_facts(documents, tree)]
    distinct: dict[tuple[str, int, str], Finding] = {}
    for finding in found:
        key = finding.path, finding.line, finding.claim
        if finding.fails or key not in distinct:  # of two readings, one that fails stands
            distinct[key] = finding
    ordered = sorted(distinct.values(), key=lambda finding: (finding.path, finding.line))
    return silenced(ordered, settings.silence)


def _references(
    documents: Sequence[Document], layout: Layout, resolve: Resolver | None, today: date
) -> Iterator[Finding]:
    links, commands, absences = Links(documents, layout), Commands(layout), Absences(layout)
    for document in documents:
        yield from header_shelf_life(document, today)
        for passage in passages_of(document, layout):
            if is_diagram(passage):
                yield from diagram_claims(passage, layout)
                continue
            yield from path_claims(passage, layout)
            yield from links.claims(passage)
            yield from commands.claims(passage)
            yield from absences.claims(passage)
            yield from shelf_life_claims(passage, today)
            yield from credential_claims(passage, resolve)
