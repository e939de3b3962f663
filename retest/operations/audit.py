"""Everything that an audit has to say of a project."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from retest.derive.advice import advise
from retest.derive.claims import check_claims
from retest.derive.claims.silence import idle, silenced
from retest.model.errors import CannotTell
from retest.model.finding import Finding, Result
from retest.operations.project import Project

_CONFIG_FILES = ("retest.local.toml", "retest.toml")


def audit_project(project: Project) -> list[Finding]:
    """Claims, true and silenced ones included, and then advice."""
    settings = project.config.audit
    documents = list(project.rulebook.documents.values())
    resolver = project.credential_resolver() if settings.resolve_credential else None
    findings = [
        *check_claims(documents, project.tree, settings, resolver),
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
