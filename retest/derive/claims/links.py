"""Markdown links, [[wiki]] links between memories, and @imports."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from retest.derive.claims import path_names
from retest.derive.claims.anchors import HasAnchor, names_a_heading
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt, is_pointed_at
from retest.derive.claims.lost_paths import namesake
from retest.derive.claims.scope import Scope
from retest.derive.claims.signs import is_part_of_skill
from retest.language.cues import cue
from retest.language.prose import Mention
from retest.language.stance import Stance
from retest.model.document import Document
from retest.model.evidence import Observation
from retest.probes import InProject, Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.paths import is_outside, joined, shown
from retest.repo.view import Repo

_LINK = re.compile(r"(?<=\]\()(?:·++|<[^<>\n]{1,300}>)(?=\)|\s+[\"'])|(?<=\]: )[\w./#-]++$", re.M)
_WIKI_LINK = re.compile(r"(?<![\w\]])\[\[(\w[\w ./-]{0,200})(?:[#|][^\[\]\n]{0,200})?\]\]")
_CITED_HEADING = re.compile(r"[\w./-]+\.md#[\w-]+")
_IMPORT = re.compile(r"(?<![^\s(*])@(?:[\w./~-]|\\ )*[\w/]|(?<=#\[\[file:)[^\]\s]{1,300}")


class _BesideMemory(Probe, frozen=True):
    """The folder of a file outside the project that may be read may also be looked in."""

    reach = Reach.MACHINE

    place: str

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        there = repo.tree.exists_outside(self.place)
        return observed(there, f"{'found' if there else 'nothing is at'} {self.place}")


def memories_in(documents: Sequence[Document]) -> dict[str, str]:
    """The path of each document, by the names that a wiki link may give it."""
    return {
        _slug(name): document.path
        for document in documents
        for name in (posixpath.basename(document.path), document.front_matter.get("name"))
        if isinstance(name, str)
    }


def link_claims(scope: Scope, memories: Mapping[str, str]) -> Iterator[Claim]:
    find = scope.passage.find
    claims = (
        *(_link(mention, scope) for mention, _ in find(_LINK)),
        *(_wiki_link(each[1].strip(), words, scope, memories) for words, each in find(_WIKI_LINK)),
        *(_cited_heading(span, scope) for span in scope.passage.code_spans),
        *(_import(mention, scope) for mention, _ in find(_IMPORT)),
    )
    yield from filter(None, claims)


def _link(mention: Mention, scope: Scope) -> Claim | None:
    target = mention.text.strip("<>").removeprefix("mdc:")  # Cursor's link to a file
    anchor = unquote(target.partition("#")[2])
    target = unquote(re.split(r"[#?]|:\d+", target)[0]).replace("\\", "/")
    if not target:
        return _to_heading(scope.passage.path, anchor, mention, scope)
    if cue("path_names.on_the_web").match(target):
        return None
    claim, is_broken = _follow(target, mention, "link", scope)
    if not is_broken:
        place = claim.probes[0].path if claim.probes else None
        return _to_heading(place or "", anchor, mention, scope) or claim
    if cue("path_names.stand_in_link").search(target):
        return None
    if target.startswith("/") and not path_names.is_file_name(target):
        return replace(claim, doubt=Doubt.ADDRESS)
    return replace(claim, doubt=Doubt.EXAMPLE) if Stance(mention).is_example else claim


def _cited_heading(span: Mention, scope: Scope) -> Claim | None:
    """`guide.md#setup`, as code. Whether its page is there is a claim about a path."""
    claim = _link(span, scope) if _CITED_HEADING.fullmatch(span.text) else None
    return claim if claim and claim.kind == "anchor" and Stance(span).is_asserted else None


def _to_heading(place: str, anchor: str, mention: Mention, scope: Scope) -> Claim | None:
    if not (scope.paths.tracks(place) and names_a_heading(place, anchor)):
        return None
    doubt = None
    if Stance(mention).is_example or cue("path_names.stand_in_anchor").search(anchor):
        doubt = Doubt.EXAMPLE
    elif scope.traits.is_on_demand and not place.startswith(posixpath.dirname(scope.passage.path)):
        doubt = Doubt.BORROWED
    return Claim(mention, "anchor", (HasAnchor(place, anchor),), doubt=doubt)


def _import(mention: Mention, scope: Scope) -> Claim | None:
    target = mention.text.removeprefix("@").replace("\\ ", " ")
    if not re.search(r"[./]", target):
        return None  # a person, or a decorator
    claim, is_broken = _follow(target, mention, "import", scope)
    if not is_broken:
        return claim
    # Cursor finds a file by its name alone.
    if scope.passage.path.endswith(".mdc") and (files := scope.paths.ending_in(target)):
        return Claim(mention, "import", (InProject(files[0]),))
    is_package = target.endswith(".js") and not scope.paths.ending_in(target.partition("/")[0])
    is_file = target.startswith(("./", "../")) or path_names.is_file_name(target)
    is_example = Stance(mention).is_example or path_names.fixed_part(target) != target
    return claim if is_file and not (is_package or is_example) else None


def _wiki_link(
    name: str, mention: Mention, scope: Scope, memories: Mapping[str, str]
) -> Claim | None:
    file = name if path_names.is_file_name(name) else f"{name}.md"
    found = [memories.get(_slug(posixpath.basename(name))), *scope.paths.ending_in(file)]
    if place := next(filter(None, found), None):
        probe = _BesideMemory(place) if is_outside(place) else InProject(place)
        return Claim(mention, "link", (probe,))
    claim, is_broken = _follow(file, mention, "link", scope)
    if not is_broken:
        return claim
    # Elsewhere, double brackets are as often TOML, or a word on wiki syntax.
    is_link = (scope.traits.is_memory or is_pointed_at(mention)) and not Stance(mention).is_example
    return replace(claim, account=f"no memory is named {name}") if is_link else None


def _follow(target: str, mention: Mention, kind: str, scope: Scope) -> tuple[Claim, bool]:
    """The claim that the target is there, and whether it was sought in vain."""
    if path_names.on_one_machine(target):
        return Claim(mention, kind, doubt=Doubt.ONE_MACHINE), False
    from_root = target.startswith("/") or mention.text.startswith("mdc:")
    folder = "" if from_root else posixpath.dirname(scope.passage.path)
    # Strictly a link starts at its file, but an agent also tries its part's top, and the root.
    starts = (folder, scope.homes[0], "")
    beside, *others = (joined(start, target.lstrip("/")) for start in starts)
    for place in (beside, *others):
        found = scope.found_at(place, may_lack_ending=not path_names.is_file_name(place))
        if found is not None:
            return Claim(mention, kind, (InProject(found),)), False
    missing = f"no {target} under {shown(folder)}"
    if is_outside(folder) and beside.startswith(f"{folder}/"):
        is_there = scope.repo.tree.exists_outside(beside)
        return Claim(mention, kind, (_BesideMemory(beside),), missing), not is_there
    if is_outside(beside):
        return Claim(mention, kind, doubt=Doubt.OUTSIDE), False
    missing += namesake(beside, scope.paths)
    doubt = Doubt.BORROWED if _may_be_borrowed(target, beside, mention, scope) else None
    return Claim(mention, kind, (InProject(beside),), missing, doubt), True


def _may_be_borrowed(target: str, place: str, mention: Mention, scope: Scope) -> bool:
    """A skill answers for its own files, and for what was here when it spoke of it."""
    if not scope.traits.is_on_demand:
        return False
    path, history = posixpath.normpath(target), scope.repo.history
    is_page = "/" not in path and path.endswith(".md") and scope.passage.path.endswith("SKILL.md")
    if is_page or is_part_of_skill(path, scope):
        return False
    commits = filter(None, map(history.last_seen, (place, path.lstrip("/"))))
    return not any(history.said_at(each, scope.passage.path, mention.text) for each in commits)


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower().removesuffix(".md"))
