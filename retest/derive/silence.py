"""`[[audit.silence]]`: findings that a person has answered, with a reason."""

from collections.abc import Sequence

from msgspec.structs import replace

from retest.model.config import Silence
from retest.model.finding import Finding, Result, claim_key


def silenced(findings: Sequence[Finding], silences: Sequence[Silence]) -> list[Finding]:
    """The same findings, with the reason on each that a silence answers."""
    reasons = {(claim_key(silence.claim), silence.path): silence.reason for silence in silences}
    return [
        replace(finding, silenced=next(filter(None, map(reasons.get, _keys(finding))), None))
        for finding in findings
    ]


def idle(findings: Sequence[Finding], silences: Sequence[Silence]) -> list[Silence]:
    """The silences that answer nothing."""
    answerable = {key for finding in findings for key in _keys(finding)}
    return [
        silence
        for silence in silences
        if (claim_key(silence.claim), silence.path) not in answerable
    ]


def _keys(finding: Finding) -> list[tuple[str, str | None]]:
    if finding.result is Result.TRUE:
        return []
    return [(claim_key(finding.claim), path) for path in (finding.path, None)]
