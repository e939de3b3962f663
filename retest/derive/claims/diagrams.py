"""Tree diagrams, drawn with branches or by indentation alone."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.counts import count_in_remark
from retest.derive.claims.doubts import Doubt, doubt_of
from retest.derive.claims.lost_paths import namesake, outlived
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.inline import folded
from retest.language.prose import Mention, Passage
from retest.probes import InProject
from retest.repo.paths import Paths, joined
from retest.repo.view import Repo

DEEPEST = 40
MOST_BASES = 30
# The shares of a diagram that must be, or have been, in the project.
REAL_IN_A_PICTURE = 0.5  # for it to be of this project at all
REAL_UNDER_ANY_NAME = 0.8  # the same, if its top is called `my-app` or the like
REAL_TO_VOUCH = 0.65  # for an entry that git never knew to be false

_BRANCH = re.compile(r"[├└┣┗]|[|`+\\]--")
_ENTRY = re.compile(r"(?:[\s│┃|├└┣┗─━`\\📁📂📄]|[-+](?=[-─\s]))*+([^\s#│,]+)")
_NAME = re.compile(r"[\w.@$+*/{}<>\[\]()…-]{1,200}")
_FOLDER_IN_A_REMARK = re.compile(r"(?<=[ (])\w[\w.-]{0,99}+/(?=[,)]| *$)", re.MULTILINE)

Placement = dict[str, str]  # from an entry's path in the diagram to its path in the project


@dataclass(frozen=True)
class _Entry:
    mention: Mention
    path: str
    parent: str
    remark: str


def is_diagram(passage: Passage) -> bool:
    if not passage.is_code:
        return False
    if _BRANCH.search(passage.text):
        return True
    firsts = [line.split()[0] for line in passage.text.split("\n") if line.strip()]
    folders = sum(word.endswith("/") and word not in ("//", "*/") for word in firsts)
    files = sum(map(path_names.is_file_name, firsts))
    return folders > 0 and len(firsts) > 1 and folders + files >= 0.7 * len(firsts)


def diagram_claims(scope: Scope) -> Iterator[Claim]:
    entries = list(_entries(scope.passage))
    if not entries or path_names.on_one_machine(entries[0].mention.text):
        return
    places = max(
        _placements(entries, scope),
        key=lambda placement: sum(map(scope.paths.tracks, placement.values())),
    )
    real = _share_that_is_real(entries, places, scope.repo)
    if cue("diagrams.any_project").fullmatch(entries[0].path) and real < REAL_UNDER_ANY_NAME:
        real = 0
    yield from filter(None, (_claim(entry, places, real, scope) for entry in entries))
    yield from _in_remarks(entries, scope)
    for entry in entries:
        if (place := places[entry.path]) and scope.paths.is_folder(place):
            yield from count_in_remark(entry.mention, place, scope)


def _in_remarks(entries: list[_Entry], scope: Scope) -> Iterator[Claim]:
    """A remark may list a folder's contents. Only what was deleted since is worth a word."""
    names = {entry.mention.start for entry in entries}
    for found in _FOLDER_IN_A_REMARK.finditer(scope.passage.text):
        if found.start() not in names:
            yield from outlived(scope.passage.at(*found.span()), [found[0].rstrip("/")], scope)


def _entries(passage: Passage) -> Iterator[_Entry]:
    above: list[tuple[int, str]] = []  # the column and path of each open folder
    remarks_at = None  # the column at which the last entry's remark starts
    for line in passage.lines():
        found = _ENTRY.match(line.text)
        if not found or not _NAME.fullmatch(found[1]):
            continue
        name, column, remark = found[1], found.start(1), line.text[found.end() :]
        is_word = not re.search(r"[./]", name) and cue("diagrams.run_on").match(remark)
        is_aligned = remarks_at and column >= remarks_at and not _BRANCH.search(line.text)
        if is_word or is_aligned:
            continue  # a remark that runs on from the line above
        remarks_at = len(line.text) - len(remark.lstrip()) if remark.strip() else None
        while above and above[-1][0] >= column:
            above.pop()
        parent = above[-1][1] if above else ""
        path = joined(parent, name.strip("/"))
        if len(above) < DEEPEST:
            above.append((column, path))
            yield _Entry(line.part(*found.span(1)), path, parent, remark)


