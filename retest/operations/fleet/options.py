"""What a caller gives a run of the fleet."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from retest.operations.fleet.results import ProjectResult
from retest.operations.project import Project


class FleetOptions(Struct, frozen=True, kw_only=True):
    scheduler: str | None = None  # its address; without one, the workers are local
    state: Path | None = None
    budget: str | None = None  # without one, each project keeps to its own
    jobs: int | None = None  # repositories at once
    timeout: str = "10m"  # without progress
    report: Callable[[Project], bytes] | None = None  # called on the worker, after the sweep


class FleetListener:
    """Hears of a run as it goes, in the caller's thread."""

    def stage(self, name: str, repositories: int | None) -> None:
        """The stage before it is over."""

    def step(self) -> None:
        """One repository is through this stage."""

    def finished(self, project: ProjectResult) -> None:
        """Its records are already stored."""
