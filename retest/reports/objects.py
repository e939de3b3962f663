"""The objects that `--json` prints. Their fields are a public contract: only ever add to them."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from retest.model.decision import Decision
from retest.model.evidence import Evidence, NotApplicable, Tested, Unasked
from retest.model.finding import Finding
from retest.model.output import masked, printable
from retest.model.status import State
from retest.operations.fleet.results import ProjectResult
from retest.operations.job import Unread
from retest.operations.losses import Losses
from retest.reports.wording import live_guards

Json = dict[str, Any]


def directive_object(state: State) -> Json:
    directive = state.directive
    return {
        "id": directive.id,
        "rule": directive.rule,
        "reason": directive.reason,
        "kind": directive.kind.value,
        "status": state.status.value,
        "standing": state.standing.value,
        "last_tested": msgspec.to_builtins(state.last_tested),
        "source": msgspec.to_builtins(directive.place),
        "guess": directive.guess,
        "check": directive.check.written() if directive.check else None,
        "guards": [guard.written() for guard in live_guards(state)],
        "recipe": directive.recipe,
        "by_agent": list(directive.by_agent),
        "seen_to_fail": state.seen_to_fail,
        "detail": state.detail,
        "machines_disagree": bool(state.disputed),
        "lapses": [
            {
                "since": msgspec.to_builtins(lapse.since),
                "method": lapse.evidence.method.value,
                "machine": lapse.evidence.machine,
                "detail": lapse.evidence.detail,
                "answered": lapse.answered,
            }
            for lapse in state.lapses
        ],
    }


def evidence_object(evidence: Evidence) -> Json:
    fields: Json = msgspec.to_builtins(evidence)
    return fields


def finding_object(finding: Finding) -> Json:
    return {
        "path": printable(finding.path),
        "line": finding.line,
        "claim": masked(finding.claim),
        "kind": finding.kind,
        "result": finding.result.value,
        "detail": masked(finding.detail),
    }


def decision_object(decision: Decision) -> Json:
    hidden = ("cuts", "was", "amendment", "file", "noticed")  # these are the store's business
    fields: Json = msgspec.to_builtins(msgspec.structs.asdict(decision))
    shown = {name: value for name, value in fields.items() if name not in hidden}
    return shown | {"text": decision.amendment.text if decision.amendment else None}


def status_object(unread: Unread, states: Iterable[State]) -> Json:
    return _listed(states) | input_object(unread)


def project_object(project: ProjectResult) -> Json:
    """One repository of a fleet."""
    return {
        "name": printable(project.name),
        "exit_code": project.exit_code,
        "error": project.error,
        "worker": project.worker,
        "folder": project.folder,
        **_listed(project.states),
        "false_claims": list(map(finding_object, project.false_claims)),
        "left_for_later": project.left_for_later,
        **losses_object(project.losses),
        **input_object(project.unread),
    }


def _listed(states: Iterable[State]) -> Json:
    listed: Json = {"directives": [], "claims": []}
    for state in states:
        listed[f"{state.directive.section}s"].append(directive_object(state))
    return listed


def results_object(unread: Unread, results: Sequence[Tested], states: Iterable[State]) -> Json:
    """What a run saw, and the rules as they stand after it."""
    return {
        "evidence": [evidence_object(each) for each in results if isinstance(each, Evidence)],
        "not_applicable": [each.directive for each in results if isinstance(each, NotApplicable)],
        "not_asked": [each.directive for each in results if isinstance(each, Unasked)],
        **status_object(unread, states),
    }


def losses_object(losses: Losses) -> Json:
    fields: Json = msgspec.to_builtins(losses)
    return {f"lost_{name}": value for name, value in fields.items()}


def input_object(unread: Unread) -> Json:
    fields: Json = msgspec.to_builtins(unread)
    return fields
