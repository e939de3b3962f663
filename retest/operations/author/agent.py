"""What `author` needs of an agent. The adapters are in `hosts/agents/`."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct


class Assignment(Struct, frozen=True, kw_only=True):
    task: str
    root: Path
    server: list[str]  # the command line of retest's MCP server, which needs this environment
    seconds: float | None = None  # what is left of each bound
    dollars: float | None = None


class Ending(Struct, frozen=True, kw_only=True):
    dollars: float | None = None  # None where the agent does not say
    tokens: int | None = None
    last_words: str = ""
    out_of_time: bool = False
    out_of_money: bool = False
    failure: str | None = None  # with its remedy
    interruption: KeyboardInterrupt | None = None  # for the caller to raise, once it has the cost


class Agent(Protocol):
    @property
    def name(self) -> str:
        """As a person is told it."""

    def ensure_usable(self, max_cost: float | None) -> None:
        """Raises RetestError if it is not installed, or can't keep to such a bound."""

    def work(self, assignment: Assignment, meanwhile: Callable[[], None]) -> Ending:
        """Calls `meanwhile` several times a second. However it ends, no process of its is left."""
