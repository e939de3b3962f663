"""`retest report`."""

from pathlib import Path

import click
import msgspec

from retest.cli.options import json_option, load_project, source_option
from retest.cli.terminal import paragraph, print_json
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError
from retest.operations.project import Project
from retest.reports.contents import Report, gather
from retest.reports.objects import directive_object
from retest.store.folder import FOLDER
from retest.system.text import write_atomically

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
    project = load_project(sources)
    if output:
        _refuse_to_replace_input(project, output)
    contents = gather(project, personal=personal)
    if output:
        text = _render(contents, format or _BY_ENDING.get(output.suffix.lower()))
        _save(output, text.encode(errors="replace"))  # a file's name need not be UTF-8
        paragraph(f"Wrote {output}. {contents.headline}.", err=True)
    elif not as_json:
        click.echo(_render(contents, format).encode(errors="replace"), nl=False)
    if as_json:
        directives = list(map(directive_object, contents.states))
        census = msgspec.to_builtins(contents.census)
        print_json({"directives": directives, "census": census, "left_out": contents.left_out})
    if contents.personal_notice:
        paragraph(contents.personal_notice, err=True)
    if project.problems:
        raise SystemExit(RetestError.exit_code)


def _render(contents: Report, format: str | None) -> str:
    if format == "html":
        from retest.reports.page import html_report

        return html_report(contents)
    if format == "sarif":
        from retest.reports.sarif import sarif_report

        return sarif_report(contents)
    from retest.reports.markdown import markdown_report

    return markdown_report(contents)


def _refuse_to_replace_input(project: Project, output: Path) -> None:
    inputs = {
        project.root / name for name in (SHARED_FILE, LOCAL_FILE, *project.rulebook.documents)
    }
    target = output.resolve()
    stored = target.parent == project.root / FOLDER and target.name.startswith(("evid", "decis"))
    if target in inputs or stored:
        raise RetestError(f"the report is made from {output}, and won't replace it; name another")


def _save(output: Path, data: bytes) -> None:
    try:
        if output.exists() and not output.is_file():  # a pipe, or /dev/stdout
            output.write_bytes(data)
        else:
            write_atomically(output, data)
    except OSError as error:
        raise RetestError(f"{output} can't be written: {error.strerror}") from None
