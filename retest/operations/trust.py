"""Listing, granting and revoking what a project asks to reach."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from retest.checks.permissions import Refusal, Request, file_request
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError
from retest.operations.job import NOBODY, Listener, Location
from retest.operations.project import Project


class Asked(Struct, frozen=True):
    """A request, and how it stands."""

    name: str  # a rule's id, or a path
    request: Request
    refusal: Refusal | None
    ends_with_code: bool  # its grant lasts only until the project's code changes


def trust(
    location: Location,
    ids: Sequence[str] = (),
    *,
    everything: bool = False,
    any_commit: bool = False,
    revoke: bool = False,
    listener: Listener = NOBODY,
) -> list[Asked]:
    """Grant or revoke these ids and paths, or everything. With neither, only list."""
    if revoke and not (ids or everything):
        raise RetestError("--revoke needs an id or a path, or --all")
    with location.read(listener) as project:
        asked = dict(_requests(project))
        chosen = dict(_named(project, asked, id) for id in ids) if ids else asked
        if revoke and everything:
            project.trust.clear()
        for request in chosen.values() if ids or everything else ():
            if revoke:
                project.trust.update(request.subject, None)
            elif request.reach:
                project.permissions.grant(request, any_commit)
        return [_as_it_stands(project, name, request) for name, request in chosen.items()]


def _as_it_stands(project: Project, name: str, request: Request) -> Asked:
    grant = project.trust.grant_for(request.subject)
    refusal = project.permissions.refusal(request) if request.reach else None
    return Asked(name, request, refusal, ends_with_code=bool(grant and grant.code))


def _requests(project: Project) -> Iterator[tuple[str, Request]]:
    for directive in project.directives:
        if directive.testable and (request := project.permissions.request(directive)).reach:
            yield directive.id, request
    if credentials := project.permissions.credential_request():
        yield credentials.subject, credentials
    named = (
        SHARED_FILE,
        LOCAL_FILE,
        *project.rulebook.documents,
        *sorted(project.rulebook.untrusted),
    )
    yield from filter(None, (_of_file(project, name) for name in named))


def _of_file(project: Project, name: str) -> tuple[str, Request] | None:
    real, why = str(project.tree.resolve(name)), project.tree.why_out_of_reach(name)
    return (real, file_request(real, why)) if why else None


def _named(project: Project, asked: dict[str, Request], typed: str) -> tuple[str, Request]:
    path = os.path.realpath(os.path.expanduser(typed))
    for name in (typed, path):
        if name in asked:
            return name, asked[name]
    try:
        directive = project.find(typed)
    except RetestError:
        if os.path.exists(path) and (request := _of_file(project, path)):
            return request
        raise
    return directive.id, project.permissions.request(directive)
