"""The objects that `--json` prints. Their fields are a public contract: only ever add to them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from retest.model.decision import Decision
from retest.model.evidence import Evidence
from retest.model.status import State
from retest.operations.project import Project

if TYPE_CHECKING:  # a sweep brings numpy, which `status` must not wait for
    from retest.operations.sweep import Result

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
        "source": msgspec.to_builtins(directive.source),
        "guess": directive.guess,
        "check": directive.check.written() if directive.check else None,
        "recipe": directive.recipe,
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


def decision_object(decision: Decision) -> Json:
    hidden = ("cuts", "was")  # these are the store's business
    fields: Json = msgspec.to_builtins(msgspec.structs.asdict(decision))
    return {name: value for name, value in fields.items() if name not in hidden}


def status_object(project: Project, states: Iterable[State]) -> Json:
    return {"directives": list(map(directive_object, states)), **input_object(project)}


def results_object(project: Project, results: Sequence["Result"], states: Iterable[State]) -> Json:
    """What a run saw, and the rules as they stand after it."""
    return {
        "evidence": [evidence_object(each) for each in results if isinstance(each, Evidence)],
        "not_applicable": [each.directive for each in results if not isinstance(each, Evidence)],
        **status_object(project, states),
    }


def input_object(project: Project) -> Json:
    """What was not read, and why."""
    return {
        "problems": msgspec.to_builtins(project.problems),
        "skipped": msgspec.to_builtins(list(project.instructions.skipped)),
        "notes": project.notes,
    }
