"""How many things a folder is said to hold: "`.claude/commands/` holds 2 commands"."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import doubt_of
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.prose import REACH, Mention
from retest.language.stance import Stance
from retest.model.evidence import Observation
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed, some_of
from retest.repo.files import Tree
from retest.repo.paths import joined
from retest.repo.view import Repo

_IN_WORDS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


class _Holds(Probe, frozen=True):
    """People count files, folders or both, so any fair way of counting will do."""

    reach = Reach.REPOSITORY

    folder: str
    number: int

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        members = _members(self.folder, repo.tree)
        seen = f"{self.folder}/ holds {len(members)}: {some_of(members)}"
        return observed(self.number in _fair_counts(self.folder, repo.tree), seen)


def count_claims(scope: Scope) -> Iterator[Claim]:
    passage = scope.passage
    for span in passage.code_spans:
        if "/" in span.text and (folder := _folder_named(span.text, scope)):
            after = cue("counts.after_its_folder").match(passage.prose, span.closing)
            start = max(span.opening - REACH, 0)
            before = cue("counts.before_its_folder").search(passage.prose, start, span.opening)
            if found := after or before:
                yield from _claim(found, folder, scope, is_whole=bool(after))


def count_in_remark(entry: Mention, folder: str, scope: Scope) -> Iterator[Claim]:
    """Beside a folder of a diagram."""
    if found := cue("counts.in_a_remark").match(scope.passage.text, entry.end):
        yield from _claim(found, folder, scope, is_whole=True)


def _folder_named(written: str, scope: Scope) -> str | None:
    places = [joined(home, written.strip("/")) for home in scope.homes]
    folders = [place for place in places if place and scope.paths.is_folder(place)]
    return next(iter(folders), None)


def _claim(found: re.Match[str], folder: str, scope: Scope, *, is_whole: bool) -> Iterator[Claim]:
    """`is_whole`: the words are about all that the folder holds, and not some things in it."""
    written, things = found["number"].lower(), found["things"].lower()
    number = int(written) if written.isdigit() else _IN_WORDS.index(written) + 2
    mention = scope.passage.at(found.start("number"), found.end("things"))
    name = posixpath.basename(folder).lower()
    is_about_files = is_whole and things.split()[-1] == "files"
    if not (is_about_files or name.removesuffix("s") in things):
        return
    if scope.traits.is_on_demand or doubt_of(mention) or not Stance(mention).is_asserted:
        return
    # A file of routes holds many routes. So it must be plain what is counted, or have been right.
    is_plain = is_whole and things == name and cue("counts.one_for_each").search(folder)
    earlier = scope.repo.history.as_written(mention.text, folder)
    if is_plain or any(len(_members(folder, then)) == number for then in earlier):
        yield Claim(mention, "count", (_Holds(folder, number),))


def _members(folder: str, tree: Tree) -> list[str]:
    """The files and folders in it, but for those that only go with the rest."""
    names = tree.folders.get(folder, ())
    return sorted(name for name in names if not cue("counts.accessory").search(name))


def _fair_counts(folder: str, tree: Tree) -> set[int]:
    inside = [path[len(folder) + 1 :] for path in tree.files if path.startswith(f"{folder}/")]
    is_accessory = cue("counts.accessory").search
    counts = set()
    for paths in (inside, [path for path in inside if not is_accessory(posixpath.basename(path))]):
        own = [path for path in paths if "/" not in path]
        folders = {path.partition("/")[0] for path in paths if "/" in path}
        counts |= {len(paths), len(own), len(folders), len(own) + len(folders)}
        for files in (paths, own):
            counts.update(Counter(posixpath.splitext(path)[1] for path in files).values())
    return counts | {len(_members(folder, tree))}
