"""Working out what `saved_probes` keeps of each guarded rule."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from retest.derive.derived_check import may_get_a_check
from retest.hosts.hook.evidence.saved_probes import (
    Expectation,
    SavedRule,
    outcome_of,
    packed,
    views_of,
)
from retest.hosts.hook.evidence.wording import at_a_guard
from retest.instructions.personal import is_personal
from retest.model.directive import Directive
from retest.model.evidence import Outcome
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.project.claims import claims_by_rule
from retest.operations.reverify import Recheck, why_costly
from retest.system.cache import content_digest


def to_save(project: Project, recheck: Recheck, states: Sequence[State]) -> dict[str, SavedRule]:
    """Of rules that the recheck took in, and whose results are stored."""
    claims = claims_by_rule(project, [state.directive for state in states])
    stating = [state.directive for state in states if claims.get(state.directive.id)]
    of_claims = _of_claims(project, stating) if stating else {}
    found = {}
    for state in states:
        id = state.directive.id
        expectations = [*_of_check(state.directive, recheck), *of_claims.get(id, ())]
        why_left = recheck.left.get(id)
        sentence = at_a_guard(state, recheck.seen.get(id), why_left)
        found[id] = SavedRule(basis_of(state), packed(expectations), sentence, why_left)
    return found


def basis_of(state: State) -> str:
    known = (state.status, state.lapses, state.latest, state.decisions)
    return content_digest((state.directive, known))


def _of_check(directive: Directive, recheck: Recheck) -> list[Expectation]:
    check, seen = directive.check, recheck.seen.get(directive.id)
    if not directive.testable or why_costly(directive):
        return []
    if directive.id in recheck.left:
        return [Expectation((*check.only_if, *check.holds_while), Outcome.INCONCLUSIVE)]
    if seen is None:
        return [Expectation(check.only_if, Outcome.LAPSED)]
    applies = [Expectation(check.only_if, Outcome.HOLDS)] if check.only_if else []
    return [*applies, Expectation(check.holds_while, seen.outcome)]


def _of_claims(project: Project, rules: Sequence[Directive]) -> dict[str, list[Expectation]]:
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
    views, expectations = views_of(project.root), defaultdict(list)
    claims = {
        False: Reading(documents, underived, views[False]).claims(),
        True: [*machine_claims([*filter(is_personal, documents)], views[True])],
    }
    for of_machine, view in views.items():
        for claim in (each for each in claims[of_machine] if each.probes):
            expectation = Expectation(claim.probes, outcome_of(claim.probes, view), of_machine)
            for id in owners[claim.mention.passage.path, claim.mention.line]:
                expectations[id].append(expectation)
    return expectations
