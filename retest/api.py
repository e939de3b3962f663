"""The public Python API. It returns the objects that `--json` prints, so there is one contract."""

import os
from pathlib import Path
from typing import Any

import msgspec

from retest.operations import status as looking
from retest.operations.job import Location
from retest.reports.objects import finding_object, losses_object, results_object, status_object


def status(directory: str | os.PathLike[str] = ".") -> dict[str, Any]:
    """What `retest status --json` prints. Nothing is run or written."""
    done = looking.status(Location.around(Path(directory)))
    warnings = {"sweeps_overdue": msgspec.to_builtins(done.late)} | losses_object(done.losses)
    warnings["false_claims"] = list(map(finding_object, done.false_in_notes))
    return status_object(done.unread, done.current) | {"as_of": None} | warnings


def run(*ids: str, directory: str | os.PathLike[str] = ".") -> dict[str, Any]:
    """Re-test these rules, store the evidence, and return what `retest run --json` prints."""
    from retest.operations import run as running  # `status` needs nothing that runs a check

    done = running.run(Location.around(Path(directory)), ids)
    return results_object(done.unread, done.results, done.states)
