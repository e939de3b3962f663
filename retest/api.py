"""The public Python API. It returns the objects that `--json` prints, so there is one contract."""

import os
from pathlib import Path
from typing import Any

import msgspec

from retest.operations import sweep as engine
from retest.operations.overdue import overdue
from retest.operations.project import Project
from retest.reports.objects import results_object, status_object
from retest.system.stamps import now


def status(directory: str | os.PathLike[str] = ".") -> dict[str, Any]:
    """What `retest status --json` prints. Nothing is run or written."""
    with Project.load(Path(directory)) as project:
        states = project.states()
        late = msgspec.to_builtins(overdue(project.ledger, states, now()))
        current = [state for state in states if state.current]
        return status_object(project, current) | {"as_of": None, "sweeps_overdue": late}


def run(*ids: str, directory: str | os.PathLike[str] = ".") -> dict[str, Any]:
    """Re-test these rules, store the evidence, and return what `retest run --json` prints."""
    with Project.load(Path(directory)) as project:
        directives = [project.find(id) for id in ids]
        results = list(engine.run(project, project.states_of(directives)))
        return results_object(project, results, project.states_of(directives))
