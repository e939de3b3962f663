"""Which of the checks that a project had are gone from it."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from retest.model.config import SHARED_FILE, is_entry_file
from retest.model.decision import Decision, amendments, retirements
from retest.model.directive import Directive
from retest.model.known_check import KnownCheck
from retest.operations.overdue import ONE_SWEEP
from retest.operations.project import Project
from retest.system.stamps import machine_name

_ALIKE = 0.7  # of two wordings on one line, for the second to be an edit of the first
_MADE_FROM_WORDS = re.compile(r"-[0-9a-f]{4}")


class RollCall:
    """The checks that the ledger knows of, against those in the files."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._retired = {decision.directive for decision in retirements(project.decisions)}
        self._rules = {rule.id: rule for rule in project.directives}
        self._stored = project.ledger.known_checks()
        self._known = {check.directive: check for check in self._stored or self._from_evidence()}
        self._checked = {
            id: rule for id, rule in self._rules.items() if rule.check and id not in self._retired
        }
        self._awaited: dict[str, KnownCheck] = {}
        self.lost: list[tuple[KnownCheck, Directive | None]] = []  # with its rule, if that is left
        taken_back = _taken_back(project.decisions)
        for id, check in self._known.items():
            if (id, check.fingerprint) in taken_back:
                continue
            if id not in self._retired and not _answers_for(self._checked.get(id), check):
                self._look_for(check)

    def save(self, *changed: KnownCheck) -> None:
        checks = {id: KnownCheck.of(rule) for id, rule in self._checked.items()} | self._awaited
        checks |= {check.directive: check for check in changed}
        if set(checks.values()) != set(self._stored):
            self._project.ledger.know_checks(checks.values())

    def _look_for(self, check: KnownCheck) -> None:
        if self._is_out_of_sight(check):
            self._awaited[check.directive] = check
            return
        own = self._rules.get(check.directive)
        heirs = [own] if own else self._heirs(check)
        if any(heir.id in self._retired or _answers_for(heir, check) for heir in heirs):
            return
        if heirs or self._outlives_its_rule(check):
            self._awaited[check.directive] = check
            if not any(heir.trouble for heir in heirs):  # which is loud enough
                self.lost.append((check, heirs[0] if heirs else None))

    def _is_out_of_sight(self, check: KnownCheck) -> bool:
        """Its file is faulty, or is one that only some commands are given."""
        project, home = self._project, check.declared_in or check.path
        if any(problem.path == home for problem in project.problems):
            return True
        if is_entry_file(home) and os.path.isabs(home or "") and not project.memory.holds(home):
            return True  # in a memory folder that is not trusted now, or not for an agent
        if not home or home != check.path or home in project.rulebook.documents:
            return False
        return os.path.lexists(project.root / home)

    def _outlives_its_rule(self, check: KnownCheck) -> bool:
        """A derived check goes with its rule's words, and a header with its file."""
        if check.declared_in and check.declared_in == check.path:
            return check.path in self._project.rulebook.documents
        return bool(check.declared_in)

    def _heirs(self, check: KnownCheck) -> list[Directive]:
        """The rules that may be this check's, under another id."""
        return [rule for rule, seen in self._newcomers if _is_same_rule(check, seen)]

    @cached_property
    def _newcomers(self) -> list[tuple[Directive, KnownCheck]]:
        """The rules that had no written check of their own."""
        written = {id for id, check in self._known.items() if check.declared_in}
        return [
            (rule, KnownCheck.of(rule)) for id, rule in self._rules.items() if id not in written
        ]

    def _from_evidence(self) -> Iterator[KnownCheck]:
        """For a ledger with no list: what this machine tested last, whose rule can be told."""
        if self._project.memory.folder:
            return  # its records are of two places, and only some are in sight
        here, current = machine_name(), self._project.ledger.current()
        runs = [r for records in current.values() for r in records if r.machine == here]
        runs = sorted((r for r in runs if not (r.claim or r.proof)), key=lambda r: r.order)
        for run in runs:
            id = run.directive
            if id in self._rules:
                yield KnownCheck(directive=id, fingerprint=run.fingerprint)
            elif runs[-1].place - run.place < ONE_SWEEP and not _MADE_FROM_WORDS.search(id):
                yield KnownCheck(directive=id, fingerprint=run.fingerprint, declared_in=SHARED_FILE)


def _taken_back(decisions: Sequence[Decision]) -> set[tuple[str, str]]:
    """The id and fingerprint of each check that came with an amendment, and went with it."""
    standing = {decision.id for decision in amendments(decisions)}
    undone = (decision for decision in decisions if decision.id not in standing)
    return {(each.directive, each.amendment.fingerprints[1]) for each in undone if each.amendment}


def _answers_for(rule: Directive | None, check: KnownCheck) -> bool:
    """What recipes derive, as a check or as claims, is no stand-in for what someone wrote."""
    if rule is None:
        return False
    is_written = bool(rule.check) and not rule.recipe
    return is_written or (bool(rule.premises) and not check.declared_in)


def _is_same_rule(old: KnownCheck, new: KnownCheck) -> bool:
    if old.fingerprint == new.fingerprint or old.rule == new.rule:
        return True
    if not old.path or old.path != new.path:
        return False
    if old.text == new.text or old.declared_in == old.path:
        return True
    return old.line == new.line and SequenceMatcher(None, old.rule, new.rule).ratio() >= _ALIKE
