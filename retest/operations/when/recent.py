"""What history says of a draft that reads only the repository. It is advice, given in a hurry."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.model.evidence import Observation, Outcome
from retest.model.output import masked
from retest.model.units import counted
from retest.operations.project import Project
from retest.operations.when.past_commits import turning_points
from retest.probes import Reach, observe_all
from retest.repo.commits import describe, is_shallow, mainline
from retest.repo.files import CommitTree
from retest.repo.history import OLDEST_WORDS, GitHistory
from retest.repo.view import Repo
from retest.system.patterns import search_time

SECONDS = 1.5
RECENT_COMMITS = 200
MOST_TURNS = 30  # of those commits, how many that touch its files are tried
OLD_COMMITS = 6  # for a draft that is false today, spread over all the rest
_FETCHED_AT_ONCE = 200  # files


def warnings_from_history(project: Project, draft: Directive, today: Outcome) -> list[str]:
    leaves = draft.check.leaves
    warnings: list[str] = []
    with suppress(CannotTell):  # whatever git can't answer goes unsaid
        is_local = project.tree.local(leaf.path for leaf in leaves if leaf.path)
        if {leaf.reach for leaf in leaves} == {Reach.REPOSITORY} and not is_local:
            warnings.extend(_Past(project, draft).warnings(today))
    return warnings


class _Past:
    def __init__(self, project: Project, draft: Directive) -> None:
        self._project = project
        self._draft = draft
        self._deadline = time.monotonic() + SECONDS
        self._commits = mainline(project.root, OLDEST_WORDS)
        self._blobs: dict[str, bytes] = {}
        self._seen: dict[str, Observation] = {}

    def warnings(self, today: Outcome) -> Iterator[str]:
        if not self._commits:
            return
        if (written := self._writing_commit()) and self._at(written) is Outcome.LAPSED:
            seen = masked(self._seen[written].detail)
            yield f"it did not hold at {self._named(written)}, which wrote the line: {seen}"
        for commit in self._worth_trying(today):
            self._at(commit)
        tried = [commit for commit in self._commits if commit in self._seen]
        held = [commit for commit in tried if self._seen[commit].outcome is Outcome.HOLDS]
        course = "".join(each[0] for each in (today, *(self._seen[c].outcome for c in tried)))
        if returns := len(re.findall("(?<=h)l+h", course)):  # by the outcomes' initials
            since = f"{counted(returns, 'time')} since {self._named(tried[-1])}"
            yield f"it flaps: it has lapsed and held again {since}; it may test a passing detail"
        if today is Outcome.LAPSED and held:
            yield f"it is false today, but it held at {self._named(held[0])}"
        elif today is Outcome.LAPSED and tried:
            where = f"{counted(len(tried), 'commit')} tried, back to {self._named(tried[-1])}"
            yield f"it held at none of the {where}; make sure that it tests the line"

    def _writing_commit(self) -> str | None:
        source, project = self._draft.source, self._project
        if source is None:
            return None
        commit = GitHistory(project.tree, [source.path]).first_saying(self._draft.rule)
        # Where a shallow clone ends, every line seems new.
        return None if commit == self._commits[-1] and is_shallow(project.root) else commit

    def _worth_trying(self, today: Outcome) -> Iterator[str]:
        if today is Outcome.LAPSED:
            yield self._commits[0]
        recent = self._commits[: RECENT_COMMITS + 1]
        if time.monotonic() < self._deadline:
            leaves = self._draft.check.leaves
            turns = set[str]().union(
                *(turning_points(self._project, p, recent[-1]) for p in leaves)
            )
            yield from [commit for commit in recent if commit in turns][:MOST_TURNS]
        yield recent[-1]
        if today is Outcome.LAPSED:
            yield from self._commits[:: -max(len(self._commits) // OLD_COMMITS, 1)]

    def _at(self, commit: str) -> Outcome | None:
        """None if that can't be told, or not in time."""
        if commit not in self._seen and (left := self._deadline - time.monotonic()) > 0:
            tree = _Hurried(self._project.root, commit, self._blobs, self._deadline)
            with search_time(left):
                seen = observe_all(self._draft.check.holds_while, Repo(tree))
            # A reader that ran out of time may have taken a file for empty.
            if seen.outcome is not Outcome.INCONCLUSIVE and time.monotonic() < self._deadline:
                self._seen[commit] = seen
        return self._seen[commit].outcome if commit in self._seen else None

    def _named(self, commit: str) -> str:
        return f"{commit[:7]} ({describe(self._project.root, commit).time:%Y-%m-%d})"


class _Hurried(CommitTree):
    """It reads nothing after a deadline, and nothing that another commit has read."""

    def __init__(self, root: Path, commit: str, blobs: dict[str, bytes], deadline: float) -> None:
        super().__init__(root, commit)
        self._blobs = blobs
        self._deadline = deadline

    def read_bytes(self, path: str) -> bytes | None:
        if time.monotonic() > self._deadline:
            raise CannotTell("time is up")
        return super().read_bytes(path)

    def prefetch(self, paths: Iterable[str]) -> None:
        waiting = list(paths)
        while waiting and time.monotonic() < self._deadline:
            super().prefetch(waiting[:_FETCHED_AT_ONCE])
            del waiting[:_FETCHED_AT_ONCE]
