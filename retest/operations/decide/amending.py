"""Rewording a rule or a claim, and taking that back. Its entry, check and history follow it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from retest.checks.permissions import file_request
from retest.instructions.cutting import swap_lines, swapped
from retest.instructions.rewording import own_words, reword
from retest.model.config import LOCAL_FILE
from retest.model.decision import Action, Amendment, Decision, Swap, amendments
from retest.model.directive import Directive, plain
from retest.model.errors import RetestError
from retest.model.status import State
from retest.operations.decide.edits import Edit, content_of, ensure_merged, unedited
from retest.operations.decide.entry_edits import EntryFiles
from retest.operations.decide.plan import DecisionPlan, Reworded, cleaned, current_words
from retest.operations.decide.recording import Decided, log_for, new_decision, recorded
from retest.operations.decide.removing import home_of
from retest.operations.decide.twins import twins
from retest.operations.project import Project
from retest.store.decisions import DecisionLog


def amend(
    project: Project,
    state: State,
    note: str,
    text: str | None,
    check: Mapping[str, Any] | None = None,
    by_agent: bool = False,
) -> Decided:
    """With no `text` its words stay. The keys in `check` take the place of its check's."""
    directive, last = state.directive, next(reversed(amendments(state.decisions)), None)
    text = current_words(project, directive) if text is None else text
    if last and (edits := _left_by_a_crash(project, directive, last, cleaned(text))):
        return recorded(project, [last], [project.logs.holding(last)], edits)
    plan = DecisionPlan(project, state, text, check, by_agent)
    changes = {"swap": plan.swap, "entries": tuple(plan.entries.changes)}
    amendment = replace(_amendment(plan.own), layout=tuple(plan.entries.layout()), **changes)
    decision = new_decision(project, directive, Action.AMEND, note, amendment=amendment)
    if last and last.amendment == amendment:  # recorded, but no file has it
        decision = last
    along = [
        new_decision(
            project,
            each.old,
            Action.AMEND,
            note,
            amendment=_amendment(each),
            along_with=decision.id,
        )
        for each in plan.along
        if all((d.directive, d.along_with) != (each.old.id, decision.id) for d in project.decisions)
    ]
    verdict = plan.vetted() if check else None
    decided = recorded(project, [decision, *along], [_log_for(project, plan)], plan.edits)
    if directive.source and os.path.isabs(path := directive.source.path):
        project.permissions.grant(file_request(path))  # as `add` does, since an entry cites it now
    others = twins(project, directive, mended=plan.own.new.rule)
    return replace(decided, verdict=verdict, remarks=plan.remarks, twins=others)


def undoing(project: Project, decision: Decision) -> list[Edit]:
    """What takes an amendment back. Anyone who can commit may have written it."""
    if (amendment := decision.amendment) is None:
        return []
    edits = _entry_edits(project, decision, amendment, undo=True)
    if (swap := amendment.swap) is None:
        return edits
    edit = _file_of(project, decision, swap)
    before = edit.before or b""
    after = swapped(before, swap.old, swap.new, swap.old.text)
    if after is None and swapped(before, swap.old, swap.old.text, swap.new) is None:
        after = _old_words_back(project, decision, amendment, edit.path)
    return edits if after is None else [replace(edit, after=after), *edits]


def _amendment(reworded: Reworded) -> Amendment:
    old, new = reworded.old, reworded.new
    return Amendment(
        text=new.rule,
        fingerprints=(old.fingerprint, new.fingerprint),
        same_check=old.check.fingerprinted() == new.check.fingerprinted(),
    )


def _log_for(project: Project, plan: DecisionPlan) -> DecisionLog:
    """The record holds the entries, so a personal one keeps it out of git."""
    if any(change.path == LOCAL_FILE for change in plan.entries.changes):
        return project.logs.personal
    paths = [edit.path for edit in plan.edits]
    if project.logs.of_notes and all(map(project.memory.holds, paths)):
        return project.logs.of_notes[-1]
    return project.logs.personal if project.tree.local(paths) else log_for(project, plan.own.old)


def _left_by_a_crash(
    project: Project, directive: Directive, last: Decision, text: str
) -> Sequence[Edit]:
    """The rest of an amendment to these same words, if its entry has them and its line has not."""
    amendment = last.amendment
    if not (amendment and (swap := amendment.swap) and directive.rule == amendment.text):
        return []
    if plain(text).rstrip(".") != plain(amendment.text).rstrip("."):
        return []
    edit = _file_of(project, last, swap)
    before = edit.before or b""
    after = swapped(before, swap.old, swap.old.text, swap.new)
    if after is None or swapped(before, swap.old, swap.new, swap.old.text) is not None:
        return []
    return [*_entry_edits(project, last, amendment, undo=False), replace(edit, after=after)]


def _file_of(project: Project, decision: Decision, swap: Swap) -> Edit:
    path = home_of(project, swap.old, project.logs.holding(decision) is project.logs.shared)
    data = content_of(project.root, path)
    ensure_merged(path, data)
    return Edit(path, data, data)


def _entry_edits(
    project: Project, decision: Decision, amendment: Amendment, *, undo: bool
) -> list[Edit]:
    project.ensure_config_is_sound()
    files = EntryFiles(project.root, project.memory.folder)
    if project.logs.holding(decision) is project.logs.shared:
        named = {change.path for change in amendment.entries}
        for file in sorted(named & {LOCAL_FILE} | project.tree.local(named)):
            raise RetestError(f"{file} is personal, so a committed decision may not write to it")
    return files.undoing(amendment) if undo else files.redoing(amendment)


def _old_words_back(project: Project, decision: Decision, amendment: Amendment, path: str) -> bytes:
    """For a line that has been edited since, around the words that were amended."""
    directive = next((each for each in project.directives if each.id == decision.directive), None)
    span = directive.source if directive else None
    if not (directive and span and span.path == path and directive.rule == amendment.text):
        cause = f"the words that {decision.directive} was amended to are no longer in {path}"
        raise RetestError(f'{cause}, so nothing was put back; they were "{decision.rule}" before')
    document = project.rulebook.documents[path]
    back = reword(document, own_words(document, directive, span), cleaned(decision.rule))
    return swap_lines(unedited(project, path).before or b"", back.span, back.lines)[0]
