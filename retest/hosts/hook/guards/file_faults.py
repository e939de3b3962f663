"""Which faults in a project's files may have cost a guard, and which guards they hide."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache

from retest.config.settings import LARGEST_CONFIG
from retest.hosts.guards.live import retired_ids
from retest.hosts.hook.guards.live_guard import LiveGuard
from retest.model.config import Problem, is_entry_file
from retest.operations.project import Project
from retest.system.text import decode

_GUARD_KEY = re.compile(r"\bguard[\"']?(?:\s*[=:\]]|\.\w)")
_TABLE = re.compile(r"\s*\[(?!.*\.guard\b)")


class FileFaults:
    def __init__(self, project: Project) -> None:
        self._project, self._text_of = project, cache(self._read)
        readers = (project.config, project.rulebook, project.instructions)
        self._problems = [problem for reader in readers for problem in reader.problems]
        self.first = next(iter(self._problems), None)

    def first_of_guards(self) -> Problem | None:
        """Any other is no business of the hook's, and to tell of it would be crying wolf."""
        return next(filter(self._may_cost_a_guard, self._problems), None)

    def hidden_among(self, before: dict[str, LiveGuard]) -> dict[str, LiveGuard]:
        """Those of the guards last read that are missing by a fault, and by nobody's choice."""
        project, faulty_files = self._project, {problem.path for problem in self._problems}
        now = {each.id: each for each in project.rulebook.directives if each.declared_in}
        in_headers = (each for each in now.values() if not is_entry_file(each.declared_in))
        as_written = (*(entry.directive for entry in project.config.entries), *in_headers)
        with_fault = {each.id for each in as_written if each.trouble}
        counts, retired = Counter(each.id for each in before.values()), retired_ids(project)

        def is_hidden(live: LiveGuard) -> bool:
            if rule := now.get(live.id):
                return rule.id in with_fault and len(rule.guards) < counts[rule.id]
            return live.declared_in in faulty_files and not self._was_deleted(live)

        return {k: each for k, each in before.items() if each.id not in retired and is_hidden(each)}

    def _was_deleted(self, live: LiveGuard) -> bool:
        text = self._text_of(live.declared_in)
        return is_entry_file(live.declared_in) and bool(text) and live.id not in text

    def _may_cost_a_guard(self, problem: Problem) -> bool:
        text = self._text_of(problem.path)
        if not is_entry_file(problem.path):
            return bool(_GUARD_KEY.search(text))
        if problem.line is None or re.search(r"`(?:guard|sources)`", str(problem)):
            return True
        return bool(_GUARD_KEY.search(_table_at(text, problem.line)))

    def _read(self, path: str) -> str:
        """Empty if it can't be read."""
        if document := self._project.rulebook.documents.get(path):
            return document.text
        file = self._project.root / path
        with suppress(OSError):
            if is_entry_file(path) and file.is_file() and file.stat().st_size <= LARGEST_CONFIG:
                return decode(file.read_bytes())
        return ""


def _table_at(text: str, line: int) -> str:
    lines = text.split("\n")
    starts = [at for at, each in enumerate(lines) if _TABLE.match(each)]
    start = max((at for at in starts if at < line), default=0)
    return "\n".join(lines[start : min((at for at in starts if at >= line), default=None)])
