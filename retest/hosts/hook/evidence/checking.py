"""Reading the project to check its rules, and keeping what spares the next hook that work."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import let_clock_pass, stamps_of
from retest.hosts.hook.cache.watched_paths import files_of_rules
from retest.hosts.hook.evidence import saved_probes, wording
from retest.hosts.hook.evidence.cached import BRIEFING, PROBES, todays_terms
from retest.hosts.hook.evidence.inputs import files_of_world
from retest.hosts.hook.evidence.saving import basis_of, to_save
from retest.instructions.forms import Form, form_of, is_on_demand
from retest.instructions.memory import memory_type
from retest.instructions.personal import is_personal
from retest.model.errors import StorageError
from retest.model.finding import Finding
from retest.model.status import State
from retest.operations.false_claims import false_claims
from retest.operations.project import Project
from retest.operations.reverify import Recheck, is_in
from retest.repo.files.reach import noting_paths

SECONDS_AT_START, SECONDS_AT_A_TOOL, SECONDS_TO_PREPARE = 3, 2, 1  # for the checks themselves
_LAST_SECOND = 5.5  # with the reading of the project, so that a reply fits the hook's deadline


class Checker:
    """One reading of a project, for one of its public methods."""

    def __init__(self, root: str) -> None:
        self._root, self._cache = root, Cache(root)
        self._start = self._ledger_start = time.time_ns()
        self._asked: set[str] = set()  # every path that was looked at
        self._to_keep: list[tuple[str, Iterable[str], dict[str, Any]]] = []

    def at_start(self, occasion: str, faults: list[str]) -> dict[str, Any]:
        with self._reading() as project:
            recheck = Recheck(project)
            recheck.within(min(SECONDS_AT_START, self._seconds_left))
            try:
                self._record(project, recheck, occasion)
            except StorageError as error:  # what was stored before can still be told
                faults.append(str(error))
                return self._briefing(project, None)
            return self._briefing(project, recheck)

    def recall(self) -> dict[str, Any]:
        with self._reading() as project:
            return self._briefing(project, None)

    def prepare(self) -> None:
        """Nothing is stored, so it spares the hook only if no result would be news."""
        with self._reading() as project:
            recheck = Recheck(project)
            is_calm = recheck.is_recent and not recheck.within(SECONDS_TO_PREPARE).has_news
            self._briefing(project, recheck if is_calm else None)

    def at_guard(self, ids: list[str]) -> dict[str, str]:
        with self._reading() as project:
            recheck = Recheck(project, ids=ids)
            recheck.within(min(SECONDS_AT_A_TOOL, self._seconds_left))
            with suppress(StorageError):
                self._record(project, recheck, saved_probes.OCCASION)
            states = project.states()
            if recheck.finished and not recheck.has_news:
                self._save_probes(project, recheck, states)
        return {
            id: wording.at_a_guard(state, recheck.seen.get(id), recheck.left.get(id))
            for state in states
            if (id := state.directive.id) in ids
        }

    def on_read(self, paths: list[str]) -> dict[str, list[wording.Fact]]:
        """What has tested false in each file."""
        with self._reading() as project:
            names = set(map(project.tree.shown, paths))
            recheck = Recheck(project, paths=names)
            recheck.within(min(SECONDS_AT_A_TOOL, self._seconds_left))
            recheck.record("an agent read it")
            loose = recheck.loose_claims()
        return {
            name: wording.facts_of(
                (state for state in recheck.states if is_in(state.directive, [name])),
                (finding for finding in loose if finding.path == name),
            )
            for name in sorted(names)
        }

    @property
    def _seconds_left(self) -> float:
        return _LAST_SECOND - (time.time_ns() - self._start) / 1e9

    @contextmanager
    def _reading(self) -> Iterator[Project]:
        let_clock_pass(self._start)
        with noting_paths(self._asked), Project(Path(self._root)) as project:
            yield project
        ledger = stamps_of(project.ledger.files, self._ledger_start)
        for name, paths, values in self._to_keep:
            others = stamps_of(set(paths).difference(project.ledger.files), self._start)
            if ledger and others:
                self._cache.write(name, terms=todays_terms(), stamps=others | ledger, **values)

    def _record(self, project: Project, recheck: Recheck, occasion: str) -> None:
        if recheck.record(occasion):
            project.ledger.close()  # which is its last change
            self._ledger_start = time.time_ns()
            let_clock_pass(self._ledger_start)

    def _briefing(self, project: Project, recheck: Recheck | None) -> dict[str, Any]:
        states = project.states()
        facts = wording.facts_of(states, _false_in_loaded_files(project, recheck, states))
        entry: dict[str, Any] = {"text": wording.in_words(facts), "facts": facts}
        paths = files_of_rules(project)
        if recheck and recheck.finished:
            self._save_probes(project, recheck, states)
            if world := files_of_world(project, self._asked):
                paths |= world
                files = _unsettled_files(project, recheck, states)
                entry |= {"is_checked": True, "unmoved": recheck.unmoved, "unsettled_files": files}
        self._to_keep.append((BRIEFING, paths, entry))
        return entry

    def _save_probes(self, project: Project, recheck: Recheck, states: list[State]) -> None:
        """Those saved earlier stay good while nothing new is known of their rule."""
        guarded = {s.directive.id: s for s in states if s.directive.guards and not s.retired}
        if not guarded or self._seconds_left <= 0:
            return
        entry = self._cache.read(PROBES)
        before = entry["rules"] if entry.get("terms") == todays_terms() else {}
        rules = {
            id: before[id]
            for id, state in guarded.items()
            if id in before and before[id]["basis"] == basis_of(state)
        }
        looked_at = (state.directive.id for state in recheck.states)
        wanted = [
            id for id in looked_at if id in guarded and not (recheck.is_of_all and id in rules)
        ]
        rules |= msgspec.to_builtins(to_save(project, recheck, [guarded[id] for id in wanted]))
        self._to_keep.append((PROBES, files_of_rules(project), {"rules": rules}))


def _false_in_loaded_files(
    project: Project, recheck: Recheck | None, states: list[State]
) -> list[Finding]:
    """Outside rules. An agent hears of those in a note or a skill when it reads that."""

    def is_loaded(path: str) -> bool:
        document, form = project.rulebook.documents[path], form_of(path)
        is_note = (
            memory_type(document) or form is Form.MEMORY or (is_personal(document) and not form)
        )
        return not (is_note or is_on_demand(path))

    failing = [
        each for each in (recheck and recheck.findings) or () if each.fails and is_loaded(each.path)
    ]
    return false_claims(project, states, failing).loose


def _unsettled_files(project: Project, recheck: Recheck, states: list[State]) -> list[str]:
    """Those of which a reader would be told something, or that have a rule to move up."""
    rules = (s.directive for s in states if s.lapses or s.directive.id in recheck.left)
    paths = {rule.source.path for rule in rules if rule.source}
    paths |= {finding.path for finding in recheck.findings or () if finding.fails}
    return sorted(os.path.realpath(project.root / path) for path in paths)
