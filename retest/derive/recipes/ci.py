"""Rules that rest on what continuous integration does."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, Probes, still_has
from retest.derive.recipes.tools import tools_named
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Exists, Matches
from retest.repo.tooling import CI_FILE
from retest.repo.view import Repo
from retest.system.patterns import word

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


def gate(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    if not re.search(_GATE, sentence.context, re.IGNORECASE) or sentence.says(_NO_GATE):
        return
    if stance_at(sentence, 0, 0).is_past:
        return
    # "Update `NEWS.md`. CI fails otherwise." names its step in the sentence before.
    if not sentence.says(_GATE) and not re.search(
        r"\bCI (?:will )?(?:fail|reject)", sentence.context
    ):
        return
    steps = [
        found["task"] or found["name"]
        for span in sentence.code_spans
        if (found := _STEP.fullmatch(span.text))
    ]
    for step in [*steps, *tools_named(sentence)][:MOST_STEPS]:
        if _WORKFLOW.fullmatch(step):
            probes = repo.now_or_earlier(step, partial(_workflow, step))
        else:
            probes = repo.now_or_earlier(
                step, partial(_run_by_ci, step), partial(_left_ci, step, repo)
            )
        if probes:
            yield Condition(step, f"CI has `{step}`", probes)


def platform(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    if not re.search(r"\bWindows\b", sentence.prose) or not sentence.says(_PORTABILITY):
        return

    def look(repo: Repo) -> Probes | None:
        for file in _in_ci("windows", repo):
            if re.search(_ON_WINDOWS, repo.tooling.text(file)):
                return (Matches(_with_siblings(file), _ON_WINDOWS, "a Windows runner"),)
        return None

    if probes := repo.now_or_earlier("Windows", look, lambda: not repo.tooling.naming("windows")):
        yield Condition("Windows", "CI runs on Windows", probes)


def _in_ci(text: str, repo: Repo) -> list[str]:
    return [file for file in repo.tooling.naming(text) if CI_FILE.match(file)]


def _with_siblings(file: str) -> str:
    """Steps move between workflows, which changes nothing."""
    return ".github/workflows/*" if file.startswith(".github/workflows/") else file


def _workflow(path: str, repo: Repo) -> Probes | None:
    return (Exists(path),) if path in repo.tree.files else None


def _run_by_ci(step: str, repo: Repo) -> Probes | None:
    pattern = rf"(?i)^[^#\n]*{word(step)}"
    for file in _in_ci(step, repo):
        if re.search(pattern, repo.tooling.text(file), re.MULTILINE):
            return still_has(_with_siblings(file), pattern, f"`{step}`, outside comments")
    return None


def _left_ci(step: str, repo: Repo) -> bool:
    """CI may still reach a step through a script, unless only its own definition names it."""
    files = repo.tooling.naming(step)
    lines = (line for file in files for line in repo.tooling.text(file).lower().split("\n"))
    naming = (line for line in lines if step.lower() in line and not line.startswith(".phony"))
    return sum(1 for _ in naming) <= 1
