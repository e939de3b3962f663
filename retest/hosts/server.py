"""The tools that `retest mcp` serves. Their docstrings are what an agent reads."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getdoc
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from retest import __version__
from retest.hosts.hook import briefing
from retest.model.errors import CannotTell, RetestError
from retest.model.status import Status
from retest.model.tables import choose_from
from retest.operations import status as looking
from retest.operations.add import add
from retest.operations.job import Location
from retest.operations.run import NothingToRun, run
from retest.reports.objects import (
    Json,
    directive_object,
    evidence_object,
    input_object,
    results_object,
)
from retest.reports.wording import meaning

PAGE = 50  # rules
RECENT = 5  # records
_LISTED = ("id", "rule", "reason", "kind", "status", "source")
_CHECK_KEYS = ("holds_while", "violation", "lapses_after", "only_if", "timeout", "sandbox")

_INSTRUCTIONS = """\
retest re-tests the rules in this project's instruction files. A rule has a reason, and the reason
holds only while some condition does. A check tests that condition, never whether the rule is
obeyed: for "use the venv; the system Python lacks X", test that importing X there still fails.
Start with list_rules(status="no-check"), then try_check and attach_check. Prefer a probe to a
violation. Leave irreversible rules alone. A lapse is evidence for a person to decide on; the rule
stands until then."""

Id = Annotated[str, Field(description="A rule's id, or a unique start of one.")]
CheckKeys = Annotated[
    dict[str, Any],
    Field(description="`holds_while` or `violation`, and perhaps `lapses_after`; see try_check."),
]


def server(root: Path) -> MCPServer:
    tools = Tools(root)
    served = MCPServer("retest", version=__version__, instructions=_INSTRUCTIONS, log_level="ERROR")
    # try_check stores nothing, but it runs any command, which no host should take for a read.
    reading = (tools.list_rules, tools.show_rule)
    for tool in (*reading, tools.try_check, tools.attach_check, tools.record_rule, tools.run_rule):
        looks = tool in reading
        hints = ToolAnnotations(read_only_hint=looks, destructive_hint=False, open_world_hint=False)
        served.add_tool(tool, description=getdoc(tool), annotations=hints)
    return served


class Tools:
    def __init__(self, root: Path) -> None:
        self._location = Location(root, for_agent=True)

    def list_rules(
        self, status: Status | None = None, offset: Annotated[int, Field(ge=0)] = 0
    ) -> Json:
        """List the project's rules, 50 at a time, with a count for each status.

        `no-check` rules are those that want a check. `needs-review` ones have evidence of a lapse.
        """
        with _as_tool_errors():
            done = looking.status(self._location)
        chosen = [state for state in done.current if status in (None, state.status)]
        page = map(directive_object, chosen[offset : offset + PAGE])
        return {
            "directives": [{key: each[key] for key in _LISTED} for each in page],
            "next_offset": offset + PAGE if offset + PAGE < len(chosen) else None,
            "counts": dict(Counter(state.status.value for state in done.current)),
            **input_object(done.unread),
        }

    def show_rule(self, id: Id) -> Json:
        """Show one rule: its reason, its check, its latest evidence and what that does not show."""
        with _as_tool_errors():
            done = looking.show(self._location, id, RECENT)
        return {
            "directive": directive_object(done.state),
            "meaning": meaning(done.state),
            "evidence": [evidence_object(record) for record in done.history if not record.proof],
        }

    def try_check(
        self,
        id: Annotated[str, Field(description="A listed rule's id; or, with `rule`, a new one.")],
        check: CheckKeys,
        rule: Annotated[
            str | None, Field(description="The words of a rule not yet listed.")
        ] = None,
    ) -> Json:
        """Run a draft check and store nothing. `refusal` says why it could not be attached, if so.

        Commands run in `sh` at the project's root, in a throwaway sandbox with no network.
        `holds_while` is one probe, or a list that must all hold:
          "CMD"                              exits 0 while the reason holds, 1 once it has lapsed
          {"fails": "CMD", "saying": "RE"}   still fails, printing RE
          {"exists": "GLOB"}                 or "missing"
          {"file": "GLOB", "matches": "RE"}  or "lacks"
          {"file": "PATH", "key": "a.b", "is": VALUE}   or "contains"; TOML, YAML or JSON
          {"dependency": "NAME", "is": "<2"}, {"version": "CMD", "is": "<3.12"}
          {"task": "make lint"}              that runner defines that task
          {"installed": "NAME"}              or "not_installed"; {"os": "linux"}
        `violation`, for when only breaking the rule can tell:
          {"obey": "CMD", "violate": "CMD", "harm": "RE"}, and perhaps "setup" and "verify"
        `lapses_after` is a command that removes the reason. A check that runs commands must then
        say lapsed, which proves that it is able to fail. `timeout` is such as "30s".
        """
        with _as_tool_errors():
            return add(self._location, id, _keys(check, rule=rule), dry_run=True).verdict.as_json()

    def attach_check(self, id: Id, check: CheckKeys) -> Json:
        """Run a check as try_check does and, if it is sound, store it for a listed rule.

        It never replaces a written check or closes a lapse: take those to the user.
        """
        return self._add(id, _keys(check))

    def record_rule(
        self,
        id: Annotated[str, Field(description="A new, short name, such as use-venv.")],
        rule: Annotated[str, Field(description="The rule, or a unique part of it in `source`.")],
        reason: Annotated[str, Field(description="What goes wrong without it.", min_length=1)],
        check: CheckKeys | None = None,
        source: Annotated[str | None, Field(description="The file that has the rule.")] = None,
        kind: Literal["irreversible", "preference"] | None = None,
    ) -> Json:
        """Record a new rule with its reason, and the check of its condition (see try_check).

        Write the rule in the instruction file first: this edits only retest.toml. Give `kind` in
        place of a check where a test would do the damage, or where there is no condition. Record
        only what is durable, changes behaviour, and can't be derived from the repository.
        """
        if not (kind or check):
            raise ToolError("give a `check`, or the `kind` of a rule that can have none")
        return self._add(id, _keys(check, source=source, rule=rule, reason=reason, kind=kind))

    def run_rule(self, id: Id) -> Json:
        """Re-test one rule by its stored check, and record the evidence."""
        with _as_tool_errors():
            done = run(self._location, [id])
        briefing.renew(str(self._location.root))
        return results_object(done.unread, done.results, done.states)

    def _add(self, id: str, keys: dict[str, Any]) -> Json:
        with _as_tool_errors():
            done = add(self._location, id, keys)
        if done.state is None:
            raise ToolError(f"{done.verdict.draft.id} was not added: {done.verdict.refusal}")
        briefing.renew(str(self._location.root))
        return {"directive": directive_object(done.state), "draft": done.verdict.as_json()}


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except NothingToRun as refusal:
        cause = refusal.state.directive.trouble or meaning(refusal.state)
        raise ToolError(f"{refusal}. {cause}") from None
    except (RetestError, CannotTell, OSError) as error:
        raise ToolError(str(error)) from None


def _keys(check: dict[str, Any] | None, **others: str | None) -> dict[str, Any]:
    for key in check or ():
        if key not in _CHECK_KEYS:
            raise ToolError(f"`{key}` is not a key of `check`; {choose_from(key, _CHECK_KEYS)}")
    keys = {key: value for key, value in (others | (check or {})).items() if value is not None}
    if check is not None and not keys.keys() & {"holds_while", "violation"}:
        raise ToolError("`check` needs `holds_while` or `violation`")
    return keys
