"""The tools with which an agent looks at rules and writes their checks."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from retest.hosts.guards.vetting import ensure_sound
from retest.hosts.hook.evidence import briefing
from retest.hosts.server.errors import as_tool_errors
from retest.model.directive import Directive, Span
from retest.model.guard import Guard, guards_in_words
from retest.model.status import Status
from retest.model.tables import choose_from
from retest.operations import status as looking
from retest.operations.add import add
from retest.operations.add.vetting import Verdict
from retest.operations.author.journal import Event, Journal, JournalStep
from retest.operations.author.remarks import lines_at, remark_on
from retest.operations.author.summary import outcome_of
from retest.operations.decide import guard_proposals
from retest.operations.decide.proposals import propose
from retest.operations.job import Location
from retest.operations.run import run
from retest.reports.objects import (
    Json,
    directive_object,
    evidence_object,
    results_object,
    status_object,
)
from retest.reports.wording import meaning
from retest.store.authored import LineRemark

PAGE = 50  # rules
RECENT = 5  # records
_LISTED = ("id", "rule", "reason", "kind", "status", "source")
_CHECK_KEYS = (
    *("holds_while", "violation", "lapses_after", "only_if", "timeout", "sandbox", "services"),
    *("watch", "family", "weight"),
)

Id = Annotated[str, Field(description="A rule's id, or a unique start of one.")]
CheckKeys = Annotated[
    dict[str, Any],
    Field(description="`holds_while` or `violation`, and perhaps `lapses_after`; see try_check."),
]
Source = Annotated[str, Field(description="The instruction file, from the project's root.")]
Numbers = Annotated[list[int], Field(description="Their numbers.", min_length=1, max_length=500)]
Reason = Annotated[str | None, Field(description="What goes wrong without it, if none is stated.")]


class Tools:
    def __init__(self, root: Path, journal: Journal | None = None) -> None:
        """With a journal, it writes only of the lines in scope, notes each write, and is brief."""
        self._location = Location(root, for_agent=True)
        self._journal = journal

    def list_rules(
        self, status: Status | None = None, offset: Annotated[int, Field(ge=0)] = 0
    ) -> Json:
        """List the project's rules and claims, 50 at a time, with a count of rules by status.

        `no-check` rules are those that want a check. `needs-review` ones have evidence of a lapse.
        """
        with as_tool_errors():
            done = looking.status(self._location)
        chosen = [state for state in done.current if status in (None, state.status)]
        page = status_object(done.unread, chosen[offset : offset + PAGE])
        for listed in ("directives", "claims"):
            page[listed] = [{key: each[key] for key in _LISTED} for each in page[listed]]
        rules = (state for state in done.current if not state.directive.is_claim)
        return page | {
            "next_offset": offset + PAGE if offset + PAGE < len(chosen) else None,
            "counts": dict(Counter(state.status.value for state in rules)),
        }

    def show_rule(self, id: Id) -> Json:
        """Show one rule: its reason, its check, its latest evidence and what that does not show."""
        with as_tool_errors():
            done = looking.show(self._location, id, RECENT)
        return {
            "directive": directive_object(done.state),
            "meaning": meaning(done.state),
            "evidence": [evidence_object(record) for record in done.history if not record.proof],
        }

    def try_check(
        self,
        id: Annotated[str, Field(description="A listed id; or, with `rule` or `text`, a new one.")],
        check: CheckKeys,
        rule: Annotated[
            str | None, Field(description="The words of a rule not yet listed.")
        ] = None,
        text: Annotated[str | None, Field(description="The words of a new claim.")] = None,
        source: Annotated[str | None, Field(description="The file that has those words.")] = None,
    ) -> Json:
        """Run a draft check and store nothing. `refusal` says why it could not be attached, if so.

        {probes}
        """
        keys = _keys(check, source=source, rule=rule, text=text)
        with as_tool_errors():
            verdict = add(self._location, id, keys, dry_run=True).verdict
        return verdict.in_brief() if self._journal else verdict.as_json()

    def attach_check(self, id: Id, check: CheckKeys, reason: Reason = None) -> Json:
        """Run a check as try_check does and, if it is sound, store it for a listed rule.

        It can replace an agent's check, but never a person's, and never closes a lapse.
        """
        return self._add(id, _keys(check, reason=reason))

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

    def record_claim(
        self,
        id: Annotated[str, Field(description="A new, short name, such as seven-locales.")],
        source: Source,
        text: Annotated[str, Field(description="Words that stand just once in `source`.")],
        check: CheckKeys,
    ) -> Json:
        """Store a check (see try_check) that something which a line describes is still so."""
        return self._add(id, _keys(check, source=source, text=text))

    def leave_unchecked(
        self,
        source: Source,
        lines: Numbers,
        why: Literal["taste", "outside", "irreversible", "filler"],
    ) -> Json:
        """Say why these lines can have no check, so that nobody is asked about them again.

        `outside` is for facts that neither the repository nor a sandbox can show. `irreversible`
        marks a rule so that nothing is ever run for it, and only a person can undo that.
        """
        return self._remark(source, lines, LineRemark(why))

    def name_needless(
        self,
        source: Source,
        lines: Numbers,
        why: Literal["derivable", "transient", "changes-nothing"],
    ) -> Json:
        """Tell the user that these notes are not worth an agent's reading. Nothing is removed."""
        return self._remark(source, lines, LineRemark(why))

    def propose_wording(
        self,
        id: Id,
        text: Annotated[str, Field(description="To replace the words that the entry quotes.")],
        why: Annotated[str, Field(description="What is so now, and where you saw it.")],
        check: CheckKeys | None = None,
    ) -> Json:
        """Offer true words for a rule or claim that needs review, with a check that holds for them.

        An empty `text` proposes withdrawing it. Nothing changes until a person accepts.
        """
        with as_tool_errors():
            self._ensure_asked_about(looking.show(self._location, id, 0).state.directive)
            done = propose(self._location, id, text, _keys(check) or None, why)
        self._note(Event(JournalStep.PROPOSED, done.id, text or "withdraw it"))
        return {"id": done.id, "diff": done.diff, "warnings": done.warnings}

    def propose_guard(
        self,
        id: Id,
        guards: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=10)],
        why: Annotated[str, Field(description="Why they stop what the rule bans, and no more.")],
    ) -> Json:
        """Offer guards for a rule that has none. A hook would then stop the act that it bans.

        Nothing is armed until a person accepts. Propose only for a rule with no exceptions, or else
        add `"action": "remind"`, which tells and does not refuse. Irreversible rules may have one.

        {"runs": "git push", "with": ["--force", "-f"], "without": ["--dry-run"]}: that command,
          with any of `with` and none of `without`. Both are optional.
        {"edits": "src/generated/**"}: an edit to such a path, from the project's root.
        {"edits": "schema/*.sql", "then": "make models"}: a turn that edits it and doesn't run that.
        {"tool": "shell", "matches": "RE"}: a call of shell, edit, read or an MCP tool, by input.
        {"says": "RE", "without": "RE"}: a turn whose text has the first and not the second.
        """

        def vet(directive: Directive, guard: Guard) -> None:
            self._ensure_asked_about(directive)
            ensure_sound(guard, directive, str(self._location.root))

        with as_tool_errors():
            rule = guard_proposals.propose(self._location, id, guards, why, vet)
        self._note(
            Event(JournalStep.PROPOSED, rule.id, f"a guard that {guards_in_words(rule.guards)}")
        )
        return {"id": rule.id, "once_accepted": [guard.in_words for guard in rule.guards]}

    def run_rule(self, id: Id) -> Json:
        """Re-test one rule by its stored check, and record the evidence."""
        with as_tool_errors():
            done = run(self._location, [id])
        briefing.renew(str(self._location.root))
        return results_object(done.unread, done.results, done.states)

    def _add(self, id: str, keys: dict[str, Any]) -> Json:
        try:
            with as_tool_errors():
                done = add(self._location, id, keys, on_verdict=self._ensure_in_scope)
            if done.state is None:
                raise ToolError(f"{done.verdict.draft.id} was not added: {done.verdict.refusal}")
        except ToolError as refusal:
            self._note(
                Event(JournalStep.REFUSED, id, str(refusal).removeprefix(f"{id} was not added: "))
            )
            raise
        state = done.state
        outcome = outcome_of(state) if state.directive.check else None
        self._note(Event(JournalStep.STORED, state.directive.id, state.directive.wording, outcome))
        briefing.renew(str(self._location.root))
        if self._journal:
            return {"status": state.status.value} | done.verdict.in_brief()
        return {"directive": directive_object(state), "draft": done.verdict.as_json()}

    def _remark(self, source: str, numbers: list[int], remark: LineRemark) -> Json:
        with as_tool_errors():
            lines = lines_at(self._location, source, numbers)
            for line in lines:
                self._ensure_asked_about(line.span)
            remark_on(self._location, lines, remark)
        starts = [line.span.line for line in lines]
        self._note(Event(JournalStep.REMARKED, f"{source}:{','.join(map(str, starts))}", remark))
        return {"noted": starts}

    def _ensure_in_scope(self, verdict: Verdict) -> None:
        self._ensure_asked_about(verdict.draft.directive)
        if self._journal and verdict.draft.is_new:
            self._journal.scope().ensure_quotes_no_more(verdict.draft.directive)

    def _ensure_asked_about(self, subject: Directive | Span) -> None:
        if self._journal:
            self._journal.scope().ensure_covers(subject)

    def _note(self, event: Event) -> None:
        if self._journal:
            self._journal.note(event)


def _keys(check: dict[str, Any] | None, **others: str | None) -> dict[str, Any]:
    for key in check or ():
        if key not in _CHECK_KEYS:
            raise ToolError(f"`{key}` is not a key of `check`; {choose_from(key, _CHECK_KEYS)}")
    keys = {key: value for key, value in (others | (check or {})).items() if value is not None}
    if check is not None and not keys.keys() & {"holds_while", "violation"}:
        raise ToolError("`check` needs `holds_while` or `violation`")
    return keys
