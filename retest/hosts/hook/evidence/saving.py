"""Getting guarded rules ready, for `ready` to run."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from retest.derive.derived_check import may_get_a_check
from retest.hosts.hook.evidence import saved_probes
from retest.hosts.hook.evidence.saved_probes import Ready, Trial
from retest.hosts.hook.evidence.wording import at_a_guard
from retest.instructions.personal import is_personal
from retest.model.directive import Directive
from retest.model.evidence import Outcome
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.project.claims import claims_by_rule
from retest.operations.reverify import Look, why_costly
from retest.system.cache import content_digest


def readied(project: Project, look: Look, states: Sequence[State]) -> dict[str, Ready]:
    """Of rules that the look took in, and whose results are stored."""
    claims = claims_by_rule(project, [state.directive for state in states])
    stating = [state.directive for state in states if claims.get(state.directive.id)]
    of_claims = _claim_trials(project, stating) if stating else {}
    found = {}
    for state in states:
        id = state.directive.id
        trials = [*_check_trials(state.directive, look), *of_claims.get(id, ())]
        sentence = at_a_guard(state, look.seen.get(id), look.left.get(id))
        found[id] = Ready(basis_of(state), saved_probes.packed(trials), sentence, look.left.get(id))
    return found


def basis_of(state: State) -> str:
    known = (state.status, state.lapses, state.latest, state.decisions)
    return content_digest((state.directive, known))


def _check_trials(directive: Directive, look: Look) -> list[Trial]:
    check, seen = directive.check, look.seen.get(directive.id)
    if not directive.testable or why_costly(directive):
        return []
    if directive.id in look.left:
        return [Trial((*check.only_if, *check.holds_while), Outcome.INCONCLUSIVE)]
    if seen is None:
        return [Trial(check.only_if, Outcome.LAPSED)]
    applies = [Trial(check.only_if, Outcome.HOLDS)] if check.only_if else []
    return [*applies, Trial(check.holds_while, seen.outcome)]


def _claim_trials(project: Project, rules: Sequence[Directive]) -> dict[str, list[Trial]]:
    """Findings do not keep their probes, so these rules' own lines are read again."""
    from retest.derive.machine import machine_claims  # both are slow to import
    from retest.derive.reading import Reading

    owners = defaultdict(list)
    for rule in rules:
        for line in range(span.line, span.end_line + 1) if (span := rule.source) else ():
            owners[span and span.path, line].append(rule.id)
    documents = [
        replace(each, blocks=blocks)
        for each in project.rulebook.documents.values()
        if (blocks := tuple(block for block in each.blocks if (each.path, block.line) in owners))
    ]
    ids = {rule.id for rule in rules}
    underived = [d for d in project.rulebook.directives if d.id in ids and may_get_a_check(d)]
    views, trials = saved_probes.views_of(project.root), defaultdict(list)
    claims = {
        False: Reading(documents, underived, views[False]).claims(),
        True: [*machine_claims([*filter(is_personal, documents)], views[True])],
    }
    for of_machine, view in views.items():
        for claim in (each for each in claims[of_machine] if each.probes):
            trial = Trial(claim.probes, saved_probes.outcome_of(claim.probes, view), of_machine)
            for id in owners[claim.mention.passage.path, claim.mention.line]:
                trials[id].append(trial)
    return trials
