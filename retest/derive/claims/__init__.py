"""Claims: what an instruction file says of the project, which can be checked by looking."""

from collections.abc import Iterator, Sequence

from retest.derive.claims.absence import absence_claims
from retest.derive.claims.claim import Claim
from retest.derive.claims.commands import command_claims
from retest.derive.claims.credentials import Resolver, credential_claims
from retest.derive.claims.diagrams import diagram_claims, is_diagram
from retest.derive.claims.links import link_claims, memories_in
from retest.derive.claims.paths import path_claims
from retest.derive.claims.scope import scopes_of
from retest.derive.claims.shelf_life import header_shelf_life, shelf_life_claims
from retest.model.document import Document
from retest.repo.view import Repo


def claims_in(
    documents: Sequence[Document], repo: Repo, resolve: Resolver | None
) -> Iterator[Claim]:
    memories = memories_in(documents)
    for document in documents:
        yield from header_shelf_life(document)
        for scope in scopes_of(document, repo):
            if is_diagram(scope.passage):
                yield from diagram_claims(scope)
                continue
            yield from path_claims(scope)
            yield from link_claims(scope, memories)
            yield from command_claims(scope)
            yield from absence_claims(scope)
            yield from shelf_life_claims(scope.passage)
            yield from credential_claims(scope.passage, resolve)
