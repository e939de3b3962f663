"""`[[audit.silence]]`: findings that a person has answered, with a reason."""

from collections.abc import Sequence

from msgspec.structs import replace

from retest.model.config import Silence
from retest.model.finding import Finding, Result


def silenced(findings: Sequence[Finding], silences: Sequence[Silence]) -> list[Finding]:
    """The same findings, with the reason on each that a silence answers."""
    reasons = {(silence.claim, silence.path): silence.reason for silence in silences}
    return [
        replace(finding, silenced=next(filter(None, map(reasons.get, _keys(finding))), None))
        for finding in findings
    ]


def idle(findings: Sequence[Finding], silences: Sequence[Silence]) -> list[Silence]:
    """The silences that answer nothing."""
    answerable = {key for finding in findings for key in _keys(finding)}
    return [silence for silence in silences if (silence.claim, silence.path) not in answerable]


def _keys(finding: Finding) -> list[tuple[str, str | None]]:
    if finding.result is Result.TRUE:
        return []
    return [(finding.claim, finding.path), (finding.claim, None)]
