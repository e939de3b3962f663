"""The act that a rule governs. A guard runs nothing, and is no part of a rule's fingerprint."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any

from msgspec import field, to_builtins

from retest.model.tables import Table


class Response(StrEnum):
    REFUSE = "refuse"
    REMIND = "remind"


class Guard(Table, frozen=True, kw_only=True):
    """It has just one of `runs`, `edits`, `tool` and `says`."""

    runs: str | None = None
    with_: tuple[str, ...] = field(default=(), name="with")
    edits: str | None = None
    then: str | None = None
    tool: str | None = None
    matches: str | None = None
    says: str | None = None
    without: tuple[str, ...] | str = ()  # arguments for `runs`; a pattern for `says`
    action: Response = Response.REFUSE

    @property
    def is_for_turn_end(self) -> bool:
        """Otherwise it fires before a tool."""
        return bool(self.says or self.then)

    def written(self) -> dict[str, Any]:
        """The keys and values that a user would write for it."""
        keys = to_builtins(self).items()
        return {key: list(value) if isinstance(value, tuple) else value for key, value in keys}

    @property
    def in_words(self) -> str:
        """Such as "refuses `git push` with `--force` or `-f`"."""
        verb = "refuses" if self.action is Response.REFUSE else "reminds the agent at"
        return f"{verb} {self._act}"

    @property
    def _act(self) -> str:
        if self.runs:
            given = f" with {_any_of(self.with_)}" if self.with_ else ""
            spared = f", unless it has {_any_of(self.without)}" if self.without else ""
            return _code(self.runs) + given + spared
        if self.edits and self.then:
            edit, command = _code(self.edits), _code(self.then)
            return f"the end of a turn that edited {edit} and did not then run {command}"
        if self.edits:
            return f"an edit to {_code(self.edits)}"
        if self.says:
            spared = f" and not {_code(str(self.without))}" if self.without else ""
            return f"the end of a turn whose text matches {_code(self.says)}{spared}"
        if self.matches:
            return f"a call of {_code(self.tool or '')} whose input matches {_code(self.matches)}"
        return f"every call of {_code(self.tool or '')}"


def written_guards(guards: Sequence[Guard]) -> dict[str, Any] | list[dict[str, Any]]:
    """The value of an entry's `guard`."""
    return guards[0].written() if len(guards) == 1 else [guard.written() for guard in guards]


def guards_in_words(guards: Iterable[Guard]) -> str:
    return ", and ".join(guard.in_words for guard in guards)


def _any_of(texts: Iterable[str]) -> str:
    return " or ".join(map(_code, texts))


def _code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
