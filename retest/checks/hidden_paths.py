"""Which of the paths that sandboxes hide a rule's probes would look at."""

import os
from contextlib import suppress
from pathlib import Path

from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.probes import Probe
from retest.repo.files import OutsideProject, Secret, WorkTree
from retest.repo.files.globs import alternatives


def outside_paths(tree: WorkTree, directive: Directive) -> list[str]:
    outside: set[str] = set()
    for probe in directive.check.probes:
        try:
            _visit(probe, tree)
        except OutsideProject:
            outside |= _Scout(tree.root).ways_out(probe)
        except CannotTell:
            continue  # the probe itself will say why
    return sorted(outside)


def secrets_read(tree: WorkTree, directive: Directive) -> list[str]:
    paths: set[str] = set()
    for probe in directive.check.probes:
        with suppress(CannotTell):
            if probe.reads_content:
                paths.update(probe.paths_in(tree))
    return sorted({tree.shown(p) for p in paths if tree.why_out_of_reach(p) == Secret.why})


class _Scout(WorkTree):
    """Goes where a trusted probe would, and reads nothing."""

    def __init__(self, root: Path) -> None:
        super().__init__(root, unconfined=True)
        self._targets: set[str] = set()

    def ways_out(self, probe: Probe) -> set[str]:
        """Where its path and the symlinks on the way lead, so that turning one revokes the grant.

        Not the files that it matches out there: their coming and going is what it tests.
        """
        with suppress(CannotTell):
            _visit(probe, self)
        paths = alternatives(probe.path or "")
        typed = (path for path in paths if path.startswith(("/", "~")) or ".." in path.split("/"))
        return {str(self.locate(path)) for path in typed} | self._targets

    def locate(self, path: str) -> Path:
        written = Path(os.path.normpath(self.root / os.path.expanduser(path)))
        for step in reversed((written, *written.parents)):
            if step.is_relative_to(self.root):
                real = super().locate(str(step))
                if not real.is_relative_to(self.root):
                    self._targets.add(str(real))
                    break
        return super().locate(path)


def _visit(probe: Probe, tree: WorkTree) -> None:
    if pattern := probe.path:
        matches = probe.paths_in(tree)
        for path in (pattern, *matches) if probe.reads_content else ():
            tree.locate(path)
