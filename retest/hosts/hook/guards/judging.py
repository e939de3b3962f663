"""Deciding the guards that got through the sieve, and acting on those that fire."""

import time
from collections.abc import Callable
from typing import NamedTuple

from retest.hosts.guards.acts import Act
from retest.hosts.guards.matcher import fires_before, fires_on_text, is_owed_after
from retest.hosts.hook.events import Call, Reply, joined
from retest.hosts.hook.guards import refusals
from retest.hosts.hook.guards.cached import Suspects
from retest.hosts.hook.guards.hit_log import log
from retest.hosts.hook.guards.live_guard import LiveGuard, unpacked
from retest.hosts.hook.guards.session import Session
from retest.model.errors import CannotTell
from retest.model.guard import Response
from retest.store.hits import Done
from retest.system.patterns import search_time

# Each pattern gets half of what is left, so that no slow one leaves the others without time.
_SEARCH_SECONDS = 4
_LEAST_SECONDS = 0.05


class _Suspect(NamedTuple):
    root: str
    key: str
    live: LiveGuard

    @property
    def rule(self) -> str:
        """Its rule's id, in a form that is unique among projects."""
        return f"{self.live.id} {self.root}"

    @property
    def refuses(self) -> bool:
        return self.live.guard.action is Response.REFUSE


class Judge:
    def __init__(self, call: Call, reply: Reply, session: Session) -> None:
        self._call, self._reply, self._session = call, reply, session
        self._out_of_time = time.monotonic() + _SEARCH_SECONDS
        self._done: dict[str, dict[str, Done]] = {}  # by project and rule

    def before_tool(self, act: Act, suspects: Suspects) -> None:
        guards = _opened(suspects)
        fired = self._where(guards, lambda each: fires_before(each.live.guard, act, each.root))
        refusing = [each for each in fired if each.refuses]
        if not refusing:
            self._follow_debts(act, [each for each in guards if each.live.guard.then])
        self._respond(refusing, [each for each in fired if not each.refuses])

    def at_stop(self, text: str, suspects: Suspects) -> None:
        def fires(each: _Suspect) -> bool:
            return bool(each.live.guard.then) or fires_on_text(each.live.guard, text)

        call, fired = self._call, self._where(_opened(suspects), fires)
        with self._session as session:
            first = session.first_refusals([each.rule for each in fired])
            if not call.agent:
                session.owed = {}
        # If our count can't be kept, the host's word is all that stands against a loop.
        is_countless = call.was_sent_back and (session.is_new or not session.is_saved)
        new = [each for each in fired if each.rule in first and not is_countless]
        if call.is_self_test:
            new = fired
        self._note([each for each in fired if each not in new], Done.LET_GO)
        self._respond([each for each in new if each.refuses], [e for e in new if not e.refuses])

    def _follow_debts(self, act: Act, guards: list[_Suspect]) -> None:
        def made(each: _Suspect) -> bool:
            return is_owed_after(each.live.guard, act, each.root, was_owed=False)

        def settled(each: _Suspect) -> bool:
            return not is_owed_after(each.live.guard, act, each.root, was_owed=True)

        new, paid = self._where(guards, made), self._where(guards, settled)
        if new or paid:
            with self._session as session:
                for each in new:
                    session.owed.setdefault(each.root, {})[each.key] = self._call.agent
                for each in paid:
                    session.owed.get(each.root, {}).pop(each.key, None)

    def _where(self, guards: list[_Suspect], test: Callable[[_Suspect], bool]) -> list[_Suspect]:
        """One guard's fault is no reason to pass over another."""
        found = []
        for each in guards:
            seconds = max((self._out_of_time - time.monotonic()) / 2, _LEAST_SECONDS)
            try:
                with search_time(seconds):
                    found += [each] if test(each) else []
            except Exception as error:
                # Any other error's words could quote the call.
                is_slow = isinstance(error, CannotTell)
                cause = "its pattern ran out of time" if is_slow else type(error).__name__
                self._reply.faults.append(f"the guard of {each.live.id} could not tell: {cause}")
                self._note([each], Done.FAULT)
        return found

    def _respond(self, refusing: list[_Suspect], reminding: list[_Suspect]) -> None:
        """The refusal is ready, and logged, before the slower search for evidence begins."""
        call, reply, fired = self._call, self._reply, [*refusing, *reminding]
        reply.fired += dict.fromkeys(each.live.id for each in fired)
        reply.refusal = refusals.refusal([each.live for each in refusing], {})
        self._note(reminding, Done.REMINDED)
        self._note(refusing, Done.REFUSED)
        for root, done in self._done.items():
            reply.faults += log(call, root, done)
        evidence = {} if call.is_self_test else self._evidence(fired)
        reply.refusal = refusals.refusal([each.live for each in refusing], evidence)
        reminder = refusals.reminder([each.live for each in reminding], evidence)
        if refusing and not call.takes_context:
            reply.refusal = joined(reply.refusal, reminder)
            return
        self._session.tell(reply, reminder)
        if not call.act:  # the agent will not hear of it until its next turn
            reply.notice = joined(reply.notice, reminder)

    def _evidence(self, fired: list[_Suspect]) -> dict[str, str]:
        evidence: dict[str, str] = {}
        for root in dict.fromkeys(each.root for each in fired):
            from retest.hosts.hook.evidence.at_use import at_guard

            ids = list(dict.fromkeys(each.live.id for each in fired if each.root == root))
            try:
                evidence |= at_guard(root, ids)
            except Exception as error:
                self._reply.faults.append(str(error) or type(error).__name__)
        return evidence

    def _note(self, guards: list[_Suspect], done: Done) -> None:
        for each in guards:
            self._done.setdefault(each.root, {})[each.live.id] = done


def _opened(suspects: Suspects) -> list[_Suspect]:
    """Those with patterns last, since only they can be slow."""
    found = []
    for kept, keys in suspects:
        guards = unpacked(kept.guards)
        found += [_Suspect(kept.root, key, guards[key]) for key in keys]
    return sorted(found, key=lambda each: bool(each.live.guard.matches or each.live.guard.says))
