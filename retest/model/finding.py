"""What an audit has to say about one line."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct


class Result(StrEnum):
    TRUE = "true"  # counted and never listed; it closes an earlier false finding
    FALSE = "false"
    UNKNOWN = "unknown"
    EXPIRED = "expired"
    ADVICE = "advice"


class Finding(Struct, frozen=True, kw_only=True):
    path: str
    line: int
    claim: str  # as written on the line
    kind: str
    result: Result
    detail: str  # what was looked for, and where
    portable: bool = True  # it read only the repository
    silenced: str | None = None  # the reason that a person gave
    unasked: bool = False  # it is unknown only because no command was to be run

    @property
    def fails(self) -> bool:
        return self.result in (Result.FALSE, Result.EXPIRED) and self.silenced is None


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """One for each claim on each line. Of two readings the first stands, unless a later fails."""
    distinct: dict[tuple[str, int, str], Finding] = {}
    for finding in findings:
        key = finding.path, finding.line, finding.claim
        if finding.fails or key not in distinct:
            distinct[key] = finding
    return sorted(distinct.values(), key=lambda finding: (finding.path, finding.line))


def claim_key(claim: str) -> str:
    """What a stored claim is known by. It may have taken in the emphasis around it."""
    return claim.strip("*")
