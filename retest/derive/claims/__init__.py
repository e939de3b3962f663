"""Claims: what an instruction file says of the project, which can be checked by looking."""

from collections.abc import Iterator, Mapping, Sequence

from retest.derive.claims.absence import absence_claims
from retest.derive.claims.callables import Callables
from retest.derive.claims.claim import Claim
from retest.derive.claims.commands import command_claims
from retest.derive.claims.counts import count_claims
from retest.derive.claims.credentials import Resolver, credential_claims
from retest.derive.claims.diagrams import diagram_claims, is_diagram
from retest.derive.claims.hooks import hook_claims
from retest.derive.claims.line_numbers import line_claims
from retest.derive.claims.links import link_claims, memories_in
from retest.derive.claims.paths import path_claims
from retest.derive.claims.sample_imports import import_claims
from retest.derive.claims.scope import Scope, scopes_of
from retest.derive.claims.shelf_life import header_shelf_life, shelf_life_claims
from retest.instructions.personal import has_known_base, is_personal
from retest.model.document import Document
from retest.model.errors import CannotTell
from retest.repo.view import Repo


def claims_in(
    documents: Sequence[Document], among: Sequence[Document], repo: Repo, resolve: Resolver | None
) -> Iterator[Claim]:
    memories, callables = memories_in(among), Callables(among, repo)
    for document in documents:
        yield from header_shelf_life(document)
        for scope in scopes_of(document, repo):
            for claims in _readers(scope, memories, callables, resolve):
                try:
                    yield from claims
                except CannotTell as cause:  # the reader stopped, so say where
                    yield Claim(next(scope.passage.lines()), "unread", doubt=str(cause))


def _readers(
    scope: Scope, memories: Mapping[str, str], callables: Callables, resolve: Resolver | None
) -> list[Iterator[Claim]]:
    """What a personal note says of this machine or of the date is for `derive.machine`."""
    document = scope.traits.document
    links, credentials = link_claims(scope, memories), credential_claims(scope.passage, resolve)
    if not has_known_base(document):
        return [links, credentials]
    if is_diagram(scope.passage):
        return [diagram_claims(scope)]
    return [
        path_claims(scope),
        links,
        line_claims(scope),
        count_claims(scope),
        import_claims(scope),
        command_claims(scope),
        absence_claims(scope),
        callables.claims_in(scope.passage),
        hook_claims(scope.passage, scope.repo),
        iter(()) if is_personal(document) else shelf_life_claims(scope.passage),
        credentials,
    ]
