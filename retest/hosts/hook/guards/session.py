"""What the guards keep in mind between the events of one session."""

from retest.hosts.hook.cache.shared import SharedEntry
from retest.hosts.hook.events import Call, Reply, joined

SENT_BACK = "retest: this turn"  # how each refusal of a turn's end begins
_MOST_UNTOLD = 10
_LONGEST_SAID = 2**20  # characters


class Session(SharedEntry):
    SUBJECT = "guarded sessions"

    turn: str  # the host's id for it, if it gives one
    root: str  # the project in which the turn began
    owed: dict[str, dict[str, str]]  # by project and guard: the agent whose edit wants a `then`
    said: str  # in this turn, if the host sends it piece by piece
    refused: dict[str, list[str]]  # by agent: the rules for which this turn's end was refused
    refused_at: list[object]  # the stop that was refused, until a later one is let through
    may_be_new: bool  # whether a new turn may have begun since the last stop
    untold: list[str]  # for the agent, from events at which its host takes no context
    warned: list[str]  # the troubles that it was told of

    def __init__(self, call: Call) -> None:
        super().__init__(call.session)
        self._call = call

    def blank(self) -> dict[str, object]:
        plain: dict[str, object] = {"turn": "", "root": "", "said": "", "may_be_new": False}
        return plain | {"owed": {}, "refused": {}, "refused_at": [], "untold": [], "warned": []}

    @property
    def is_mid_turn(self) -> bool:
        """A message that is typed while the agent works comes as a prompt, under the same id."""
        return bool(self.turn) and self.turn == self._call.turn

    def begin_turn(self, root: str) -> None:
        """Some hosts send a refusal back as a prompt, so one that follows it may be no new turn."""
        if self._call.prompt.lstrip().startswith(SENT_BACK):
            self.may_be_new = False
            return
        self.turn, self.root, self.owed, self.may_be_new = self._call.turn, root, {}, True
        if not self.refused_at:
            self.refused, self.said = {}, ""

    def end_turn(self) -> None:
        """The next prompt then begins one, whatever its id."""
        self.turn = ""

    def hear(self, text: str) -> None:
        if not self.said.endswith(text):  # as when two copies of the hook are installed
            self.said = joined(self.said, text)[-_LONGEST_SAID:]

    def first_refusals(self, ids: list[str]) -> list[str]:
        """Those of these rules for which the end of this turn has not yet been refused."""
        call = self._call
        if not call.agent:
            self._note_stop()
        before = self.refused.setdefault(call.agent, [])
        first = [id for id in ids if id not in before]
        before += first
        if not call.agent and first:
            self.refused_at = self._this_stop()
        if not (call.agent or self.refused_at):
            self.said = ""
        return first

    def tell(self, reply: Reply, text: str) -> None:
        """Now, or at the next event at which the host takes context."""
        if self._call.takes_context:
            reply.context = joined(reply.context, text)
        elif text:
            with self:
                self.untold = list(dict.fromkeys([*self.untold, text]))[-_MOST_UNTOLD:]

    def catch_up(self, reply: Reply) -> None:
        if self.untold and self._call.takes_context and not self._call.agent:
            with self:
                reply.context, self.untold = joined(*self.untold, reply.context), []

    def _note_stop(self) -> None:
        call = self._call
        if self.may_be_new and not call.was_sent_back:
            self.refused, self.refused_at = {}, []
        if self.refused_at != self._this_stop():
            self.refused_at = []
        self.may_be_new = call.was_sent_back

    def _this_stop(self) -> list[object]:
        """The same for two copies of the hook that are sent one event."""
        return [self._call.turn, self._call.times_sent_back]
