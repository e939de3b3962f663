"""The scripts and targets that a project's task runners define."""

import posixpath

from retest.repo.paths import Paths, joined, upwards
from retest.repo.tasks.catalogues import Catalogue
from retest.repo.tasks.runners import JUST, MAKE, MISE, PACKAGE, TaskCall, TaskRunner
from retest.repo.tasks.workspaces import Workspace

MOST_MANIFESTS = 2000


class Tasks:
    def __init__(self, paths: Paths) -> None:
        self.workspace = Workspace(paths)
        self._paths = paths
        self._catalogues: dict[tuple[TaskRunner, str], Catalogue] = {}
        self._owners: dict[TaskRunner, dict[str, str]] = {}

    def in_reach(self, runner: TaskRunner, folder: str) -> list[Catalogue]:
        """Make looks in one folder. The others look upwards, and some go on past the nearest."""
        folders = [folder] if runner is MAKE else upwards(folder)
        found = [each for above in folders if (each := self.catalogue(runner, above)).files]
        return found if runner in (MISE, JUST) else found[:1]

    def catalogue(self, runner: TaskRunner, folder: str) -> Catalogue:
        """What the runner's files in this very folder define."""
        if (runner, folder) not in self._catalogues:
            found = Catalogue(self._paths, folder)
            present = self._paths.tree.folders.get(folder, ())
            # mise merges many files, so its reader takes the folder.
            for name in [""] if runner is MISE else (n for n in runner.files if n in present):
                runner.read(found, joined(folder, name))
            self._catalogues[runner, folder] = found
        return self._catalogues[runner, folder]

    def nearest(self, runner: TaskRunner, folder: str, name: str) -> Catalogue | None:
        """The definition of a name in this folder, or else in one above."""
        catalogues = (self.catalogue(runner, above) for above in upwards(folder))
        return next((each for each in catalogues if each.defines(name)), None)

    def owner(self, runner: TaskRunner, name: str) -> str | None:
        """Some file, anywhere in the project, that defines the name."""
        if runner not in self._owners:
            manifests = [path for file in runner.files for path in self._paths.ending_in(file)]
            self._owners[runner] = {
                each: path
                for path in reversed(manifests[:MOST_MANIFESTS])
                for each in self.catalogue(runner, posixpath.dirname(path)).names
            }
        return self._owners[runner].get(name)

    def needs_no_definition(self, call: TaskCall, name: str, folder: str) -> bool:
        if call.runner is MAKE:
            return "." in name  # a file, which a built-in rule may make
        if call.runner is PACKAGE and name == "start":
            return self._paths.has(joined(folder, "server.js"))
        return call.or_program and self.workspace.may_install(name)
