"""The claims inside rules, as evidence: a false one is a lapse, whatever the rule's kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from retest.instructions.personal import has_known_base
from retest.model.directive import Directive, plain
from retest.model.evidence import Evidence, Method, Observation, Outcome
from retest.model.finding import Finding, Result
from retest.model.output import masked
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.project.recording import Recorder


def claims_by_rule(project: Project, directives: Sequence[Directive]) -> dict[str, list[Finding]]:
    """The claims on each rule's own lines."""
    if not any(directive.source for directive in directives):
        return {}
    on_line = defaultdict(list)
    for finding in project.findings:
        on_line[finding.path, finding.line].append(finding)
    quoting = defaultdict(list)
    for other in project.directives:
        if other.declared_in and not other.is_claim and (span := other.source):
            for line in range(span.line, span.end_line + 1):
                quoting[span.path, line].append(other.rule)
    return {
        directive.id: [
            finding
            for line in range(span.line, span.end_line + 1)
            for finding in on_line[span.path, line]
            if not _is_anothers(finding, directive, quoting[span.path, line])
        ]
        for directive in directives
        if (span := directive.source)
    }


def _is_anothers(finding: Finding, directive: Directive, rules_there: list[str]) -> bool:
    """Where entries share a paragraph, a claim belongs to the one that quotes it, if any does."""
    claim = plain(finding.claim)
    if claim in plain(directive.rule):
        return False
    return directive.is_claim or any(claim in plain(rule) for rule in rules_there)


def record_claims(
    project: Project, states: Sequence[State], recorder: Recorder
) -> Iterator[Evidence]:
    """Record each false claim, and the mending of each that was false. A true one is no news."""
    claims = claims_by_rule(project, [state.directive for state in states])
    for state in states:
        if state.directive.id not in claims:
            continue
        for claim, portable, seen in claim_news(project, state, claims[state.directive.id]):
            yield recorder.record(
                state.directive,
                Method.CLAIM,
                seen,
                picked="claims are checked every time",
                claim=claim,
                portable=portable,
            )


def claim_news(
    project: Project, state: State, findings: list[Finding]
) -> Iterator[tuple[str, bool, Observation]]:
    """Each claim of a rule's that is worth recording, whether it is portable, and what was seen."""
    for claim, portable, seen in _news(state, findings):
        if not _is_out_of_sight(project, state.directive, claim, findings):
            yield claim, portable, seen


def _is_out_of_sight(
    project: Project, directive: Directive, claim: str, findings: list[Finding]
) -> bool:
    """A note still makes this claim, but about a project that is not known from here."""
    span = directive.source
    if span is None or has_known_base(project.rulebook.documents[span.path]):
        return False
    return plain(claim) in plain(directive.text) and all(each.claim != claim for each in findings)


def _news(state: State, findings: list[Finding]) -> Iterator[tuple[str, bool, Observation]]:
    false = {finding.claim: finding for finding in findings if finding.fails}
    for claim, finding in false.items():
        yield claim, finding.portable, Observation(Outcome.LAPSED, masked(finding.detail))

    others = {finding.claim: finding for finding in findings}
    were_false = {(lapse.evidence.claim, lapse.evidence.portable) for lapse in state.lapses}
    for was, portable in sorted((was, portable) for was, portable in were_false if was):
        now = others.get(was)
        if now is None:
            yield was, portable, Observation(Outcome.HOLDS, f"the rule no longer claims `{was}`")
        elif not (was in false or now.unasked):
            outcome = Outcome.HOLDS if now.result is Result.TRUE else Outcome.INCONCLUSIVE
            yield was, portable, Observation(outcome, masked(now.detail))

    # This clone may never have seen it false, and the confirmation must not excuse it for ever.
    awaited = state.excused.union(state.directive.premises if _outlives_its_check(state) else ())
    for claim in sorted(awaited - false.keys() - {was for was, _ in were_false}):
        if (now := others.get(claim)) and now.result is Result.TRUE:
            yield claim, now.portable, Observation(Outcome.HOLDS, masked(now.detail))


def _outlives_its_check(state: State) -> bool:
    """A lapse of a derived check that is now a claim, which only that claim can close."""
    return not state.directive.check and any(not each.evidence.claim for each in state.lapses)
