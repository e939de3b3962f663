"""`retest doctor`."""

import click

from retest.cli.options import here, json_option
from retest.cli.terminal import Styled, paragraph, print_json, say, table
from retest.operations import doctor as examining
from retest.operations.doctor import Component


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check what works on this machine.

    Starts a sandbox on each back end, and says which caps it can't enforce. Exits 2 for a fault
    in the configuration, and 3 if the ledger or the sandbox that a sweep would use is unusable.

    \b
    Examples:
      retest doctor
      RETEST_BACKEND=unshare retest doctor --json
    """
    done = examining.doctor(here())
    if as_json:
        print_json({"parts": done.parts, "differences": done.differences})
    else:
        table([(part.name, _verdict(part), part.detail) for part in done.parts])
        for difference in done.differences:
            say()
            paragraph(f"Inconclusive in the sandbox: {difference}.")
    raise SystemExit(done.exit_code)


def _verdict(part: Component) -> Styled:
    return Styled("works", "green") if part.works else Styled("fails", "red")
