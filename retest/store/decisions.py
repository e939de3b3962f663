"""People's decisions: append-only, committed, and merged by union."""

import json
import os
from datetime import datetime
from functools import cached_property
from pathlib import Path

from retest.model.config import Problem
from retest.model.decision import Decision
from retest.model.directive import digest
from retest.model.errors import RetestError, StorageError
from retest.store.folder import FOLDER, append_line, read_text, share, stored_path
from retest.store.lines import BadLine, LineReader, ensure_possible, fields_of
from retest.system.places import user_data

FILE = "decisions.jsonl"
SHARED = f"{FOLDER}/{FILE}"
LARGEST_LOG = 64 * 2**20
_READER = LineReader(Decision, newest=3)


class DecisionLog:
    """One file of decisions. A line that can't be used is named, and left where it is."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name

    @property
    def decisions(self) -> dict[str, Decision]:
        return self._content[0]

    @property
    def problems(self) -> list[Problem]:
        return self._content[1]

    def append(self, decision: Decision, *more: Decision) -> None:
        """In one write. Once this returns, they outlive a crash."""
        lines = (json.dumps(fields_of(each), ensure_ascii=False) for each in (decision, *more))
        try:
            append_line(self.path, "\n".join(lines))
        except UnicodeEncodeError:
            cause = "its file's name is not valid Unicode"
            raise RetestError(f"{decision.directive} can't be recorded: {cause}") from None
        except OSError as error:
            raise StorageError(f"{self.name} can't be written: {error.strerror}") from None

    @cached_property
    def _content(self) -> tuple[dict[str, Decision], list[Problem]]:
        decisions: dict[str, Decision] = {}
        problems = []
        text = read_text(self.path, self.name, LARGEST_LOG)
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if decision := self._read(line):
                    ensure_possible(decision)
                    # A union merge or a cherry-pick can repeat a line, which is harmless.
                    if decisions.setdefault(decision.id, decision) != decision:
                        raise BadLine("an earlier line has the same id", "give this one another")
            except BadLine as fault:
                problems.append(Problem(self.name, number, str(fault), fault.remedy))
        return decisions, problems

    def _read(self, line: str) -> Decision | None:
        return _READER.read(line)


class NotesLog(DecisionLog):
    """A memory folder's, which names files from that folder, as the folder's project sees it."""

    def __init__(self, path: Path, folder: Path) -> None:
        super().__init__(path, str(path))
        self._folder = folder

    def append(self, decision: Decision, *more: Decision) -> None:
        for each in (decision, *more):
            super().append(each.moved(lambda path: path.removeprefix(f"{self._folder}/")))

    def _read(self, line: str) -> Decision | None:
        decision = super()._read(line)
        return decision and decision.moved(self._from_project)

    def _from_project(self, path: str) -> str:
        """An agent writes freely in the folder, so what lies there can't reach out of it."""
        whole = os.path.normpath(self._folder / path)
        if self._folder in self.path.parents and not whole.startswith(f"{self._folder}/"):
            raise BadLine("it names a file outside its folder")
        return whole


class Logs:
    """The team's decisions, and this user's own about files that git does not share."""

    def __init__(self, root: Path, memory: Path | None = None) -> None:
        self._root = root
        own = user_data() / "decisions" / f"{digest(str(root))}.jsonl"
        self.shared = DecisionLog(stored_path(root, FILE), SHARED)
        self.personal = DecisionLog(own, str(own))
        # The two that the memory folder has as a project by itself. The last takes new decisions.
        self.of_notes = [NotesLog(log.path, memory) for log in Logs(memory).all] if memory else []
        self.all: list[DecisionLog] = [self.shared, self.personal, *self.of_notes]

    @property
    def decisions(self) -> list[Decision]:
        """Oldest first, whatever order merges have left the lines in."""
        merged = {id: each for log in reversed(self.all) for id, each in log.decisions.items()}
        return sorted(merged.values(), key=lambda decision: decision.order)

    @cached_property
    def last_places(self) -> dict[str, datetime]:
        """Of each rule's latest decision."""
        return {decision.directive: decision.place for decision in self.decisions}

    @property
    def problems(self) -> list[Problem]:
        return [problem for log in self.all for problem in log.problems]

    def holding(self, decision: Decision) -> DecisionLog:
        return next((log for log in self.all if decision.id in log.decisions), self.personal)

    def append(self, decision: Decision, log: DecisionLog) -> None:
        if log is self.shared:
            share(self._root, FILE)
        else:
            log.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        log.append(decision)
