"""Listing, granting and revoking what a project asks to reach."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from retest.checks.permissions import Refusal, Request, file_request
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError, StorageError
from retest.operations.job import NOBODY, Listener, Location
from retest.operations.project import Project
from retest.operations.project.memory import OWN, Memory, MemoryPlace
from retest.store.folder import mark_as_notes
from retest.store.trust import memory_subject
from retest.system.ignoring import ignore_here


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
        chosen = dict(each for id in ids for each in _named(project, asked, id)) if ids else asked
        if revoke and everything and not project.is_notes_only:
            project.trust.clear()
        for name, request in chosen.items() if ids or everything else ():
            is_memory = request.subject == memory_subject(name)
            if revoke:
                project.trust.update(request.subject, None)
                if is_memory:
                    project.trust.revoke_within(name)
            elif request.reach:
                project.permissions.grant(request, any_commit)
                if is_memory:
                    _prepare_for(project, MemoryPlace(Path(name), request.terms == OWN))
        memory = Memory(project.root, project.trust)  # afresh, since a grant may be new
        return [_as_it_stands(project, memory, name, request) for name, request in chosen.items()]


def _prepare_for(project: Project, place: MemoryPlace) -> None:
    """See to it that what will be written of it stays out of git."""
    if not place.is_own:
        ignore_here(project.root, LOCAL_FILE)
    elif os.path.isdir(place.path):
        with suppress(StorageError):  # a read-only folder can still be read
            mark_as_notes(place.path)


def _as_it_stands(project: Project, memory: Memory, name: str, request: Request) -> Asked:
    grant = project.trust.grant_for(request.subject)
    refusal = project.permissions.refusal(request) if request.reach else None
    if any(map(Path(name).is_relative_to, memory.trusted)):  # a folder's grant covers each note
        refusal = None
    elif request.subject == memory_subject(name):
        refusal = Refusal.NO_GRANT
    return Asked(name, request, refusal, ends_with_code=bool(grant and grant.code))


def _requests(project: Project) -> Iterator[tuple[str, Request]]:
    for directive in project.directives:
        if directive.testable and (request := project.permissions.request(directive)).reach:
            yield directive.id, request
    if credentials := project.permissions.credential_request():
        yield credentials.subject, credentials
    named = (SHARED_FILE, LOCAL_FILE, *project.rulebook.documents, *project.untrusted)
    memory = _memory_of(project)
    for path, asked in filter(None, (_of_file(project, name) for name in named)):
        if not any(Path(path).is_relative_to(place.path) for place in memory):
            yield path, asked
    yield from map(_of_memory, memory)


def _memory_of(project: Project) -> list[MemoryPlace]:
    places = [*project.memory.trusted.values(), *project.memory.on_offer()]
    return [place for place in places if place.is_own or not project.is_notes_only]


def _of_memory(place: MemoryPlace) -> tuple[str, Request]:
    path = str(place.path)
    what = "it" if os.path.isfile(path) else "every note in it, now or later,"
    reach = (f"is {place.what}. With trust, {what} is read, and your decisions can edit it",)
    return path, Request(memory_subject(path), place.terms, {}, reach, binds_code=False)


def _of_file(project: Project, name: str) -> tuple[str, Request] | None:
    real, why = str(project.tree.resolve(name)), project.tree.why_out_of_reach(name)
    return (real, file_request(real, why)) if why else None


def _named(project: Project, asked: dict[str, Request], typed: str) -> list[tuple[str, Request]]:
    """A path brings with it the memory that is found under it."""
    path = os.path.realpath(os.path.expanduser(typed))
    within = [_of_memory(each) for each in _memory_of(project) if Path(path) in each.path.parents]
    if typed in asked and typed != path:
        return [(typed, asked[typed])]
    if path in asked:
        return [(path, asked[path]), *within]
    if place := project.memory.at(Path(path)):
        return [_of_memory(place)]
    try:
        directive = project.find(typed)
    except RetestError:
        if os.path.exists(path) and (request := _of_file(project, path)):
            return [request, *within]
        if "/" in typed and not os.path.exists(path):
            raise RetestError(f"{typed}: no such file or folder") from None
        raise
    return [(directive.id, project.permissions.request(directive))]
