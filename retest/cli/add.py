"""`retest add`."""

import re
import tomllib
from pathlib import Path
from typing import Any

import click

from retest.cli.options import here, json_option
from retest.cli.results import print_problem
from retest.cli.terminal import coloured, dim, paragraph, print_json, say
from retest.model.check import Check, Violation
from retest.model.directive import Kind
from retest.model.errors import RetestError
from retest.model.evidence import Outcome
from retest.model.status import State, Status
from retest.operations import add as adding
from retest.operations.add.vetting import Verdict
from retest.probes import BY_KEY
from retest.reports.objects import results_object
from retest.reports.wording import meaning

_ORDER = (
    "source",
    "rule",
    "text",
    "reason",
    "kind",
    *Check.__struct_fields__,
    "watch",
    "family",
    "weight",
)
# The shell's own `[ "$a" ]` has a space after its bracket, and no table or comma.
_TOML = re.compile(
    r"""\s*(?:\{\s*\w+\s*=.*\}|\[(?:\s*\{\s*\w+\s*=|["']|\s+(?:"[^"]*"|'[^']*')\s*,).*\])\s*""",
    re.DOTALL,
)
_SHELL_GROUP = re.compile(r";\s*\}\s*$")  # `{ a=1; cmd; }`
_LABEL_WIDTH = len(Outcome.INCONCLUSIVE) + 2


@click.command()
@click.argument("id")
@click.option("--rule", metavar="TEXT", help="The rule, or a unique part of it in --source.")
@click.option(
    "--text", metavar="TEXT", help="In place of --rule: a description, to add as a claim."
)
@click.option("--reason", metavar="TEXT", help="Why the rule exists.")
@click.option("--source", type=click.Path(exists=True, dir_okay=False), help="The file it is in.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Else, the check's.")
@click.option(
    "--holds-while",
    metavar="PROBE",
    multiple=True,
    help="A command that exits 0 while the reason holds, or a probe in braces.",
)
@click.option("--obey", metavar="CMD", help="A violation's control, which obeys the rule.")
@click.option("--violate", metavar="CMD", help="The same, breaking the rule.")
@click.option("--harm", metavar="RE", help="What the violation prints when it does harm.")
@click.option("--fetch", metavar="CMD", help="Gets what a violation needs, with the network.")
@click.option("--setup", metavar="CMD", help="Runs before each arm of a violation.")
@click.option("--verify", metavar="CMD", help="Runs after each arm, and fails on harm.")
@click.option("--slower-than", metavar="LIMIT", help="The harm is slowness: 30s, or 3x.")
@click.option("--trials", type=int, metavar="N", help="Times to try a violation that passes.")
@click.option("--only-if", metavar="PROBE", multiple=True, help="Where the rule applies.")
@click.option("--lapses-after", metavar="CMD", help="A change that must make the check lapse.")
@click.option("--timeout", metavar="TIME", help="For each command, such as 30s.")
@click.option("--sandbox", metavar="NAME", help="The sandbox to run in.")
@click.option(
    "--service", "services", metavar="NAME", multiple=True, help="A [service.NAME] that it needs."
)
@click.option("--on-host", is_flag=True, default=None, help="Run the predicate in no sandbox.")
@click.option("--watch", metavar="GLOB", multiple=True, help="A change here brings a test forward.")
@click.option("--family", metavar="NAME", help="Rules that tend to lapse alike.")
@click.option("--weight", type=float, metavar="N", help="How much a late lapse would cost.")
@click.option("--by-agent", is_flag=True, help="An agent wrote it, and may revise it later.")
@click.option("--dry-run", is_flag=True, help="Try the check and print its entry; store nothing.")
@json_option
def add(id: str, by_agent: bool, dry_run: bool, as_json: bool, **typed: Any) -> None:
    """Try the check of a rule or a claim, and add both to retest.toml.

    ID is a new name, with --rule or --text; or the id of a rule that `retest status` already lists.

    Nothing is added if the check is inconclusive (exit 3), or if it can't fail, replaces a
    written check or would close an open lapse (exit 2). Otherwise it exits as `run` does.
    A refused entry is printed, so one that can't be tried here can be pasted in by hand.

    \b
    Examples:
      retest add use-venv --rule "Always run the tests in the venv." \\
        --holds-while '{ fails = "python3 -m flask", saying = "No module" }'
      retest add serial --rule "Never run the tests in parallel." --dry-run \\
        --obey "pytest -q" --violate "pytest -q -n 4" --harm "already in use"
      retest add locales --text "There are 7 locales" --source AGENTS.md \\
        --holds-while '{ names = "src/locales/*.json", count = 7 }'
      retest add no-force-push --rule "Never force-push." --kind irreversible
    """
    given = [flag for flag in Violation.__struct_fields__ if typed.get(flag) is not None]
    if given and (lacking := [f"--{arm}" for arm in ("obey", "violate") if arm not in given]):
        raise RetestError(f"a violation runs one task both ways; add {' and '.join(lacking)}")
    location = here()
    keys = entry_keys(location.root, typed)
    done = adding.add(location, id, keys, dry_run, None if as_json else _print_trials, by_agent)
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
    print_warnings(verdict)


def print_warnings(verdict: Verdict) -> None:
    for warning in verdict.warnings:
        paragraph(coloured(Outcome.INCONCLUSIVE, f"Warning: {warning}."))


def entry_keys(root: Path, typed: dict[str, Any]) -> dict[str, Any]:
    """In the order of the manual, whatever the order of the flags."""
    given = {key: value for key, value in typed.items() if value not in (None, ())}
    if violation := {key: given[key] for key in Violation.__struct_fields__ if key in given}:
        given["violation"] = violation
    for key in given.keys() & {"holds_while", "only_if"}:
        probes = [probe for each in given[key] for probe in _probes(each, key)]
        given[key] = probes[0] if len(probes) == 1 else probes
    if "services" in given:
        given["services"] = list(given["services"])
    if "source" in given:
        given["source"] = _source(root, given["source"])
    return {key: given[key] for key in _ORDER if key in given}


def _probes(typed: str, key: str) -> list[Any]:
    """A command, or else one probe or a list of them as `retest.toml` has them."""
    if probe := _without_braces(typed):
        return [probe]
    if not _TOML.fullmatch(typed) or _SHELL_GROUP.search(typed):
        return [typed]
    try:
        value = tomllib.loads(f"probe = {typed.strip()}")["probe"]
    except tomllib.TOMLDecodeError as error:
        example = """'{ exists = "uv.lock" }'"""
        flag = key.replace("_", "-")
        raise RetestError(
            f"--{flag} is not a TOML table or list ({error}); try {example}"
        ) from None
    return value if isinstance(value, list) else [value]


def _without_braces(typed: str) -> dict[str, Any] | None:
    """Such as `exists = "uv.lock"`, which as a command could test nothing."""
    try:
        table: dict[str, Any] = tomllib.loads(f"probe = {{ {typed.strip()} }}")["probe"]
    except tomllib.TOMLDecodeError:
        return None
    return table if table.keys() & BY_KEY.keys() else None


def _source(root: Path, typed: str) -> str:
    real = Path(typed).resolve()
    return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()
