"""Codex, with the user's login, model and provider, and no tool that reaches the machine.

The user's settings stay in force, since to carry a provider over would be to copy its secrets.
So all else that they could switch on is switched off by name.
"""

import json
import re
import signal
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from retest.hosts.agents.shift import START_SECONDS, TOOL_SECONDS, Shift
from retest.hosts.agents.usable import ensure_installed, ensure_no_cost_bound
from retest.operations.author.agent import Assignment, Ending

_FEATURES_OFF = """
    apps artifact browser_use computer_use goals hooks image_generation memories multi_agent
    multi_agent_v2 plugins request_permissions_tool shell_snapshot shell_tool
    skill_mcp_dependency_install sleep_tool tool_suggest unbounded_connection_retries view_image
"""
_SETTINGS: dict[str, object] = {
    **{f"features.{name}": False for name in _FEATURES_OFF.split()},
    "agents.enabled": False,
    "notify": [],
    "project_doc_max_bytes": 0,
    "project_root_markers": [],  # or a project above the temporary folder would count
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "web_search": "disabled",
}
_EXEC = "exec --json --ephemeral --skip-git-repo-check --ignore-rules --sandbox read-only"
_SERVER = {
    "required": True,
    "startup_timeout_sec": START_SECONDS,
    "tool_timeout_sec": TOOL_SECONDS,
    "default_tools_approval_mode": "approve",
}
_NO_LOGIN = re.compile(r"\b401 Unauthorized|Missing environment variable")
_REMEDY = "see that `codex exec hello` works, and that `codex` is up to date"

T = TypeVar("T")


class CodexAgent:
    name = "Codex"

    def ensure_usable(self, max_cost: float | None) -> None:
        ensure_no_cost_bound(self.name, max_cost)
        ensure_installed(self.name, "codex")

    def work(self, assignment: Assignment, meanwhile: Callable[[], None]) -> Ending:
        with Shift.begin(assignment, meanwhile) as shift:
            settings = _only_retests_server(shift) | _no_patching(shift)
            report = _Report(shift)
            command = _codex(_EXEC, settings)
            code = shift.run(command, report.hear, stdin=assignment.task, ask_with=signal.SIGINT)
            return report.ending(code)


class _Listed(Struct):
    name: str


def _only_retests_server(shift: Shift) -> dict[str, object]:
    theirs = _ask(shift, "mcp list --json", list[_Listed]) or []
    servers: dict[str, object] = {each.name: {"enabled": False} for each in theirs}
    ours = "retest"
    while ours in servers:  # or the two would be merged
        ours += "_author"
    return {"mcp_servers": servers | {ours: shift.server | _SERVER}}


class _Catalogue(Struct):
    models: list[dict[str, Any]]


def _no_patching(shift: Shift) -> dict[str, object]:
    """Even where it can't write, `apply_patch` tells whether any file has a given line.

    No setting removes it, but a model's entry in the catalogue does.
    """
    models = (_ask(shift, "debug models", _Catalogue) or _Catalogue([])).models
    bare = {"apply_patch_tool_type": None, "experimental_supported_tools": list[str]()}
    file = shift.folder / "models.json"
    file.write_text(json.dumps({"models": [model | bare for model in models]}))
    return {"model_catalog_json": str(file)}


def _ask(shift: Shift, question: str, shape: type[T]) -> T | None:
    lines: list[bytes] = []
    code = shift.run(_codex(question, {}), lines.append)
    try:
        return msgspec.json.decode(b"\n".join(lines), type=shape)
    except msgspec.DecodeError as error:
        said = shift.complaint(code) if code else str(error)
        shift.fail(f"`codex {question}` failed", said, _REMEDY)
        return None


def _codex(words: str, settings: dict[str, object]) -> list[str]:
    overrides = (f"--config={key}={_toml(value)}" for key, value in (_SETTINGS | settings).items())
    return ["codex", *words.split(), *overrides]


def _toml(value: object) -> str:
    """On one line. Apart from its tables, JSON is TOML."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class _Item(Struct):
    type: str
    text: str = ""


class _Error(Struct):
    message: str


class _Event(Struct):
    type: str
    message: str = ""
    item: _Item | None = None
    error: _Error | None = None
    usage: _Usage | None = None


class _Report:
    """What its stream of events has said so far."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self._tokens: int | None = None
        self._last_words = self._error = ""
        self._refusals = 0

    def hear(self, line: bytes) -> None:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return
        if event.usage:
            self._tokens = event.usage.input_tokens + event.usage.output_tokens
        if event.item and event.item.type == "agent_message":
            self._last_words = event.item.text
        if event.error:
            self._error = event.error.message
        if _NO_LOGIN.search(said := self._error or event.message):
            self._refusals += 1
            if self._refusals > 1 or event.error:  # it may renew a login before its second try
                remedy = "run `codex login`, or set your provider's key"
                self._shift.fail("Codex is not logged in, or its key is refused", said, remedy)

    def ending(self, code: int) -> Ending:
        if code or self._error:
            self._shift.fail("Codex failed", self._error or self._shift.complaint(code), _REMEDY)
        return self._shift.ending(self._last_words, tokens=self._tokens)
