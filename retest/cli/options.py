"""The options and the project that commands share."""

from collections.abc import Sequence
from pathlib import Path

import click

from retest.cli.results import Printer
from retest.model.errors import RetestError
from retest.model.units import parse_duration
from retest.operations.job import Location
from retest.operations.project import Project


class Duration(click.types.StringParamType):
    """Checked, and left as it was typed."""

    name = "duration"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            parse_duration(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)
        return value


def complete_id(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        project = Project.load(Path(context.find_root().params.get("directory") or "."))
        return [directive.id for directive in project.directives if directive.id.startswith(typed)]
    except RetestError:
        return []


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
source_option = click.option(
    "--source",
    "sources",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also read this file or folder, such as personal memory.",
)
id_argument = click.argument("id", shell_complete=complete_id)
ids_argument = click.argument(
    "ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id
)


def here(sources: Sequence[Path] = ()) -> Location:
    return Location.around(Path.cwd(), sources)


def load_project(sources: Sequence[Path] = ()) -> Project:
    """The project here, closed with the command. Its bad input is reported on stderr."""
    return click.get_current_context().with_resource(here(sources).read(Printer()))
