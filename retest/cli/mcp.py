"""`retest mcp`."""

import signal
from pathlib import Path
from types import FrameType

import click

from retest.hosts.server_settings import SERVER_SETTINGS
from retest.model.errors import MissingExtra
from retest.operations.author.journal import Journal
from retest.system.root import project_root


@click.command()
@click.option(
    "--settings",
    "host",
    type=click.Choice(list(SERVER_SETTINGS)),
    help="Print the settings with which this host starts the server.",
)
@click.option("--authoring", type=click.Path(exists=True, path_type=Path), hidden=True)
def mcp(host: str | None, authoring: Path | None) -> None:
    """Serve an agent's tools for writing checks, over stdio.

    The agent can list and re-test rules, and try and store checks. It can't grant trust, decide
    on a rule, or test an irreversible one.

    \b
    Examples:
      claude mcp add-json retest "$(retest mcp --settings claude-code)"
      codex mcp remove retest   # if it was added before
      retest mcp --settings codex >> ~/.codex/config.toml
    """
    try:
        from retest.hosts.server import server
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "pydantic"):
            raise
        raise MissingExtra("mcp") from None
    if host:
        click.echo(SERVER_SETTINGS[host]())
        return
    stop_tests_on_sigterm()
    server(Path(project_root(".")), Journal(authoring) if authoring else None).run()


def stop_tests_on_sigterm() -> None:
    """Tools run in threads, which the server would wait for before it removed their sandboxes."""
    from retest.checks.runner import stop_testing

    unwind = signal.getsignal(signal.SIGTERM)

    def stop(number: int, frame: FrameType | None) -> None:
        stop_testing()
        if callable(unwind):
            unwind(number, frame)

    signal.signal(signal.SIGTERM, stop)
