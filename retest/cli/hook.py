"""`retest hook`."""

from importlib.resources import files
from pathlib import Path

import click

from retest.cli.options import json_option
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, visible
from retest.hosts.hook import briefing, firing
from retest.hosts.hook.notes import Notes
from retest.hosts.hook.self_test import EventTest, SelfTest, last_failure, run_self_tests
from retest.hosts.hook.settings import HOSTS, PROGRAM, HostSettings, this_program
from retest.reports.wording import ago
from retest.system.root import project_root

_HOST = click.Choice(list(HOSTS))


@click.group()
def hook() -> None:
    """Tell agents which rules have lapsed, and ask for checks on the lines that they write.

    \b
    Examples:
      retest hook install claude-code
      retest hook check
    """


@hook.command(short_help="Add the hook to this project's settings for a host.")
@click.argument("host", type=_HOST)
@json_option
def install(host: str, as_json: bool) -> None:
    """Add the hook to this project's settings for a host, keeping all else in them.

    \b
    Example:
      retest hook install codex
    """
    root = project_root(".")
    settings = HostSettings(Path(root), host)
    changed = settings.install()
    Notes(root).write("installed")  # from now on, commands keep the hook's text ready
    briefing.renew(root)
    if as_json:
        _print_change(host, settings, changed)
        return
    paragraph(f"{'Added the hook to' if changed else 'The hook is already in'} {settings.name}.")
    paragraph(f"{HOSTS[host].to_arm} `retest hook check` says whether it has fired.")
    if this_program() != PROGRAM:
        paragraph(
            "It names retest by its path on this machine. For settings that a team can share, "
            "put retest on PATH outside any virtual environment, as pipx does, and install again."
        )


@hook.command(short_help="Take the hook out of this project's settings.")
@click.argument("host", type=_HOST)
@json_option
def uninstall(host: str, as_json: bool) -> None:
    """Take the hook out of this project's settings for a host.

    \b
    Example:
      retest hook uninstall codex
    """
    settings = HostSettings(Path(project_root(".")), host)
    changed = settings.uninstall()
    if as_json:
        _print_change(host, settings, changed)
    else:
        say(f"{'Took the hook out of' if changed else 'The hook is not in'} {settings.name}.")


@hook.command(short_help="Call the hook as a host would, and say when it last fired.")
@click.argument("host", type=_HOST, required=False)
@json_option
def check(host: str | None, as_json: bool) -> None:
    """Call the installed hook as each host would, at each event, and say when a host last did.

    Exits 1 if it fails, or is installed for no event.

    \b
    Example:
      retest hook check claude-code
    """
    root = Path(project_root("."))
    self_tests = [
        each for name in ([host] if host else HOSTS) for each in run_self_tests(root, name)
    ]
    installed = [each for each in self_tests if each.command]
    failure = last_failure(root)
    if as_json:
        print_json({"hosts": self_tests, "last_failure": failure})
    else:
        for each in self_tests:
            _print_self_test(each)
        if failure:
            paragraph(f"Its last failure, {ago(failure.time)} in {failure.host}: {failure.cause}")
        if working := [each for each in installed if not each.fault]:
            _print_context(working[0].context)
    raise SystemExit(1 if not installed or any(each.fault for each in installed) else 0)


@hook.command(short_help="Print the skill that teaches an agent to write checks.")
def skill() -> None:
    """Print the skill that teaches an agent to write checks through the command line.

    Claude Code reads skills from .claude/skills, and Codex from .agents/skills.

    \b
    Example:
      mkdir -p .claude/skills/retest
      retest hook skill > .claude/skills/retest/SKILL.md
    """
    click.echo(files("retest.hosts").joinpath("SKILL.md").read_bytes(), nl=False)


@hook.command(hidden=True)
@click.argument("host")
def fire(host: str) -> None:
    """Answer the payload on stdin. Hosts call this."""
    firing.fire(host)


def _print_change(host: str, settings: HostSettings, changed: bool) -> None:
    print_json(
        {"host": host, "file": settings.name, "command": settings.command, "changed": changed}
    )


def _print_self_test(each: SelfTest) -> None:
    if each.command is None:
        say(bold(each.host), dim(f"  not installed; run `retest hook install {each.host}`"))
        return
    verdict = coloured("lapsed", "fails") if each.fault else coloured("holds", "replies well")
    say(bold(each.host), "  ", verdict, dim(f"  ({each.file})"))
    for event in each.events:
        _print_event(event)
    installed = [event for event in each.events if event.command]
    if each.host not in HOSTS:
        return
    if len(installed) < len(each.events):
        paragraph(f"`retest hook install {each.host}` adds the missing events.", indent=2)
    if not all(event.last_fired for event in installed):
        paragraph(HOSTS[each.host].to_arm, indent=2)


def _print_event(each: EventTest) -> None:
    name = each.event.ljust(max(map(len, firing.EVENTS)))
    if each.command is None:
        say(f"  {name}  ", dim("not installed"))
        return
    fired = f"last fired {ago(each.last_fired)}" if each.last_fired else "has never fired here"
    say(f"  {name}  {fired}")
    if each.fault:
        say("    ", dim(visible(each.command)))
        paragraph(each.fault, indent=4)


def _print_context(context: str) -> None:
    say()
    say("An agent would be told:" if context else "There is nothing to tell an agent now.")
    paragraph(context, indent=2)
