"""`retest show`."""

from pathlib import Path

import click

from retest.cli.options import here, id_argument, json_option, source_option
from retest.cli.results import Printer, print_losses
from retest.cli.story import (
    print_check,
    print_decisions,
    print_evidence,
    print_history,
    print_rule,
    print_text,
)
from retest.cli.terminal import dim, paragraph, print_json
from retest.operations import status as looking
from retest.reports.objects import decision_object, directive_object, evidence_object, losses_object
from retest.store.authored import LineRemark

_WHY_UNCHECKED = {
    LineRemark.TASTE: "a matter of taste",
    LineRemark.OUTSIDE: "a matter of facts outside the project",
    LineRemark.IRREVERSIBLE: "irreversible",
    LineRemark.FILLER: "text that states nothing",
}


@click.command()
@id_argument
@source_option
@json_option
def show(id: str, sources: tuple[Path, ...], as_json: bool) -> None:
    """Tell one rule's story: its reason, its check, its evidence, and what people decided.

    \b
    Example:
      retest show use-venv
    """
    done = looking.show(here(sources), id, listener=Printer())
    state, history = done.state, done.history
    if as_json:
        print_json(
            {
                "directive": directive_object(state),
                "text": state.directive.text or None,
                "evidence": [evidence_object(record) for record in history if not record.proof],
                "proofs": [evidence_object(record) for record in history if record.proof],
                "decisions": list(map(decision_object, state.decisions)),
                "unchecked_because": done.unchecked_because,
                **losses_object(done.losses),
            }
        )
    else:
        print_rule(state)
        print_text(state)
        print_losses(done.losses)
        print_check(state)
        if whys := " or ".join(_WHY_UNCHECKED[why] for why in done.unchecked_because):
            paragraph(dim(f"An agent wrote no check for it, taking it for {whys}."), indent=2)
        print_evidence(state)
        print_decisions(state)
        print_history(history)
    raise SystemExit(done.exit_code)
