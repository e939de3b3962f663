"""`{ task = "make lint" }`: that runner defines that task. Its files are read, and nothing runs."""

import shlex
from contextlib import suppress
from typing import Any, Self

from retest.language.shell import commands_in
from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.model.tables import Invalid, Keys
from retest.probes.base import Probe, Reach, Shell, observed, some_of
from retest.probes.change import Change, NoProof, renamed
from retest.repo.paths import joined, shown
from retest.repo.tasks.catalogues import Catalogue
from retest.repo.tasks.runners import (
    JUST,
    MAKE,
    MISE,
    PACKAGE,
    PROGRAMS,
    TASK,
    TASK_FILES,
    TaskCall,
    TaskRunner,
    call_in,
)
from retest.repo.view import Repo

# Format 1 sought a task with these patterns. They are in stored fingerprints.
_SEARCHES = {
    MAKE: r"^{}\s*:",
    JUST: r"^@?{}( [^\n]*)?:",
    TASK: r"^  {}:",
    MISE: r'^\[tasks\."?{}"?\]',
    PACKAGE: r'"{}":',
}


def as_a_search(runner: TaskRunner, name: str, file: str) -> dict[str, str]:
    return {"file": file, "matches": _SEARCHES[runner].format(name)}


class Task(Probe, frozen=True):
    family = "task"
    reach = Reach.REPOSITORY
    files_read = TASK_FILES
    unwritten = ("fingerprinted_as",)

    task: str
    fingerprinted_as: dict[str, str] | None = None  # the probe whose evidence this one inherits

    @classmethod
    def inside(cls, folder: str, command: str, **fields: Any) -> Self:
        return cls(f"cd {shlex.quote(folder)} && {command}" if folder else command, **fields)

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        folder, call = self._call()
        if (tried := self._catalogues(repo)) is None:
            return observed(False, f"no package here is named {call.workspace}")
        name, runner = call.names[0].value, call.runner
        if defining := next((found for found in tried if found.defines(name)), None):
            return observed(True, f"{defining.files[0]} defines {name}")
        if tried:
            missing = f"no {runner.noun} {name} in {tried[0].files[0]}"
            doubt = next((found.incomplete for found in tried if found.incomplete), None)
        else:
            missing = f"no {runner.files[0]} in {shown(folder)}"
            doubt = repo.paths.unknowable(joined(folder, runner.files[0]))
        if doubt is None and repo.tasks.needs_no_definition(call, name, folder):
            doubt = "it may run without one"
        if doubt:
            raise CannotTell(f"{missing}, but {doubt}")
        return observed(False, missing)

    def undoing(self, repo: Repo) -> Change:
        name = self._call()[1].names[0].value
        defining = (found for found in self._catalogues(repo) or () if found.defines(name))
        files = renamed(repo.tree, [path for found in defining for path in found.files], name)
        change = Change(f"taking {name} out of {some_of(list(files))}", files)
        if any(found.defines(name) for found in self._catalogues(change.applied_to(repo)) or ()):
            raise NoProof(f"{name} is not defined by that very name, so retest can't take it out")
        return change

    def validate(self, at: Keys) -> None:
        try:
            self._call()
        except CannotTell as cause:
            example = f'write it like "make lint", for one of {", ".join(PROGRAMS)}'
            raise Invalid((*at, "task"), str(cause), example) from None

    def written(self) -> Any:
        """To write a derived check down must not part it from its evidence."""
        is_same = self.fingerprinted() == Task(self.task).fingerprinted()
        return super().written() if is_same else self.fingerprinted_as

    def fingerprinted(self) -> Any:
        if self.fingerprinted_as:
            return self.fingerprinted_as
        with suppress(CannotTell):
            folder, call = self._call()
            if not call.workspace:
                file = joined(folder, call.runner.files[0])
                return as_a_search(call.runner, call.names[0].value, file)
        return super().written()

    def _catalogues(self, repo: Repo) -> list[Catalogue] | None:
        """Those that the call would look in. None if it names a package that is not here."""
        folder, call = self._call()
        folders = [folder]
        if call.workspace and not (
            folders := repo.tasks.workspace.selected(call.workspace, folders)
        ):
            return None
        return [found for each in folders for found in repo.tasks.in_reach(call.runner, each)]

    def _call(self) -> tuple[str, TaskCall]:
        """The call, and the folder that it is made in."""
        commands, folder = commands_in(self.task), ""
        if len(commands) == 2 and commands[0].program == "cd":
            folder = joined("", commands.pop(0).words[-1].value)
        call = call_in(commands[0]) if len(commands) == 1 else None
        if call is None or len(call.names) != 1:
            raise CannotTell(f'"{self.task[:80]}" is not a call of one task')
        return joined(folder, call.folder or ""), call
