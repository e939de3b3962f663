"""What every job shares: which project it is for, who hears of it, and what its result says."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from retest.instructions.discovery import Skipped
from retest.model.config import Problem
from retest.model.evidence import Tested
from retest.operations.project import Project
from retest.operations.project.memory import project_of
from retest.operations.project.notes_view import NotesView
from retest.store.trust import NoTrust
from retest.store.versions import keeps_versions
from retest.system.root import project_root
from retest.system.timing import timed

if TYPE_CHECKING:  # a sweep imports this module
    from retest.operations.sweep.dispatch import Pick

log = logging.getLogger(__name__)


class Listener:
    """Hears of a job as it goes, in the caller's thread. Override whatever is of interest."""

    def problem(self, problem: Problem) -> None:
        """Some input can't be used. This comes first, since it may explain an error to come."""

    def starting(self, steps: int | None) -> None:
        """The slow part begins."""

    def step(self) -> None:
        """One of its steps is over."""

    def waiting_for(self, pick: "Pick | None") -> None:
        """The first test in the queue that has no result yet. None once they are over."""

    def result(self, result: Tested) -> None:
        """A result, which is already stored."""

    def results(self, results: Sequence[Tested]) -> None:
        """Several that came close together."""
        for result in results:
            self.result(result)


NOBODY = Listener()


class Location(Struct, frozen=True):
    """Which project a job is for."""

    root: Path
    sources: tuple[Path, ...] = ()  # further files to read, trusted as given
    for_agent: bool = False  # no grant counts, and nothing is taken as a person's word
    notes: Path | None = None  # the project's memory folder, if the job is for that alone

    @classmethod
    def around(cls, folder: Path, sources: Sequence[Path] = ()) -> Self:
        """The project that a folder is in. Paths are made absolute, for use in any process."""
        absolute = (Path(os.path.abspath(os.path.expanduser(path))) for path in sources)
        root = Path(project_root(str(folder)))
        # The memory tool's history can be seen only from its folder, whoever else reads that.
        if not keeps_versions(root) and (project := project_of(root)):
            return cls(project, tuple(absolute), notes=root)
        return cls(root, tuple(absolute))

    @property
    def own_root(self) -> Path:
        """The folder that the job was asked for, which holds the records that it makes."""
        return self.notes or self.root

    def load(self) -> Project:
        project = Project(self.root, self.sources, NoTrust(self.root) if self.for_agent else None)
        return NotesView(project) if self.notes and project.memory.folder else project

    def reload(self) -> Project:
        """After an edit, which may have taken away a whole source."""
        left = tuple(path for path in self.sources if path.exists())
        return replace(self, sources=left).load()

    @contextmanager
    def read(self, listener: Listener = NOBODY) -> Iterator[Project]:
        """The project with its files read, and the listener told what is wrong in them."""
        with timed(log, f"reading the configuration of {self.root}"):
            project = self.load()
        with project:
            with timed(log, "reading the instruction files"):
                problems = project.problems
            for skipped in project.instructions.skipped:
                log.debug("skipped %s: %s", skipped.path, skipped.why)
            for problem in problems:
                listener.problem(problem)
            yield project


class Unread(Struct, frozen=True):
    """What was not read, and why."""

    problems: list[Problem]
    skipped: list[Skipped]
    notes: list[str]

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(project.problems, list(project.instructions.skipped), project.notes)


class JobResult(Struct, frozen=True, kw_only=True):
    unread: Unread
    exit_code: int
