"""`retest report`."""

from pathlib import Path

import click
import msgspec

from retest.cli.options import here, json_option, source_option
from retest.cli.results import Printer
from retest.cli.terminal import paragraph, print_json
from retest.model.errors import RetestError
from retest.reports.objects import directive_object
from retest.reports.writing import write_report

_BY_ENDING = {".html": "html", ".htm": "html", ".sarif": "sarif", ".json": "sarif"}


@click.command()
@click.option(
    "--format",
    type=click.Choice(["html", "markdown", "sarif"]),
    help="By default, what FILE's ending says, or else markdown.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write to this file instead of stdout.",
)
@click.option("--personal", is_flag=True, help="Include rules that the repository does not share.")
@source_option
@json_option
def report(
    format: str | None,
    output: Path | None,
    personal: bool,
    sources: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Write a report of the evidence so far. Nothing is tested.

    A report gets forwarded, so rules from files that are outside the project, or that git
    ignores, are left out and counted unless you ask for them.

    \b
    Examples:
      retest report -o retest.html
      retest report --format sarif -o retest.sarif
      retest report --personal --source ~/.claude/CLAUDE.md -o mine.html
    """
    output = None if output == Path("-") else output
    if as_json and format and not output:
        raise RetestError("--json and --format both want stdout; give the report a file with -o")
    if output:
        format = format or _BY_ENDING.get(output.suffix.lower(), "markdown")
    elif not as_json:
        format = format or "markdown"
    done = write_report(here(sources), format, output, personal, Printer())
    if output:
        paragraph(f"Wrote {output}. {done.headline}.", err=True)
    elif not as_json:
        click.echo(done.document, nl=False)
    if as_json:
        directives = list(map(directive_object, done.states))
        census = msgspec.to_builtins(done.census)
        print_json({"directives": directives, "census": census, "left_out": done.left_out})
    if done.personal_notice:
        paragraph(done.personal_notice, err=True)
    raise SystemExit(done.exit_code)
