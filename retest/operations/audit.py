"""Everything that an audit has to say of a project."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress

from retest.derive.advice import advise
from retest.derive.silence import idle, silenced
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import CannotTell
from retest.model.finding import Finding, Result
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.operations.since import Since, compare
from retest.operations.since.base import Base
from retest.system.timing import timed

_CONFIG_FILES = (LOCAL_FILE, SHARED_FILE)

log = logging.getLogger(__name__)


class AuditResult(JobResult, frozen=True, kw_only=True):
    findings: list[Finding]
    files: int
    since: Since | None = None

    @property
    def listed(self) -> list[Finding]:
        return self.since.findings if self.since else self.findings


def audit(location: Location, listener: Listener = NOBODY, since: str | None = None) -> AuditResult:
    """With `since`, a ref, only the claims that have become false since then can fail it."""
    with location.read(listener) as project, timed(log, "auditing"):
        change = None if since is None else compare(Base(project, since))
        findings = audit_project(project)
        fails = any(each.fails for each in (change.findings if change else findings))
        faulty = project.config.problems or project.rulebook.problems
        return AuditResult(
            findings=findings,
            files=len(project.rulebook.documents),
            since=change,
            unread=Unread.of(project),
            exit_code=2 if faulty else 1 if fails else 0,
        )


def audit_project(project: Project) -> list[Finding]:
    """Claims, true and silenced ones included, and then advice."""
    settings = project.config.audit
    findings = [
        *project.findings,
        *silenced(advise(project.instructions, project.tree, settings), settings.silence),
    ]
    return [*findings, *_idle_silences(project, findings)]


def _idle_silences(project: Project, findings: Sequence[Finding]) -> Iterator[Finding]:
    for silence in idle(findings, project.config.audit.silence):
        path, line = _where_written(project, silence.claim)
        yield Finding(
            path=path,
            line=line,
            claim=silence.claim,
            kind="silence",
            result=Result.ADVICE,
            detail="this silence matches no finding; correct it or remove it",
        )


def _where_written(project: Project, claim: str) -> tuple[str, int]:
    for path in _CONFIG_FILES:
        with suppress(CannotTell):
            for number, line in enumerate((project.tree.read(path) or "").split("\n"), 1):
                if "claim" in line and claim in line:
                    return path, number
    return _CONFIG_FILES[-1], 1
