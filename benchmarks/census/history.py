"""Following conditions through a repository's history, as a sweep each night would have."""

from contextlib import suppress
from enum import StrEnum
from functools import cache, lru_cache

from msgspec import Struct

from benchmarks.accuracy.clones import move_to
from benchmarks.census.conditions import conditions_in
from retest.model.check import Check
from retest.model.config import Config
from retest.model.directive import Directive, Kind, plain
from retest.model.errors import CannotTell
from retest.model.evidence import Outcome
from retest.model.units import DAY
from retest.operations.project.watching import Watcher
from retest.probes import observe_all
from retest.repo.files import CommitTree
from retest.repo.view import Repo
from retest.system.git import git

ROOT_FILES = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")
READ_EVERY = 90  # days; to read the rules takes far longer than to test them

_plain = lru_cache(maxsize=500)(plain)


class Ending(StrEnum):
    LAPSED = "lapsed"
    MENDED_AT_ONCE = "mended at once"  # the rule was edited on the day that its condition went
    UNFLAGGED = "unflagged"  # its probes fail, yet retest, reading afresh, raises no flag
    LOST = "lost"  # the rule was edited, or its probes can't tell


class Spell(Struct, kw_only=True):
    """One condition, from a day on which it held."""

    family: str
    is_claim: bool
    days: int = 0  # at risk
    idle_changes: int = 0  # days on which its watched files changed, and it still held
    ending: Ending | None = None  # None if it held to the last commit
    # The rest are for one whose probes failed.
    commit: str | None = None
    detail: str | None = None
    signalled: bool = False
    stale_days: int = 0
    mended: bool = False


def spells_in(root, read_every=READ_EVERY):
    """It leaves the checkout at some old commit."""
    spells, followed, blobs, last_read, last = [], {}, {}, None, None
    for day, commit in _nights(root):
        night = _Night(root, commit, blobs)
        followed = {key: each for key, each in followed.items() if each.go_on(night, day - last)}
        if last_read is None or day - last_read >= read_every:
            last_read = day
            blobs.clear()
            for each in night.conditions():
                if each.outcome is Outcome.HOLDS:
                    if each.key not in followed:
                        followed[each.key] = _Followed(each, night)
                        spells.append(followed[each.key].spell)
                    followed[each.key].wordings.add(each.wording)
        last = day
    return [spell for spell in spells if spell.days]


def _nights(root):
    """The last first-parent commit of each day, since the first instruction file."""
    log = ("log", "--first-parent", "--reverse", "--no-show-signature")
    first = git(root, *log, "--format=%H", "--", *ROOT_FILES).partition("\n")[0]
    nights, day = {}, 0
    for line in git(root, *log, "--format=%ct %H").splitlines():
        seconds, commit = line.split()
        if nights or commit == first:
            day = max(day, int(int(seconds) // DAY))  # a committer's clock can be behind
            nights[day] = commit
    return nights.items()


class _Night:
    def __init__(self, root, commit, blobs):
        self.commit = commit
        self.repo = Repo(_SharingTree(root, commit, blobs))
        self.flagged_in = cache(self._flagged_in)
        self._text = cache(self._plain_text)
        self._watcher = Watcher(self.repo.tree, Config())

    def conditions(self, focus=None):
        move_to(self.repo.tree.root, self.commit)
        return conditions_in(self.repo.tree.root, focus)

    def has(self, wording):
        return wording.rule in self._text(wording.path)

    def watched(self, probes):
        check = Check(holds_while=probes)
        return self._watcher.digest(Directive(id="", rule="", kind=Kind.CHECKABLE, check=check))

    def _plain_text(self, path):
        with suppress(CannotTell):
            return _plain(self.repo.tree.read(path) or "")
        return ""

    def _flagged_in(self, path):
        return {each.wording for each in self.conditions([path]) if each.outcome is Outcome.LAPSED}


class _SharingTree(CommitTree):
    """Most files are as they were the night before, and are not read again."""

    def __init__(self, root, commit, blobs):
        super().__init__(root, commit)
        self._blobs = blobs


class _Followed:
    def __init__(self, condition, night):
        self.spell = Spell(family=condition.family, is_claim=bool(condition.wording.claim))
        self.wordings = set()
        self._probes = condition.probes
        self._watched = night.watched(self._probes)

    def go_on(self, night, days):
        """Take in a night that came so many days after the last. False once no more is to learn."""
        spell = self.spell
        self.wordings = {each for each in self.wordings if night.has(each)}
        seen = observe_all(self._probes, night.repo)
        outcome = seen.outcome
        if spell.ending is Ending.LAPSED:
            spell.stale_days += days
            spell.mended = outcome is Outcome.HOLDS or not self.wordings
            return not spell.mended
        spell.days += days
        before, self._watched = self._watched, night.watched(self._probes)
        if outcome is Outcome.LAPSED:
            spell.commit, spell.detail = night.commit, seen.detail
            spell.signalled = before != self._watched
            spell.ending = self._how_it_failed(night)
            return spell.ending is Ending.LAPSED
        spell.idle_changes += before != self._watched
        if outcome is Outcome.INCONCLUSIVE or not self.wordings:
            spell.ending = Ending.LOST
        return spell.ending is None

    def _how_it_failed(self, night):
        """A helper that only moved is no lapse, so the rule is read again as a sweep would."""
        if not self.wordings:
            return Ending.MENDED_AT_ONCE
        flagged = any(each in night.flagged_in(each.path) for each in sorted(self.wordings))
        return Ending.LAPSED if flagged else Ending.UNFLAGGED
