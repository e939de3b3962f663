"""`retest hook`."""

import json
from importlib.resources import files
from pathlib import Path

import click

from retest.cli.options import json_option
from retest.cli.results import Printer
from retest.cli.terminal import Styled, bold, coloured, dim, paragraph, print_json, say, visible
from retest.hosts.hook import firing
from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.check.guards import GuardOutcome, GuardResult
from retest.hosts.hook.check.results import EventResult, HostResult, check_hosts, last_failure
from retest.hosts.hook.install import installing
from retest.hosts.hook.install.hosts import HOSTS
from retest.model.units import counted
from retest.reports.wording import ago
from retest.system.root import project_root

_HOST = click.Choice(list(HOSTS))
_user_option = click.option(
    "--user", "for_user", is_flag=True, help="In your own settings, which cover every project."
)


@click.group()
def hook() -> None:
    """Guard rules, tell agents which have lapsed, and ask for checks on the lines they write.

    \b
    Examples:
      retest hook install claude-code
      retest hook check
    """


@hook.command(short_help="Add the hook to a host's settings.")
@click.argument("host", type=_HOST)
@_user_option
@json_option
def install(host: str, for_user: bool, as_json: bool) -> None:
    """Add the hook to this project's settings for a host, keeping all else in them.

    \b
    Examples:
      retest hook install codex
      retest hook install claude-code --user
    """
    root = project_root(".")
    change = installing.install(Path(root), host, for_user)
    if not for_user:
        installing.get_ready(root)
    if as_json:
        print_json(change)
        return
    changed = " and ".join(change.files)
    paragraph(
        f"Added the hook to {changed}." if changed else f"The hook is already in {change.file}."
    )
    for note in (*change.notes, f"{HOSTS[host].to_arm} `retest hook check` says if it is armed."):
        paragraph(note)


@hook.command(short_help="Take the hook out of a host's settings.")
@click.argument("host", type=_HOST)
@_user_option
@json_option
def uninstall(host: str, for_user: bool, as_json: bool) -> None:
    """Take the hook out of this project's settings for a host.

    \b
    Example:
      retest hook uninstall codex
    """
    change = installing.uninstall(Path(project_root(".")), host, for_user)
    if as_json:
        print_json(change)
        return
    changed = " and ".join(change.files)
    paragraph(
        f"Took the hook out of {changed}." if changed else f"The hook is not in {change.file}."
    )
    for note in change.notes:
        paragraph(note)


@hook.command(short_help="Call the hook as a host would, and fire each guard.")
@click.argument("host", type=_HOST, required=False)
@json_option
def check(host: str | None, as_json: bool) -> None:
    """Call the installed hook as each host would, and fire each guard with a made-up input.

    No guarded act is run, and no evidence or hit is recorded. Exits 1 if the hook fails or is not
    installed, or if the project has a guard that is not armed.

    \b
    Example:
      retest hook check claude-code
    """
    root = Path(project_root("."))
    results = check_hosts(root, host, Printer())
    installed = [each for each in results if each.command]
    failure = last_failure(root)
    if as_json:
        print_json({"hosts": results, "last_failure": failure})
    else:
        for each in results:
            _print_host(each)
        if failure:
            paragraph(f"Its last failure, {ago(failure.time)} in {failure.host}: {failure.cause}")
        if working := [each for each in installed if not each.fault]:
            _print_context(working[0].context)
    raise SystemExit(1 if not installed or any(each.fails for each in installed) else 0)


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
@_user_option
def fire(host: str, for_user: bool) -> None:
    """Answer the payload on stdin. Hosts call this."""
    firing.fire(host, for_user)


def _print_host(each: HostResult) -> None:
    if each.command is None:
        say(bold(each.host), dim(f"  not installed; run `retest hook install {each.host}`"))
    else:
        say(bold(each.host), "  ", _verdict(each), dim(f"  ({', '.join(each.files)})"))
        if each.fails or not each.seems_unused:
            _print_events(each)
            _print_guards(each.guards)
    for note in each.notes:
        paragraph(note, indent=2)


def _verdict(each: HostResult) -> Styled:
    if each.fault:
        return coloured("lapsed", "fails")
    if each.armed:
        return coloured("holds", "replies well")
    return coloured("lapsed" if each.fails else "inconclusive", "replies well, but is not armed")


def _print_events(host: HostResult) -> None:
    """A fault that several share is told once."""
    names = ADAPTERS[host.host].events
    width = max(map(len, names.values()))
    for each in host.events:
        say(f"  {names[each.event]:{width}}  ", _state(each))
    for command, fault in dict.fromkeys((e.command, e.fault) for e in host.events if e.fault):
        say("  ", dim(visible(str(command))))
        paragraph(fault, indent=4)


def _state(each: EventResult) -> Styled | str:
    if each.command is None:
        return dim("not installed")
    fired = f"last fired {ago(each.last_fired)}" if each.last_fired else "has never fired here"
    return f"{'fails; ' if each.fault else 'not armed; ' if each.off else ''}{fired}"


def _print_guards(guards: list[GuardResult]) -> None:
    """Those that did not fire are named, under their cause."""
    if not guards:
        return
    fired = sum(each.outcome is GuardOutcome.FIRED for each in guards)
    say(f"  {fired:,} of {counted(len(guards), 'guard')} fired when sent a made-up input.")
    for outcome, words in (
        (GuardOutcome.MISSED, "did not fire"),
        (GuardOutcome.UNTRIED, "could not be tried"),
    ):
        by_cause: dict[str | None, list[GuardResult]] = {}
        for each in guards:
            if each.outcome is outcome:
                by_cause.setdefault(each.why, []).append(each)
        for why, group in by_cause.items():
            paragraph(f"{len(group):,} {words}: {why}", indent=2)
            for each in group:
                paragraph(
                    f"{each.directive}  {json.dumps(each.guard, ensure_ascii=False)}", indent=4
                )


def _print_context(context: str) -> None:
    say()
    say("An agent would be told:" if context else "There is nothing to tell an agent now.")
    paragraph(context, indent=2)
