"""`retest trust`."""

import click

from retest.checks.permissions import Refusal
from retest.cli.options import complete_id, here, json_option
from retest.cli.results import Printer
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, visible
from retest.operations import trust as trusting
from retest.operations.trust import Asked


@click.command()
@click.argument("ids", metavar="[ID|PATH]...", nargs=-1, shell_complete=complete_id)
@click.option("--all", "everything", is_flag=True, help="All that this project asks for now.")
@click.option("--any-commit", is_flag=True, help="Keep the grant when the project's code changes.")
@click.option("--revoke", is_flag=True, help="Take the grants back.")
@json_option
def trust(
    ids: tuple[str, ...], everything: bool, any_commit: bool, revoke: bool, as_json: bool
) -> None:
    """Let a check reach past the default sandbox, or a file outside the project be read.

    With no arguments it grants nothing, and shows what would run and with what reach. A grant is
    stored outside the project. It ends when the check or its sandbox changes and, where the
    project's code gets the reach, when that code changes. It also lists your agents' personal
    memory; one grant of a folder covers the notes that are added later.

    \b
    Examples:
      retest trust
      retest trust gpu-driver
      retest trust ~/.claude/CLAUDE.md
      retest trust --all --any-commit
    """
    listed = trusting.trust(
        here(), ids, everything=everything, any_commit=any_commit, revoke=revoke, listener=Printer()
    )
    if as_json:
        print_json({"requests": list(map(_request_object, listed))})
        return
    for each in listed:
        _print_request(each)
    if not listed:
        say("Nothing in this project reaches past the default sandbox.")
    elif not revoke and any(each.refusal for each in listed):
        paragraph(dim("Grant one with `retest trust ID`, or all with `retest trust --all`."))


def _request_object(asked: Asked) -> dict[str, object]:
    return {
        "id": asked.name,
        "commands": asked.request.commands,
        "reach": asked.request.reach,
        "trusted": asked.refusal is None,
    }


def _print_request(asked: Asked) -> None:
    name, request = bold(asked.name), asked.request
    if not request.reach:
        say(name, dim("  needs no trust"))
    elif asked.refusal:
        words = "not trusted" if asked.refusal is Refusal.NO_GRANT else asked.refusal.value
        say(name, "  ", coloured("unknown", words))
    else:
        until = " until the project's code changes" if asked.ends_with_code else ""
        say(name, "  ", coloured("holds", f"trusted{until}"))
    for way in request.reach:
        paragraph(f"It {way}.", indent=2)
    for key, command in request.commands.items():
        say(dim(f"  {key}: "), visible(command))
    say()