def _placements(entries: list[_Entry], scope: Scope) -> Iterator[Placement]:
    """Each way to lay the diagram over the project, likeliest first."""
    tops = [entry.path for entry in entries if not entry.parent]
    votes = Counter(
        path.removesuffix(top).rstrip("/")
        for top in tops[:MOST_BASES]
        for path in scope.paths.ending_in(top)[:MOST_BASES]
    )
    bases = (*scope.folders, *(base for base, _ in votes.most_common(MOST_BASES)))
    for base in dict.fromkeys(bases):
        yield {entry.path: joined(base, entry.path) for entry in entries}
    if len(tops) == 1 < len(entries):  # it may start with the project's name
        is_generic = cue("diagrams.any_project").fullmatch(tops[0])
        for home in scope.homes[:1] if is_generic else scope.homes:
            yield {entry.path: joined(home, entry.path.partition("/")[2]) for entry in entries}


def _share_that_is_real(entries: list[_Entry], places: Placement, repo: Repo) -> float:
    """How much of it is, or ever was, here."""
    # Under a missing folder everything is missing, so only the folder counts against it.
    inner = [entry for entry in entries if entry.parent and repo.paths.has(places[entry.parent])]
    tested = [
        repo.paths.has(place) or bool(repo.history.last_seen(place))
        for entry in (entries if len(inner) < 2 else inner)
        if path_names.fixed_part(place := places[entry.path]) == place
    ]
    return sum(tested) / max(len(tested), 1)


def _claim(entry: _Entry, places: Placement, real: float, scope: Scope) -> Claim | None:
    mention, place = entry.mention, places[entry.path]
    shaped = mention.text.endswith("/") or path_names.is_file_name(mention.text)
    if (found := scope.found_at(place, may_lack_ending=not shaped)) is not None:
        return Claim(mention, "path", (InProject(found),))
    commit = scope.repo.history.last_seen(place)
    if not commit and (path_names.fixed_part(place) != place or not shaped):
        return None
    missing = f"the diagram shows {place}, which is not there"
    if real < REAL_IN_A_PICTURE or cue("diagrams.not_now").search(folded(entry.remark)):
        return Claim(mention, "path", (InProject(place),), missing, Doubt.SKETCH)
    if not commit and (doubt := _doubt_without_history(entry, places, real, scope)):
        return Claim(mention, "path", (InProject(place),), missing, doubt)
    missing += f"; commit {commit[:8]} still had it" if commit else ""
    return Claim(mention, "path", (InProject(place),), missing + namesake(place, scope.paths))


def _doubt_without_history(
    entry: _Entry, places: Placement, real: float, scope: Scope
) -> Doubt | None:
    paths, place, remark = scope.paths, places[entry.path], folded(entry.remark)
    if scope.traits.is_on_demand:
        return Doubt.BORROWED
    if cue("diagrams.not_yet").search(remark) or cue("doubts.unmade_abroad").search(remark):
        return Doubt.UNMADE
    if cue("path_names.made_on_the_spot").search(place):
        return Doubt.UNCOMMITTED
    if entry.parent:
        above = places[entry.parent]
        # Under a file, a drawing shows what belongs to it, which may be anywhere.
        was_folder = scope.repo.history.last_seen(above) and not path_names.is_file_name(above)
        is_placed = paths.is_folder(above) or bool(was_folder)
    else:  # several drawings may share a fence, each starting somewhere else
        is_placed = not paths.ending_in(entry.path)
    if real < REAL_TO_VOUCH or not is_placed or doubt_of(entry.mention):
        return Doubt.SKETCH
    if entry.mention.text.endswith("/") and not _is_among_source(place, paths):
        return Doubt.EMPTY
    is_shortened = paths.with_more_folders(place) and not paths.has_siblings(place)
    return Doubt.SHORTENED if is_shortened else None


def _is_among_source(folder: str, paths: Paths) -> bool:
    """Whether it would hold code, and so would not be left empty for a program to fill."""
    above = posixpath.dirname(folder)
    return bool(above) and any(map(path_names.is_source, paths.tree.folders.get(above, ())))
