"""What a run of `author` came to. It is read from the project, and not taken from the agent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum

from msgspec import Struct

from retest.model.directive import Directive, Kind, Span
from retest.model.evidence import Outcome
from retest.model.status import State
from retest.operations.author.agent import Ending
from retest.operations.author.worklist import needing_review, open_lines, spans_of
from retest.operations.decide import guard_proposals
from retest.operations.decide.proposals import pending
from retest.operations.job import JobResult, Location, Unread
from retest.operations.project.lines import Lines
from retest.operations.project.orphans import orphans
from retest.store.authored import NEEDLESS, UNTESTABLE, LineRemark


class Stop(StrEnum):
    MAX = "max"
    BUDGET = "budget"
    MAX_COST = "max-cost"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class Spent(Struct, frozen=True):
    seconds: float = 0
    dollars: float | None = None  # None where the agent does not say
    tokens: int | None = None

    def plus(self, ending: Ending, seconds: float) -> "Spent":
        dollars = self.dollars if ending.dollars is None else (self.dollars or 0) + ending.dollars
        tokens = self.tokens if ending.tokens is None else (self.tokens or 0) + ending.tokens
        return Spent(round(seconds, 1), dollars, tokens)


class Needless(Struct, frozen=True):
    source: Span
    text: str
    why: LineRemark


class AuthorResult(JobResult, frozen=True, kw_only=True):
    checks: list[State]  # written or revised in this run
    false_before: list[State]  # they needed review already, and still do
    orphans: list[State]
    raised: list[State]  # to irreversible, in this run
    unchecked: dict[LineRemark, int]  # lines, by why they have no check; from earlier runs too
    needless: list[Needless]
    proposed: dict[str, str]  # by id, why there is new wording that waits for a person
    proposed_guards: list[str]  # the ids of the rules for which one waits for a person
    left: int
    spent: Spent
    stop: Stop | None
    failure: str | None


def outcome_of(state: State) -> Outcome:
    """Of a check's latest run by each method, the most telling."""
    outcomes = {result.outcome for result in state.results}
    if Outcome.LAPSED in outcomes:
        return Outcome.LAPSED
    return state.latest.outcome if state.latest else Outcome.INCONCLUSIVE


def is_written(directive: Directive) -> bool:
    """Someone gave its check or its kind, which an entry that has only a guard does not."""
    return bool(directive.declared_in) and directive.guess is None


def summarised(
    location: Location,
    places: Sequence[str],
    before: Mapping[str, str],
    spent: Spent,
    stop: Stop | None,
    failure: str | None = None,
) -> AuthorResult:
    """`before` has the fingerprint of each one that was written already."""
    with location.load() as project:
        lines, within = Lines(project), spans_of(project, places)
        new = [
            state
            for state in project.states()
            if is_written(state.directive)
            if before.get(state.directive.id) != state.directive.fingerprint
        ]
        checks = [state for state in new if state.directive.check]
        remarks = [
            (line, remark)
            for line in lines.all
            if any(map(line.span.overlaps, within))
            for remark in sorted(lines.remarks_on(line))
        ]
        causes = {
            line.digest: why
            for line, why in remarks
            if why in UNTESTABLE
            if not any(each.check and not each.recipe for each in lines.directives_at(line.span))
        }
        false_before = [state for state in needing_review(project, within) if state not in checks]
        is_false = false_before or any(outcome_of(state) is Outcome.LAPSED for state in checks)
        return AuthorResult(
            checks=checks,
            false_before=false_before,
            orphans=orphans(project, {span.path for span in within}),
            raised=[state for state in new if state.directive.kind is Kind.IRREVERSIBLE],
            unchecked=dict(Counter(causes.values())),
            needless=[Needless(e.span, e.block.text, why) for e, why in remarks if why in NEEDLESS],
            proposed={id: proposal.why for id, proposal in pending(project).items()},
            proposed_guards=list(guard_proposals.pending(project)),
            left=len(open_lines(lines, within, named=bool(places))),
            spent=spent,
            stop=stop,
            failure=failure,
            unread=Unread.of(project),
            exit_code=2 if failure or project.problems else 1 if is_false else 0,
        )
