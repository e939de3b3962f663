"""What can still be had from a visit that hung or died."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from retest.checks.runner import usual_method
from retest.model.evidence import Observation, Outcome
from retest.operations.fleet.clones import folder_of
from retest.operations.fleet.visit import (
    NO_TESTS,
    Visit,
    VisitReply,
    hand_in,
    name_this_machine,
    noting_failure,
    pay_visit,
)
from retest.operations.job import Listener, Location
from retest.operations.project.recording import Recorder
from retest.system.git import head


class Halt(Struct, frozen=True, kw_only=True):
    cause: str
    rule: str | None  # the id of the one that was being tested, if any was
    visit_began: datetime


def salvage(halt: Halt, visit: Visit, listener: Listener) -> VisitReply:
    """Its records and, if one test was to blame, all that a sweep tells without testing."""
    reply = VisitReply()
    with noting_failure(reply):
        if (folder := folder_of(visit.member)).is_dir():
            location = Location.around(folder)
            if halt.rule:
                name_this_machine(visit)
                _record_as_inconclusive(location, halt.rule, halt.cause)
                at_rest = replace(visit, commit=head(folder))
                return _without_tests(at_rest, halt.visit_began, listener)
            hand_in(location.own_root, visit.holdings, reply)
    return reply


def _record_as_inconclusive(location: Location, id: str, cause: str) -> None:
    """With no record it would stay first in the queue, and no rule behind it would be reached."""
    with location.read() as project:
        rule, seen = project.find(id), Observation(Outcome.INCONCLUSIVE, cause)
        Recorder(project).record(rule, usual_method(rule), seen, picked="in a sweep of the fleet")


def _without_tests(visit: Visit, began: datetime, listener: Listener) -> VisitReply:
    reply = pay_visit(replace(visit, purpose=replace(visit.purpose, share=NO_TESTS)), listener)
    if swept := reply.swept:
        tested = [s.directive.id for s in swept.states if s.latest and s.latest.time >= began]
        reply.swept = replace(swept, tested=tested)
    return reply
