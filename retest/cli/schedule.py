"""`retest schedule`."""

from pathlib import Path

import click
from msgspec.structs import replace

from retest.cli.options import Duration, json_option, source_option
from retest.cli.terminal import paragraph, print_json
from retest.model.config import LOCAL_FILE
from retest.model.errors import RetestError
from retest.operations.project import Project
from retest.probes.issue import asks_a_forge
from retest.reports.schedules.cron import cron_setup
from retest.reports.schedules.github import github_setup
from retest.reports.schedules.job import Setup, local_job
from retest.reports.schedules.systemd import systemd_setup
from retest.system.text import write_atomically

USUAL_BUDGET = "10m"
_OFFLINE = "Some rules wait on an issue. To have it asked about, add --online to the sweep."


@click.command()
@click.argument("scheduler", type=click.Choice(["cron", "systemd", "github"]))
@click.option(
    "--budget",
    type=Duration(),
    help=f"For each sweep. By default retest.toml's, or {USUAL_BUDGET}.",
)
@click.option(
    "--from",
    "install_from",
    metavar="URL|PATH",
    help="Where the workflow installs retest from. By default, where this copy came from.",
)
@click.option("--replay", is_flag=True, help="Also replay the agents' transcripts. Not for github.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the files in this folder instead of printing them.",
)
@source_option
@json_option
def schedule(
    scheduler: str,
    budget: str | None,
    install_from: str | None,
    replay: bool,
    output: Path | None,
    sources: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Print a set-up that sweeps this project every night. Nothing is switched on.

    For cron and systemd, run it in the shell that you work in: its PATH goes into the set-up.

    \b
    Examples:
      (crontab -l; retest schedule cron) | crontab -
      retest schedule systemd --budget 30m -o ~/.config/systemd/user
      retest schedule github -o .github/workflows
    """
    with Project.load(Path.cwd()) as project:
        setup = _setup(project, scheduler, budget, install_from, sources, replay)
        if any(asks_a_forge(each) for each in project.directives if each.testable):
            setup = replace(setup, notes=(*setup.notes, _OFFLINE))
    if output:
        _write(setup, output)
    if as_json:
        print_json(setup)
    elif not output:
        click.echo("\n".join(setup.files.values()).encode(), nl=False)
    for note in setup.notes:
        paragraph(note, err=True)


def _setup(
    project: Project,
    scheduler: str,
    budget: str | None,
    install_from: str | None,
    sources: tuple[Path, ...],
    replay: bool,
) -> Setup:
    # retest.toml's budget is left for each sweep to read, so that a later change to it counts.
    configured = project.config.settings.budget
    budget = budget or (None if configured else USUAL_BUDGET)
    if scheduler == "github":
        if sources:
            raise RetestError("a runner can't read --source; list `sources` in retest.toml")
        if replay:
            raise RetestError("a runner has no transcripts; use --replay with cron or systemd")
        only_here = configured if (project.root / LOCAL_FILE).exists() else None
        return github_setup(project.root, budget or only_here, install_from)
    if install_from is not None:
        raise RetestError(f"--from is for github; {scheduler} runs this very copy of retest")
    job = local_job(project.root, budget, sources, replay)
    return cron_setup(job) if scheduler == "cron" else systemd_setup(job)


def _write(setup: Setup, folder: Path) -> None:
    files = {folder / name: text.encode() for name, text in setup.files.items()}
    for path, data in files.items():
        if path.exists() and path.read_bytes() != data:
            raise RetestError(f"{path} exists and differs; to replace it, remove it first")
    for path, data in files.items():
        write_atomically(path, data)
        paragraph(f"Wrote {path}.", err=True)
    if timer := next((path.name for path in files if path.suffix == ".timer"), None):
        click.echo(f"Start it: systemctl --user enable --now {timer}", err=True)
