"""Rules that rest on what continuous integration does."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.derived.statement import Condition, Statement, word
from retest.derive.derived.survey import Survey
from retest.derive.derived.tooling import CI_FILE
from retest.derive.recipes.tools import tools_named
from retest.probes import Exists, Matches, Probe

MOST_STEPS = 4

_GATE = (
    r"\b(?:CI|workflow|pipeline|bot)\b(?:['\u2019]s)?[^.;]{0,50}?"
    r"\b(?:fails?|rejects?|enforces?|blocks?|checks?|runs?|requires|verifies|gates?|breaks?)\b"
    r"|\b(?:enforce[ds]?|checked|verified|required|fails?|rejected|runs?|gates?|breaks?)\b"
    r"(?: \w+){0,2} (?:(?:in|by|on) )?CI\b"
)
_NO_GATE = r"\bCI (?:does not|doesn't|never|won't|will not)|\b(?:not|nothing|n't)\b[^.;]{0,30} CI\b"
_RUNNER = r"(?:make|just|task|mise run|(?:npm|pnpm|yarn|bun|uv|poetry)(?: run)?|npx|cargo|go)"
# A task called `test` is in every workflow, so that finding it there would prove nothing.
_STEP = re.compile(
    rf"{_RUNNER} (?!(?:tests?|build|check|run|install)(?: |$))(?P<task>[a-z][\w:-]{{2,}})(?: .*)?"
    r"|(?:\./)?(?P<name>\.?\w+(?:[_./-][\w-]+)+)(?:=.*)?"
)
_WORKFLOW = re.compile(r"(?i)\.github/workflows/([\w.-]+\.ya?ml)")
_PORTABILITY = r"\bpaths?\b|cross.platform|portab|separator|POSIX|runs on|works? on|support"
_ON_WINDOWS = r"(?i)\bwindows-(latest|\d)"


def gate(statement: Statement, survey: Survey) -> Iterator[Condition]:
    if not re.search(_GATE, statement.context, re.IGNORECASE) or statement.says(_NO_GATE):
        return
    if statement.recalls(0):
        return
    # "Update `NEWS.md`. CI fails otherwise." names its step in the sentence before.
    if not statement.says(_GATE) and not re.search(
        r"\bCI (?:will )?(?:fail|reject)", statement.context
    ):
        return
    steps = [
        found["task"] or found["name"]
        for span in statement.spans
        if (found := _STEP.fullmatch(span.text))
    ]
    for step in [*steps, *tools_named(statement)][:MOST_STEPS]:
        if _WORKFLOW.fullmatch(step):
            probes = survey.anchored(step, partial(_workflow, step))
        else:
            probes = survey.anchored(
                step, partial(_run_by_ci, step), partial(_left_ci, step, survey)
            )
        if probes:
            yield Condition(step, f"CI has `{step}`", probes)


def platform(statement: Statement, survey: Survey) -> Iterator[Condition]:
    if not re.search(r"\bWindows\b", statement.prose) or not statement.says(_PORTABILITY):
        return

    def look(survey: Survey) -> tuple[Probe, ...] | None:
        for file in _in_ci("windows", survey):
            if re.search(_ON_WINDOWS, survey.tooling[file]):
                return (Matches(_with_siblings(file), _ON_WINDOWS),)
        return None

    if probes := survey.anchored("Windows", look, lambda: not survey.tooling_with("windows")):
        yield Condition("Windows", "CI runs on Windows", probes)


def _in_ci(text: str, survey: Survey) -> list[str]:
    return [file for file in survey.tooling_with(text) if CI_FILE.match(file)]


def _with_siblings(file: str) -> str:
    """Steps move between workflows, which changes nothing."""
    return ".github/workflows/*" if file.startswith(".github/workflows/") else file


def _workflow(path: str, survey: Survey) -> tuple[Probe, ...] | None:
    return (Exists(path),) if path in survey.tree.files else None


def _run_by_ci(step: str, survey: Survey) -> tuple[Probe, ...] | None:
    pattern = rf"(?i)^[^#\n]*{word(step)}"
    for file in _in_ci(step, survey):
        if re.search(pattern, survey.tooling[file], re.MULTILINE):
            return Exists(_with_siblings(file)), Matches(_with_siblings(file), pattern)
    return None


def _left_ci(step: str, survey: Survey) -> bool:
    """CI may still reach a step through a script, unless only its own definition names it."""
    files = survey.tooling_with(step)
    lines = (line for file in files for line in survey.tooling[file].lower().split("\n"))
    naming = (line for line in lines if step.lower() in line and not line.startswith(".phony"))
    return sum(1 for _ in naming) <= 1
