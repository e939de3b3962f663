"""What is worth changing in instruction files, though nothing in them is false."""

from retest.derive.advice.conflicts import conflicts
from retest.derive.advice.cost import token_costs
from retest.derive.advice.diverged import diverged
from retest.derive.advice.duplicates import duplicates
from retest.derive.advice.host_files import HostFiles
from retest.derive.advice.index import index_advice
from retest.derive.advice.unloaded import unloaded
from retest.instructions.loading import Instructions
from retest.model.config import AuditSettings
from retest.model.finding import Finding
from retest.repo.files import WorkTree


def advise(instructions: Instructions, tree: WorkTree, settings: AuditSettings) -> list[Finding]:
    hosts = HostFiles(instructions, tree)
    opposed = list(conflicts(hosts))
    findings = {
        *unloaded(hosts),
        *index_advice(hosts, settings.index_line),
        *duplicates(hosts),
        *opposed,
        *diverged(hosts, told={(each.path, each.line) for each in opposed}),
        *token_costs(hosts),
    }
    return sorted(findings, key=lambda each: (each.path, each.line, each.kind, each.detail))
