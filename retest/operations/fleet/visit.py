"""What a worker does for one repository. No trust comes with it: only the worker's own counts."""

import os
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from retest.model.errors import StorageError
from retest.model.explaining import explained, own_fault
from retest.model.finding import Finding
from retest.model.known_check import KnownCheck
from retest.model.status import State
from retest.operations.fleet.clones import checked_out, folder_of
from retest.operations.fleet.members import Member
from retest.operations.fleet.sharing import Outlook, outlook_of
from retest.operations.job import Listener, Location, Unread
from retest.operations.losses import Losses
from retest.operations.project import Project
from retest.operations.sweep import Share, SweepOptions, sweep
from retest.operations.sweep.resuming import Resumption
from retest.store.ledger import Ledger
from retest.store.replicas import Holdings, records_after, starts_with, take_records
from retest.system.git import head

_OWN_MACHINE = os.environ.get("RETEST_MACHINE")


class Purpose(Struct, frozen=True, kw_only=True):
    share: Share | None = None  # without one, the project is swept as it would be alone
    wants_outlook: bool = False
    report: Callable[[Project], bytes] | None = None


class Visit(Struct, frozen=True, kw_only=True):
    member: Member
    purpose: Purpose
    holdings: Holdings  # the records that the client has
    records: bytes | None = None  # all of those, for a worker that said it was behind
    checks: list[KnownCheck] = []  # with the records, so that a new worker can miss a check too
    commit: str | None = None  # that an earlier visit of this run saw
    on_a_cluster: bool = False
    resumes: Resumption | None = None


class Swept(Struct, frozen=True, kw_only=True):
    exit_code: int
    unread: Unread
    losses: Losses
    states: list[State]
    false_claims: list[Finding]
    tested: list[str]  # ids
    commit: str | None
    outlook: Outlook | None
    report: bytes | None


class VisitFailure(Struct, frozen=True):
    cause: str
    exit_code: int = StorageError.exit_code
    traceback: str | None = None  # of a fault in retest itself


class VisitReply(Struct, kw_only=True):
    """With neither `swept` nor `failure`, nothing was done."""

    swept: Swept | None = None
    failure: VisitFailure | None = None
    is_behind: bool = False  # it lacks some of the client's records, and asks for them
    records: bytes = b""  # an export, with all that the client lacks
    checks: list[KnownCheck] | None = None
    folder: str | None = None
    host: str | None = None
    worker: str | None = None  # its address


def pay_visit(visit: Visit, listener: Listener) -> VisitReply:
    """Whatever goes wrong is told in the reply, with the records that were made until then."""
    # Were each worker a machine of its own, no other could close a lapse that it had seen.
    may_move = visit.on_a_cluster or visit.member.needs_a_clone
    os.environ["RETEST_MACHINE"] = _OWN_MACHINE or ("fleet" if may_move else "")
    reply = VisitReply()
    with _noting_failure(reply), checked_out(visit.member, visit.commit) as folder:
        listener.step()
        location = Location.around(folder)
        reply.folder = str(location.own_root)
        if not _catch_up(location.own_root, visit):
            reply.is_behind = True
            return reply
        with _noting_failure(reply):
            reply.swept = _swept(location, visit, listener)
        _hand_in(location.own_root, visit.holdings, reply)
    return reply


def salvage(visit: Visit, _: Listener) -> VisitReply:
    """The records of a visit that had to be stopped."""
    reply = VisitReply()
    with _noting_failure(reply):
        if (folder := folder_of(visit.member)).is_dir():
            _hand_in(Location.around(folder).own_root, visit.holdings, reply)
    return reply


def _catch_up(root: Path, visit: Visit) -> bool:
    """Whether the ledger here now has all that the client's has."""
    with closing(Ledger(root)) as ledger:
        if visit.records is None:
            return starts_with(ledger, visit.holdings)
        take_records(ledger, visit.records, "the fleet's state")
        if visit.checks:
            ledger.know_checks(visit.checks)
        return True


def _hand_in(root: Path, holdings: Holdings, reply: VisitReply) -> None:
    reply.folder = str(root)
    with closing(Ledger(root)) as ledger:
        if starts_with(ledger, holdings):
            reply.records = records_after(ledger, holdings.count)
        else:
            reply.records = records_after(ledger)
        reply.checks = ledger.known_checks() if reply.swept else None


def _swept(location: Location, visit: Visit, listener: Listener) -> Swept:
    purpose, started = visit.purpose, time.monotonic()
    outlook = report = None

    def look_back(project: Project, _: object) -> str:
        nonlocal outlook, report
        listener.step()
        if purpose.wants_outlook:
            outlook = outlook_of(project, reading_seconds=time.monotonic() - started)
        if purpose.report:
            report = purpose.report(project)
        return ""

    # One test at a time, since the worker's other cores have other repositories.
    options = SweepOptions(jobs=1, share=purpose.share, resumes=visit.resumes)
    done = sweep(location, options, listener, look_back)
    return Swept(
        exit_code=done.exit_code,
        unread=done.unread,
        losses=done.losses,
        states=done.states,
        false_claims=done.false_claims.loose,
        tested=done.tested,
        commit=head(location.root),
        outlook=outlook,
        report=report,
    )


@contextmanager
def _noting_failure(reply: VisitReply) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reply.failure = reply.failure or failure_from(error)


def failure_from(error: Exception) -> VisitFailure:
    if told := explained(error):
        return VisitFailure(str(told), told.exit_code)
    return VisitFailure(own_fault(error), traceback="".join(traceback.format_exception(error)))
