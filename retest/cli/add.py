"""`retest add`."""

import re
import tomllib
from pathlib import Path
from typing import Any

import click

from retest.cli.options import here, json_option
from retest.cli.results import print_problem
from retest.cli.terminal import coloured, dim, paragraph, print_json, say
from retest.model.directive import Kind
from retest.model.errors import RetestError
from retest.model.evidence import Outcome
from retest.model.status import State, Status
from retest.operations import add as adding
from retest.operations.add.vetting import Verdict
from retest.reports.objects import results_object
from retest.reports.wording import meaning

_LABEL_WIDTH = len(Outcome.INCONCLUSIVE) + 2


@click.command()
@click.argument("id")
@click.option("--rule", metavar="TEXT", help="The rule, or a unique part of it in --source.")
@click.option("--reason", metavar="TEXT", help="Why the rule exists.")
@click.option("--source", type=click.Path(exists=True, dir_okay=False), help="The file it is in.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Else, the check's.")
@click.option(
    "--holds-while",
    "probes",
    metavar="PROBE",
    multiple=True,
    help="A command that exits 0 while the reason holds, or a probe in braces.",
)
@click.option("--obey", metavar="CMD", help="A violation's control, which obeys the rule.")
@click.option("--violate", metavar="CMD", help="The same, breaking the rule.")
@click.option("--harm", metavar="RE", help="What the violation prints when it does harm.")
@click.option("--lapses-after", metavar="CMD", help="A change that must make the check lapse.")
@click.option("--dry-run", is_flag=True, help="Try the check and print its entry; store nothing.")
@json_option
def add(
    id: str,
    source: str | None,
    probes: tuple[str, ...],
    obey: str | None,
    violate: str | None,
    harm: str | None,
    lapses_after: str | None,
    dry_run: bool,
    as_json: bool,
    **text: str | None,
) -> None:
    """Try a rule's check, and add both to retest.toml.

    ID is a new name, with --rule; or the id of a rule that `retest status` already lists.

    Nothing is added if the check is inconclusive (exit 3), or if it can't fail, replaces a
    written check or would close an open lapse (exit 2). Otherwise it exits as `run` does.
    A refused entry is printed, so one that can't be tried here can be pasted in by hand.

    \b
    Examples:
      retest add use-venv --rule "Always run the tests in the venv." \\
        --holds-while '{ fails = "python3 -m flask", saying = "No module" }'
      retest add serial --rule "Never run the tests in parallel." --dry-run \\
        --obey "pytest -q" --violate "pytest -q -n 4" --harm "already in use"
      retest add no-force-push --rule "Never force-push." --kind irreversible
    """
    location = here()
    written = [_probe(probe) for probe in probes]
    keys = _given(
        source=_source(location.root, source) if source else None,
        **text,
        holds_while=written[0] if len(written) == 1 else written or None,
        violation=_given(obey=obey, violate=violate, harm=harm) or None,
        lapses_after=lapses_after,
    )
    done = adding.add(location, id, keys, dry_run, None if as_json else _print_trials)
    if as_json:
        listed = results_object(done.unread, done.evidence, [done.state] if done.state else [])
        print_json(listed | {"draft": done.verdict.as_json()})
    elif done.state:
        _print_saved(done.verdict, done.state)
        for problem in done.unread.problems:
            print_problem(problem)
    else:
        _print_unsaved(done.verdict)
    raise SystemExit(done.exit_code)


def _print_saved(verdict: Verdict, state: State) -> None:
    status = coloured(state.status, state.status.label)
    say(f"Added {verdict.draft.id} to {verdict.draft.file}: ", status, ".")
    if state.status is not Status.HOLDING:
        paragraph(dim(meaning(state)))


def _print_unsaved(verdict: Verdict) -> None:
    say("\n" if verdict.trials else "", verdict.entry)
    if verdict.refusal:
        paragraph(f"Not added: {verdict.refusal}.", err=True)
    else:
        paragraph(f"Without --dry-run, this would be added to {verdict.draft.file}.")
    if verdict.is_inconclusive:
        paragraph(
            "Mend that and add it again. If the check is right but can't be tried here, a "
            f"person can paste the entry above into {verdict.draft.file}.",
            err=True,
        )


def _print_trials(verdict: Verdict) -> None:
    for trial in verdict.trials:
        seen = trial.seen
        label = coloured(seen.outcome, seen.outcome.ljust(_LABEL_WIDTH))
        if trial.proof and seen.outcome is not Outcome.INCONCLUSIVE:
            proved = seen.outcome is Outcome.LAPSED
            words = "able to fail" if proved else "did not fail"
            label = coloured("holds" if proved else "lapsed", words.ljust(_LABEL_WIDTH))
        how = ", ".join(filter(None, ("proof" if trial.proof else trial.method, seen.backend)))
        say(label, verdict.draft.id, dim(f"  ({how})"))
        if not (verdict.failed and seen.detail == verdict.failed.seen.detail):
            paragraph(seen.detail, indent=_LABEL_WIDTH)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _probe(typed: str) -> Any:
    # A shell's `{ cmd; }` group is a command too.
    if not re.match(r"\s*\{\s*\w+\s*=.*\}\s*$", typed, re.DOTALL) or re.search(
        r";\s*\}\s*$", typed
    ):
        return typed
    try:
        return tomllib.loads(f"probe = {typed}")["probe"]
    except tomllib.TOMLDecodeError as error:
        example = """'{ exists = "uv.lock" }'"""
        raise RetestError(f"--holds-while is not a TOML table ({error}); try {example}") from None


def _source(root: Path, typed: str) -> str:
    real = Path(typed).resolve()
    return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()
