"""A workflow for GitHub Actions."""

import json
import shlex
from pathlib import Path

import jinja2

from retest.model.errors import RetestError
from retest.reports.schedules.job import HOUR, Setup, minute_for
from retest.reports.schedules.origin import own_origin, typed_origin
from retest.store import connection
from retest.system.git import path_in_repository


def github_setup(root: Path, budget: str | None, install_from: str | None) -> Setup:
    folder = path_in_repository(root)
    top = root.parents[folder.count("/") - 1] if folder else root
    origin = own_origin(top) if install_from is None else typed_origin(install_from, top)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("retest.reports"),
        variable_start_string="<<",  # GitHub has the braces
        variable_end_string=">>",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = _quoted
    workflow = environment.get_template("workflow.yml").render(
        minute=minute_for(root),
        hour=HOUR,
        origin=origin,
        folder=folder,
        ledger=f"{folder}{connection.NAME}*",
        sweep=shlex.join(["retest", "sweep", *(["--budget", budget] if budget else []), "--audit"]),
    )
    doubt = (
        f"The workflow installs retest from {origin.requirement}, but {origin.doubt}. "
        "If your runner can't reach it, name a git URL, or a path in the repository, with --from."
    )
    return Setup({"retest.yml": workflow}, (doubt,) if origin.doubt else ())


def _quoted(text: str) -> str:
    if "${{" in text or not text.isprintable():
        raise RetestError(f"{text!a} has characters that a workflow can't hold; rename it")
    return json.dumps(text, ensure_ascii=False)
