"""`retest demo`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from retest.cli.demo_project import FILES, IN_AN_IMAGE, STAMP, UPGRADED_STAMP
from retest.cli.options import json_option
from retest.cli.terminal import bold, dim, paragraph, print_json, say
from retest.model.errors import CannotTell
from retest.model.status import Status
from retest.operations.job import Unread
from retest.operations.project import Project
from retest.reports.objects import results_object
from retest.store.witness import Witness


@click.command()
@click.option("--keep", is_flag=True, help="Leave the project in place, to explore it.")
@json_option
def demo(keep: bool, as_json: bool) -> None:
    """Make a small project in a temporary folder, and really re-test it.

    Where this machine can't be mirrored, as on macOS, it runs in a small image that Docker has
    already, or else pulls busybox.

    \b
    Example:
      retest demo --keep
    """
    context = click.get_current_context()
    folder = (
        tempfile.mkdtemp(prefix="retest-demo-")
        if keep
        else context.with_resource(tempfile.TemporaryDirectory(prefix="retest-demo-"))
    )
    root = Path(folder).resolve()
    if not keep:
        context.call_on_close(Witness(root).forget)
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    _choose_sandbox(root, aside=as_json)
    _perform(root, aside=as_json)

    project = context.with_resource(Project(root))
    states = project.states()
    if as_json:
        print_json(results_object(Unread.of(project), list(project.ledger.records()), states))
    if keep:
        say(f"\nExplore it with: retest -C {root} status", err=as_json)
    if any(state.status in (Status.INCONCLUSIVE, Status.UNTESTED) for state in states):
        raise CannotTell("the demo could not test every rule here; `retest doctor` says why")


def _choose_sandbox(root: Path, aside: bool) -> None:
    from retest.sandbox.any_image import image_instead_of_mirror

    if image := image_instead_of_mirror(root, lambda name: say(f"Pulling {name}.", err=aside)):
        paragraph(f"This machine can't be mirrored, so commands run in {image}.", err=aside)
        (root / "retest.local.toml").write_text(IN_AN_IMAGE.format(image))


def _perform(root: Path, aside: bool) -> None:
    def tell(text: str) -> None:
        say(err=aside)
        paragraph(bold(text), err=aside)

    def retest(*arguments: str) -> None:
        say(dim(f"$ retest {' '.join(arguments)}"), err=aside)
        subprocess.run(
            [sys.executable, "-P", "-m", "retest", "-C", str(root), *arguments],
            stdout=sys.stderr if aside else None,
            env=os.environ | {"GITHUB_ACTIONS": ""},  # these are not the job's own rules
        )

    tell("A small project has six rules for its coding agents. Are they still needed?")
    say(dim("$ cat AGENTS.md"), err=aside)
    say((root / "AGENTS.md").read_text().rstrip(), err=aside)

    tell("A sweep probes two of them, and breaks two on purpose in a sandbox.")
    retest("sweep")

    tell(f"Then the world changes: {STAMP} is upgraded. Nobody touches the rule about it.")
    (root / STAMP).write_text(UPGRADED_STAMP)
    retest("sweep", "--quiet")

    tell("Each result is kept as evidence, with what it does and does not show.")
    retest("show", "tests-from-root")

    tell("No rule was edited. What to do about them is for a person to decide.")
    retest("status")
