"""`retest export` and `retest import`."""

import sys
from pathlib import Path

import click

from retest.cli.options import here, json_option
from retest.cli.terminal import paragraph, print_json
from retest.model.errors import RetestError
from retest.model.units import counted
from retest.operations.exchange import export_evidence, import_evidence


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to stdout.",
)
@json_option
def export(output: Path | None, as_json: bool) -> None:
    """Write all the evidence as JSON Lines, a line a record, for `retest import`.

    \b
    Examples:
      retest export -o evidence.jsonl
      ssh builder retest -C project export | retest import -
    """
    output = None if output == Path("-") else output
    if as_json and not output:
        raise RetestError("--json needs -o FILE, since the records themselves go to stdout")
    count = export_evidence(here(), output or sys.stdout.buffer)
    if as_json:
        print_json({"exported": count})
    elif output:
        paragraph(f"Exported {counted(count, 'record')} to {output}.")


@click.command("import")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
)
@json_option
def import_(files: tuple[str, ...], as_json: bool) -> None:
    """Merge evidence that `retest export` wrote elsewhere. `-` is stdin.

    Order and repeats make no difference. If any line is damaged, it is named and nothing is
    imported.

    \b
    Examples:
      retest import evidence.jsonl
      retest import ci.jsonl laptop.jsonl --json
    """
    done = import_evidence(here(), files)
    if as_json:
        print_json({"imported": done.added, "known": done.known})
    else:
        known = f"; {done.known:,} already known" if done.known else ""
        paragraph(f"Imported {counted(done.added, 'new record')}{known}.")
