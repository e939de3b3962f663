"""What a replay finds. These are the fields of `retest replay --json`."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from retest.operations.job import JobResult


class HitOutcome(StrEnum):
    REFUSED = "refused"  # by a hook
    BROKEN = "broken"  # the call ran, or the turn ended
    NOT_RUN = "not-run"  # the host or a person stopped it
    UNKNOWN = "unknown"  # the transcript has no result


class Excuse(StrEnum):
    """Why a hit that was not logged is no miss."""

    INVALID = "invalid-call"
    UNSURE = "cannot-tell"
    BEFORE_GUARD = "before-guard"
    BEFORE_LOG = "before-log"
    ELSEWHERE = "other-project"
    TOLD = "already-told"


class ReplayedHit(Struct, kw_only=True):
    """A rule's guard fires on a call, or at the end of a turn."""

    directive: str
    session: str
    logged: bool
    outcome: HitOutcome
    host: str
    agent: str | None
    call: str | None
    at_turn_end: bool
    time: datetime
    transcript: str
    line: int
    hook_fault: bool = False  # the hook ran, and logged that it could not tell
    refusal_ignored: bool = False  # the hook logged a refusal, and the call ran
    set_aside: Excuse | None = None


class DraftViolation(Struct, frozen=True):
    """A command that broke a rule and succeeded. Its secrets are masked."""

    directive: str
    violate: str


class Tally(Struct):
    directive: str
    refused: int = 0
    broken: int = 0
    missed: int = 0
    quoted: int = 0
    moved_up: bool = False


class Counts(Struct):
    transcripts: int = 0
    calls: int = 0
    turns: int = 0
    quotations: int = 0
    unread_lines: int = 0
    cut_lines: int = 0
    unreplayed_scripts: int = 0
    unfinished_matches: int = 0  # a pattern ran out of time, or a command was too long to parse
    unread_log_lines: int = 0
    old_transcripts: int = 0
    foreign_transcripts: int = 0  # in a folder that was named, and of another project
    unknown_transcripts: int = 0  # in a host's folder, and of no project that can be told


class HostCost(Struct, frozen=True):
    host: str
    model_calls: int
    input_tokens: int  # as the host recorded them
    always_loaded_tokens: int  # an estimate, for one call, from the files as they are now
    estimated_tokens: int  # for all the calls


class Cost(Struct, frozen=True):
    model_calls: int
    estimated_tokens: int
    hosts: list[HostCost]
    repeated_lines: int
    repeated_by_hooks: int
    notes: int
    notes_never_named: list[str]


class Unreadable(Struct, frozen=True):
    path: str
    cause: str


class ReplayResult(JobResult, frozen=True, kw_only=True):
    hits: list[ReplayedHit]  # but for those that were set aside
    set_aside: list[ReplayedHit]
    directives: list[Tally]  # every rule that has a live guard
    drafts: list[DraftViolation]
    counts: Counts
    unreadable: list[Unreadable]
    cost: Cost
    warnings: list[str]

    @property
    def misses(self) -> list[ReplayedHit]:
        return [hit for hit in self.hits if not hit.logged]
