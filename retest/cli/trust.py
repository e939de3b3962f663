"""`retest trust`."""

import os
from collections.abc import Iterator

import click

from retest.checks.permissions import Refusal, Request, file_request
from retest.cli.options import complete_id, json_option, load_project
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, visible
from retest.config.loading import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError
from retest.operations.project import Project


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
    project's code gets the reach, when that code changes.

    \b
    Examples:
      retest trust
      retest trust gpu-driver
      retest trust --all --any-commit
    """
    if revoke and not (ids or everything):
        raise RetestError("--revoke needs an id or a path, or --all")
    project = load_project()
    asked = dict(_requests(project))
    chosen = dict(_named(project, asked, id) for id in ids) if ids else asked
    if revoke and everything:
        project.trust.clear()
    for request in chosen.values() if ids or everything else ():
        if revoke:
            project.trust.update(request.subject, None)
        elif request.reach:
            project.permissions.grant(request, any_commit)
    listed = [
        {
            "id": name,
            "commands": request.commands,
            "reach": request.reach,
            "trusted": not request.reach or project.permissions.refusal(request) is None,
        }
        for name, request in chosen.items()
    ]
    if as_json:
        print_json({"requests": listed})
        return
    for name, request in chosen.items():
        _print_request(project, name, request)
    if not chosen:
        say("Nothing in this project reaches past the default sandbox.")
    elif not (revoke or all(each["trusted"] for each in listed)):
        paragraph(dim("Grant one with `retest trust ID`, or all with `retest trust --all`."))


def _requests(project: Project) -> Iterator[tuple[str, Request]]:
    for directive in project.directives:
        if directive.testable and (request := project.permissions.request(directive)).reach:
            yield directive.id, request
    if credentials := project.permissions.credential_request():
        yield credentials.subject, credentials
    configs = (os.path.realpath(project.root / name) for name in (SHARED_FILE, LOCAL_FILE))
    read = (*configs, *project.rulebook.documents, *sorted(project.rulebook.untrusted))
    for path in read:
        if not (project.root / path).is_relative_to(project.root):
            yield path, file_request(path)


def _named(project: Project, asked: dict[str, Request], typed: str) -> tuple[str, Request]:
    path = os.path.realpath(os.path.expanduser(typed))
    for name in (typed, path):
        if name in asked:
            return name, asked[name]
    try:
        directive = project.find(typed)
    except RetestError:
        if os.path.isfile(path) and not path.startswith(f"{project.root}/"):
            return path, file_request(path)
        raise
    return directive.id, project.permissions.request(directive)


def _print_request(project: Project, name: str, request: Request) -> None:
    grant = project.trust.grant_for(request.subject)
    if not request.reach:
        say(bold(name), dim("  needs no trust"))
    elif refusal := project.permissions.refusal(request):
        words = "not trusted" if refusal is Refusal.NO_GRANT else refusal.value
        say(bold(name), "  ", coloured("unknown", words))
    else:
        until = " until the project's code changes" if grant and grant.code else ""
        say(bold(name), "  ", coloured("holds", f"trusted{until}"))
    for way in request.reach:
        paragraph(f"It {way}.", indent=2)
    for key, command in request.commands.items():
        say(dim(f"  {key}: "), visible(command))
    say()
