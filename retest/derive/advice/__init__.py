"""What is worth changing in instruction files, though nothing in them is false."""

from retest.derive.advice.cost import token_costs
from retest.derive.advice.duplicates import duplicates
from retest.derive.advice.host_files import Layout
from retest.derive.advice.index import index_advice
from retest.derive.advice.unloaded import unloaded
from retest.instructions.loading import Instructions
from retest.model.config import AuditSettings
from retest.model.finding import Finding
from retest.repo.files import WorkTree


def advise(instructions: Instructions, tree: WorkTree, settings: AuditSettings) -> list[Finding]:
    layout = Layout(instructions, tree)
    findings = {
        *unloaded(layout),
        *index_advice(layout, settings.index_line),
        *duplicates(layout),
        *token_costs(layout),
    }
    return sorted(findings, key=lambda each: (each.path, each.line, each.kind, each.detail))
