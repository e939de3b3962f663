"""`retest fleet`."""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from retest.cli.fleet_results import (
    FleetPrinter,
    print_errors,
    print_news,
    print_project,
    print_summary,
)
from retest.cli.options import Duration, json_option
from retest.cli.terminal import dim, paragraph, print_json
from retest.model.errors import MissingExtra, RetestError
from retest.model.units import parse_duration
from retest.operations.fleet.options import FleetOptions
from retest.reports.objects import project_object
from retest.reports.writing import save_report
from retest.store.folder import refuse_to_replace_records


@click.command()
@click.argument("listed", metavar="LIST", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster, not local workers.")
@click.option(
    "--state",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the evidence here between runs, not in your data folder.",
)
@click.option("--budget", type=Duration(), help="Share this much testing time among them all.")
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Repositories to sweep at once. Without it, one for each core or Dask thread.",
)
@click.option(
    "--timeout",
    type=Duration(),
    default=FleetOptions().timeout,
    show_default=True,
    help="Stop a clone, a test or any other step that takes this long.",
)
@click.option(
    "--quiet", is_flag=True, help="Print only errors, and what is new since the last run."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write one HTML page for them all.",
)
@json_option
def fleet(
    listed: Path,
    scheduler: str | None,
    state: Path | None,
    budget: str | None,
    jobs: int | None,
    timeout: str,
    quiet: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Sweep every repository in LIST, which has a folder or git URL on each line.

    One that can't be swept is named, and the rest go on. Exits with the first of 2, 1 and 3 that
    any of their sweeps gave, or else 0.

    \b
    Examples:
      retest fleet repos.txt -o fleet.html
      retest fleet repos.txt --state ~/fleet --budget 1h --quiet
      retest fleet repos.txt --scheduler tls://dask.example.com:8786
    """
    if not find_spec("distributed"):
        raise MissingExtra("fleet")
    if not parse_duration(timeout):
        raise RetestError("--timeout must be more than 0, such as 10m")
    if output:
        _ensure_can_write(output, listed)
    from retest.operations.fleet.run import sweep_fleet
    from retest.reports.fleet import fleet_page, own_report

    options = FleetOptions(
        scheduler=scheduler,
        state=state,
        budget=budget,
        jobs=jobs,
        timeout=timeout,
        report=own_report if output else None,
    )
    show = print_errors if as_json else print_news if quiet else print_project
    with FleetPrinter(show, has_bar=not quiet) as printer:
        done = sweep_fleet(listed, options, printer)
    if as_json:
        print_json({"projects": list(map(project_object, done.projects))})
    elif not quiet:
        print_summary(done)
        if not output:
            paragraph(dim("`-o fleet.html` writes a page with each project's evidence."))
    if output:
        save_report(output, fleet_page(done).encode(errors="replace"))
        if not quiet:
            paragraph(f"Wrote {output}.", err=True)
    raise SystemExit(done.exit_code)


def _ensure_can_write(output: Path, listed: Path) -> None:
    """Now, and not after a night's work."""
    if output.resolve() == listed.resolve():
        raise RetestError(f"{output} is the list of repositories; name another file for the page")
    refuse_to_replace_records(output)
    if output == Path("-"):
        raise RetestError("the page needs a file, such as `-o fleet.html`")
    folder = next(each for each in output.resolve().parents if each.exists())
    is_a_device = output.exists() and not output.is_file()
    if not (is_a_device or (folder.is_dir() and os.access(folder, os.W_OK))):
        raise RetestError(f"{output} can't be written: {folder} is no folder that you may write in")
