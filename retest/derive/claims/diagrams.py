"""Tree diagrams, drawn with branches or by indentation alone."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt, doubt_of
from retest.derive.claims.lost_paths import namesake
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.inline import folded
from retest.language.prose import Mention, Passage
from retest.probes import InProject
from retest.repo.paths import joined
from retest.repo.view import Repo

DEEPEST = 40
MOST_BASES = 30

_BRANCH = re.compile(r"[├└┣┗]|[|`+\\]--")
_ENTRY = re.compile(r"(?:[\s│┃|├└┣┗─━`+\\📁📂📄]|-(?=[-\s]))*+([^\s#│,]+)")
_NAME = re.compile(r"[\w.@$+*/{}<>\[\]()…-]{1,200}")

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
    is_sketch = _is_sketch(entries, places, scope.repo)
    yield from filter(None, (_claim(e, places[e.path], is_sketch, scope) for e in entries))


def _entries(passage: Passage) -> Iterator[_Entry]:
    above: list[tuple[int, str]] = []  # the column and path of each open folder
    for line in passage.lines():
        found = _ENTRY.match(line.text)
        if not found or not _NAME.fullmatch(found[1]):
            continue
        name, column, remark = found[1], found.start(1), line.text[found.end() :]
        if not re.search(r"[./]", name) and cue("diagrams.run_on").match(remark):
            continue  # a remark that runs on from the line above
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


def _is_sketch(entries: list[_Entry], places: Placement, repo: Repo) -> bool:
    """Whether too little of it is, or ever was, here for it to be a picture of this project."""
    # Under a missing folder everything is missing, so only the folder counts against it.
    inner = [entry for entry in entries if entry.parent and repo.paths.has(places[entry.parent])]
    tested = [
        repo.paths.has(place) or bool(repo.history.last_seen(place))
        for entry in (entries if len(inner) < 2 else inner)
        if path_names.fixed_part(place := places[entry.path]) == place
    ]
    share = 0.8 if cue("diagrams.any_project").fullmatch(entries[0].path) else 0.5
    return sum(tested) < max(share * len(tested), 1)


def _claim(entry: _Entry, place: str, is_sketch: bool, scope: Scope) -> Claim | None:
    mention = entry.mention
    shaped = mention.text.endswith("/") or path_names.is_file_name(mention.text)
    if (found := scope.found_at(place, may_lack_ending=not shaped)) is not None:
        return Claim(mention, "path", (InProject(found),))
    commit = scope.repo.history.last_seen(place)
    if not commit and (path_names.fixed_part(place) != place or not shaped):
        return None
    missing = f"the diagram shows {place}, which is not there"
    is_hedged = cue("diagrams.not_yet").search(folded(entry.remark)) or doubt_of(mention)
    if is_sketch or (is_hedged and not commit):
        return Claim(mention, "path", (InProject(place),), missing, Doubt.SKETCH)
    missing += f"; commit {commit[:8]} still had it" if commit else ""
    return Claim(mention, "path", (InProject(place),), missing + namesake(place, scope.paths))
