"""Whether a missing path, of which git knows nothing, was meant to be here.

Most are plans, examples and other projects' files. So it takes a sign in the project's own
structure, or English words that would have hedged it and do not.
"""

import posixpath
import re
from dataclasses import dataclass

from retest.derive.claims import path_names
from retest.derive.claims.doubts import Doubt, is_pointed_at
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.prose import Mention
from retest.repo.copies import Copy, copy_kind
from retest.repo.paths import Paths, is_outside, joined


@dataclass(frozen=True)
class Sought:
    """A path that is in none of the places where it was expected."""

    path: str
    places: list[str]  # those, from the root
    mention: Mention
    scope: Scope
    is_listed: bool  # among paths that are there, or run as the project's own script

    @property
    def paths(self) -> Paths:
        return self.scope.paths

    @property
    def is_bare(self) -> bool:
        return "/" not in self.path

    @property
    def is_rooted(self) -> bool:
        return self.mention.text.startswith("/")

    @property
    def is_anchored(self) -> bool:
        """Whether it starts in a folder that this project has."""
        top = self.path.partition("/")[0]
        starts = {place.removesuffix(self.path) + top for place in self.places}
        # In packages/ui/AGENTS.md, `ui/button` is how the package is imported.
        if not path_names.is_file_name(self.path):
            starts.discard(self.scope.homes[0])
        return not self.is_bare and any(map(self.paths.is_folder, starts))

    @property
    def has_siblings(self) -> bool:
        """Whether the very folder that it names holds files of its kind."""
        return not self.is_bare and any(map(self.paths.has_siblings, self.places))


def doubt_without_history(sought: Sought) -> Doubt | None:
    if sought.scope.traits.is_on_demand:
        return None if is_part_of_skill(sought.path, sought.scope) else Doubt.BORROWED
    if not _is_meant(sought):
        return Doubt.NO_SIGN
    if doubt := _doubt_from_shape(sought):
        return doubt
    if not (sought.is_listed or _is_misplaced(sought)) and (doubt := _doubt_from_setting(sought)):
        return doubt
    return Doubt.NAME if _is_a_name(sought) else None  # last, since it searches the code


def is_part_of_skill(path: str, scope: Scope) -> bool:
    """Whether a path from the document's folder leads to one of a skill's own files."""
    folder, (top, slash, _) = posixpath.dirname(scope.passage.path), path.partition("/")
    if not (slash and path_names.is_file_name(path) and top != ".."):
        return False
    is_own = scope.paths.is_folder(joined(folder, top)) or (
        cue("path_names.skill_folder").fullmatch(top) and not scope.paths.is_folder(top)
    )
    return bool(is_own) and scope.paths.tracks(joined(folder, "SKILL.md"))


def _is_meant(sought: Sought) -> bool:
    path, mention, scope = sought.path, sought.mention, sought.scope
    if sought.is_listed or sought.is_anchored:
        return True
    if is_outside(mention.passage.path):
        return False  # personal memory also speaks of other projects
    if cue("path_names.usual_folder").match(path):
        return True
    if not path_names.is_file_name(path):
        return False
    if sought.is_rooted:
        return bool(cue("path_names.top_document").fullmatch(path))
    if is_pointed_at(mention):
        return mention.is_quoted or not (sought.is_bare and path.islower())
    return (
        mention.is_quoted
        and path_names.is_distinctive(path)
        and not scope.traits.is_memory  # which ranges over other code
        and not path.endswith(".sh")  # which may be on PATH, or shared between projects
        and bool(sought.paths.first_match(f"*{posixpath.splitext(path)[1]}"))
    )


def _doubt_from_shape(sought: Sought) -> Doubt | None:
    path, paths = sought.path, sought.paths
    if copy_kind(sought.mention.passage.path, Copy.SAMPLE):  # it is shipped to other projects
        return Doubt.ELSEWHERE
    if not path_names.is_file_name(path) and cue("doubts.called_a_route").match(
        sought.mention.after
    ):
        return Doubt.ADDRESS
    if cue("path_names.made_on_the_spot").search(path):
        return Doubt.UNCOMMITTED
    if cue("path_names.any_projects").fullmatch(path):
        return Doubt.CONVENTION
    if not sought.has_siblings and any(map(paths.with_more_folders, sought.places)):
        return Doubt.SHORTENED
    folder, (_, *rest) = min(map(paths.deepest, sought.places), key=lambda way: len(way[1]))
    if rest and len(paths.matches(posixpath.join(folder, "*", *rest))) > 1:
        return Doubt.PATTERN
    # So little of it is here that it is likely another project's.
    return Doubt.ELSEWHERE if len(rest) > 1 + path_names.is_file_name(path) else None


def _is_a_name(sought: Sought) -> bool:
    """Such as a package's export, or a method or media type that the code has as a string."""
    text, repo = sought.mention.text, sought.scope.repo
    if text.startswith("./"):
        manifests = map(repo.tooling.text, sought.paths.named("package.json"))
        return any(f'"{text}":' in manifest for manifest in manifests)
    if text.endswith("/") or path_names.is_file_name(text):
        return False
    lines = repo.symbols.lines_with(max(re.findall(r"\w+", text), key=len))
    return any(f"{quote}{text}{quote}" in line.text for line in lines for quote in "'\"")


def _is_misplaced(sought: Sought) -> bool:
    """Whether the file is here, in another folder or with another ending."""
    name, paths = posixpath.basename(sought.path), sought.paths
    is_here = paths.named(name) or any(map(paths.retyped, sought.places))
    return bool(sought.has_siblings and cue("path_names.several_words").search(name) and is_here)


def _doubt_from_setting(sought: Sought) -> Doubt | None:
    scope = sought.scope
    # A line may have no words of its own, under a foreign heading that makes it a plan.
    is_foreign = scope.is_foreign or (scope.traits.is_foreign and not scope.passage.is_shell)
    if is_foreign and not (sought.has_siblings and is_pointed_at(sought.mention)):
        return Doubt.FOREIGN
    if cue("path_names.data").search(sought.path) and not is_pointed_at(sought.mention):
        return Doubt.OPTIONAL
    if sought.has_siblings:
        return None
    if scope.paths.submodules:
        return Doubt.SUBMODULE
    return Doubt.SKETCH if scope.traits.is_sketch(scope.passage.headings) else None
