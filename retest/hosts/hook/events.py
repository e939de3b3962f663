"""An event and the reply to it, in the same terms for every host."""

from retest.hosts.guards.acts import Act

SESSION_START, SUBAGENT_START, TURN_START = "SessionStart", "SubagentStart", "UserPromptSubmit"
BEFORE_TOOL, AFTER_TOOL = "PreToolUse", "PostToolUse"
AFTER_MESSAGE, STOP, SUBAGENT_STOP = "AfterMessage", "Stop", "SubagentStop"
SELF_TEST = "retest-hook-check"  # starts the session id of a payload that no host sent


class Call:
    """One payload. What it lacks is empty."""

    host = event = ""
    folder = ""  # where the agent is now
    homes: tuple[str, ...] = ()  # where the host says that the session is based
    session = agent = turn = id = ""  # `agent` is a subagent's id, and `id` a tool call's
    source = ""  # why a session starts, such as "resume"
    transcript = ""
    prompt = said = ""  # `said` is the agent's last message
    act: Act | None = None
    times_sent_back = 0  # by any hook; most hosts count no further than 1
    was_cut_short = False
    takes_context = False  # whether the host passes text on to the agent at this event
    is_housekeeping = False  # of a subagent that the host runs for its own ends

    @property
    def is_self_test(self) -> bool:
        return self.session.startswith(SELF_TEST)

    @property
    def is_from_subagent(self) -> bool:
        return bool(self.agent)

    @property
    def was_sent_back(self) -> bool:
        return self.times_sent_back > 0


class Reply:
    """Filled in as the work goes on, so a fault or the deadline loses only what was to come."""

    def __init__(self, *, refusal: str = "", context: str = "", notice: str = "") -> None:
        self.refusal = refusal  # why the tool may not run, or the turn may not end
        self.context = context  # for the agent
        self.notice = notice  # for the person
        self.was_told = False  # by another copy of the hook
        self.fired: list[str] = []  # the ids of rules
        self.faults: list[str] = []


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
