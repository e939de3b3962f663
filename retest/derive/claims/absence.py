"""Claims that the project lacks something, which turn false when it arrives."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.prose import Mention
from retest.model.evidence import Observation
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.copies import copy_kind
from retest.repo.ecosystems import LOCK_FILES
from retest.repo.paths import joined, shown
from retest.repo.view import Repo

# What is said to be lacking, and the paths that would show otherwise.
_SIGNS = {
    "absence.tests": "absence.path_of_tests",
    "absence.test_runner": "absence.path_of_test_runner",
    "absence.ci": "absence.path_of_ci",
    "absence.linter": "absence.path_of_linter",
    "absence.hooks": "absence.path_of_hooks",
}


class _NoSuchFile(Probe, frozen=True):
    reach = Reach.REPOSITORY

    home: str
    pattern: str  # for a whole path from there

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        pattern = re.compile(re.escape(f"{self.home}/" if self.home else "") + f"({self.pattern})")
        matches = filter(None, map(pattern.fullmatch, repo.tree.files))
        own = (each[0] for each in matches if not copy_kind(each[1]))
        present = min(filterfalse(cue("absence.starter_test").search, own), default=None)
        seen = f"{present} is there" if present else f"found none under {shown(self.home)}"
        return observed(present is None, seen)


def absence_claims(scope: Scope) -> Iterator[Claim]:
    for statement, found in scope.passage.find(cue("absence.lack")):
        if _is_outright(statement):
            for index, thing in enumerate(_listed(scope.passage.at(*found.span("things")))):
                if pattern := _paths_of(thing.text.strip("`")):
                    words = thing if index else scope.passage.at(statement.start, thing.end)
                    yield Claim(words, "absence", (_NoSuchFile(_home(thing, scope), pattern),))


def _listed(things: Mention) -> Iterator[Mention]:
    gaps = cue("absence.between_items").finditer(things.passage.prose, things.start, things.end)
    edges = [things.start, *chain.from_iterable(gap.span() for gap in gaps), things.end]
    return map(things.passage.at, edges[::2], edges[1::2])


def _home(thing: Mention, scope: Scope) -> str:
    """Under a heading such as "Backend", the words are about that folder alone."""
    home = scope.homes[0]
    words = re.findall(r"[\w-]+", " ".join(scope.passage.headings[1:]).lower())
    parts = (word for word in reversed(words) if not cue("absence.about_checks").fullmatch(word))
    places = (joined(home, word) for word in parts)
    return home if "`" in thing.text else next(filter(scope.paths.is_folder, places), home)


def _paths_of(thing: str) -> str | None:
    for name, sign in _SIGNS.items():
        if cue(name).fullmatch(thing):
            return cue(sign).pattern
    if cue("absence.lock_file").fullmatch(thing):
        return "|".join(map(re.escape, LOCK_FILES))
    if cue("absence.build_file").fullmatch(thing):
        return thing.capitalize()
    return f"{re.escape(joined('', thing))}(?:/.*)?" if path_names.could_be_path(thing) else None


def _is_outright(mention: Mention) -> bool:
    """Not "if there are no tests", nor a remark on one of the folders that the block names."""
    under_a_path = mention.passage.lead.rstrip("*: ").endswith(("`", "/"))
    return not (under_a_path or cue("absence.narrowing").search(mention.before))
