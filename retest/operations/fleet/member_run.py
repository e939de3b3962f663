"""All that the client knows of one repository, as its visits come back."""

import logging
from pathlib import Path

from msgspec.structs import replace

from retest.model.directive import digest
from retest.model.errors import RetestError
from retest.model.finding import Finding, claim_key
from retest.model.status import State
from retest.operations.fleet.members import Member
from retest.operations.fleet.results import ProjectResult, gravest
from retest.operations.fleet.visit import (
    Purpose,
    Swept,
    Visit,
    VisitFailure,
    VisitReply,
    failure_from,
)
from retest.operations.losses import Losses
from retest.store.fleet import MemberStore
from retest.store.replicas import holdings_of, records_after, take_records

_EMPTY = "no rules"

log = logging.getLogger(__name__)


class MemberRun:
    def __init__(self, member: Member, state: Path) -> None:
        self.member = member
        self._store = MemberStore(state / member.key)
        self._last_run = self._store.last_run()
        self.worker = self._last_run.worker
        self.swept: Swept | None = None
        self.failure: VisitFailure | None = None
        self.tested: set[str] = set()
        self._host: str | None = None
        self._folder: str | None = None

    @property
    def failed_last_time(self) -> bool:
        return self._last_run.failed

    def visit(self, purpose: Purpose, on_a_cluster: bool, with_records: bool) -> Visit:
        with self._store.ledger() as ledger:
            return Visit(
                member=self.member,
                purpose=purpose,
                holdings=holdings_of(ledger),
                records=records_after(ledger) if with_records else None,
                checks=ledger.known_checks() if with_records else [],
                commit=self.swept.commit if self.swept else None,
                on_a_cluster=on_a_cluster,
            )

    def take(self, reply: VisitReply) -> None:
        """Its records are saved first, whatever else came of the visit."""
        if reply.folder or reply.failure:
            self.worker, self._host, self._folder = reply.worker, reply.host, reply.folder
        if reply.failure:
            self.fail(reply.failure)
        try:
            with self._store.ledger() as ledger:
                take_records(ledger, reply.records, f"the records from {reply.host}")
                if reply.checks is not None and set(reply.checks) != set(ledger.known_checks()):
                    ledger.know_checks(reply.checks)
        except RetestError as error:
            self.fail(failure_from(error))
        if reply.swept:
            self.swept = reply.swept
            self.tested.update(reply.swept.tested)

    def fail(self, failure: VisitFailure) -> None:
        if failure.traceback:
            log.info("%s: %s", self.member.name, self.member.hide_secrets(failure.traceback))
        self.failure = self.failure or failure

    def result(self) -> ProjectResult:
        swept, failure = self.swept, self.failure
        problems = swept.unread.problems if swept else []
        causes = [*([failure.cause] if failure else []), *map(str, problems)]
        result = ProjectResult(
            name=self.member.name,
            exit_code=gravest(each.exit_code for each in (swept, failure) if each),
            error=self.member.hide_secrets("\n".join(causes)) or None,
            worker=self._host,
            folder=self._folder,
        )
        if not swept:
            return result
        last = self._last_run
        testable = {s.directive.id for s in swept.states if s.directive.testable and not s.retired}
        return replace(
            result,
            states=swept.states,
            false_claims=swept.false_claims,
            losses=swept.losses,
            unread=swept.unread,
            changed=[s for s in swept.states if _flags(s) != last.flagged.get(s.directive.id, [])],
            new_claims=[each for each in swept.false_claims if _key(each) not in last.told],
            new_losses=Losses([c for c in swept.losses.checks if c.was not in last.told], None),
            is_newly_empty=not swept.states and _EMPTY not in last.told,
            tested=len(self.tested),
            left_for_later=len(testable - self.tested),
            report=swept.report,
        )

    def mark_as_told(self) -> None:
        """What this run found will be no news to the next."""
        run = replace(self._last_run, worker=self.worker, failed=self.failure is not None)
        if swept := self.swept:
            flagged = {s.directive.id: flags for s in swept.states if (flags := _flags(s))}
            told = [*map(_key, swept.false_claims), *(lost.was for lost in swept.losses.checks)]
            run = replace(
                run, flagged=flagged, told=sorted(told if swept.states else [*told, _EMPTY])
            )
        self._store.remember(run)


def _flags(state: State) -> list[str]:
    """Why it asks for attention, if it does. A further lapse is a further reason."""
    if not state.status.wants_attention:
        return []
    lapses = (digest([each.since.isoformat(), each.evidence.claim]) for each in state.lapses)
    return [state.status.value, *sorted(lapses)]


def _key(finding: Finding) -> str:
    return digest([finding.path, claim_key(finding.claim)])
