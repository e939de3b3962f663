"""Rules that rest on what continuous integration does."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse, islice

from retest.derive.recipes.condition import Condition, Probes, in_code, still_has
from retest.derive.recipes.tools import tools_named
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Exists
from retest.repo.code.commentary import without_comments
from retest.repo.tooling import CI_FILE
from retest.repo.view import Repo
from retest.system.patterns import word

MOST_STEPS = 4

# It goes into a probe, and so into stored fingerprints: it can't be respelt.
_ON_WINDOWS = r"(?i)\bwindows-(latest|\d)"
# The next item of a list, or the next job.
_NEXT_STEP = re.compile(r"\n(?= *- [\w-]+:| {0,2}[\w-]+: *\n)")


def enforced(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    # "Update `NEWS.md`. CI fails otherwise." names its step in the sentence before.
    if not cue("ci.gate").search(sentence.context) or not (
        sentence.says("ci.gate") or cue("ci.failure").search(sentence.context)
    ):
        return
    if sentence.says("ci.no_gate") or stance_at(sentence, 0, 0).is_past:
        return
    commands = filter(None, (cue("ci.step").fullmatch(span.text) for span in sentence.code_spans))
    steps = {found["task"] or found["name"]: found["runner"] or "" for found in commands}
    steps |= {tool: "" for tool in tools_named(sentence) if tool not in steps}
    run: dict[str, Probes] = {}
    for step, runner in islice(steps.items(), MOST_STEPS):
        if cue("ci.workflow_file").fullmatch(step):
            if probes := repo.now_or_earlier(step, partial(_workflow, step)):
                yield Condition(step, f"CI has `{step}`", probes, is_reason=False)
            continue
        look = partial(_run_by_ci, step, runner.partition(" ")[0])
        if probes := repo.now_or_earlier(step, look, partial(_left_ci, step, repo)):
            run[step] = probes
    has_every_task = all(step in run for step, runner in steps.items() if runner)
    is_reason = has_every_task and not sentence.says("ci.manner")
    for step, probes in run.items():
        yield Condition(step, f"CI runs `{step}`", probes, is_reason=is_reason)


def platform(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    if not (sentence.says("ci.windows") and sentence.says("ci.portability")):
        return
    if sentence.says("ci.not_for_windows"):
        return

    def look(repo: Repo) -> Probes | None:
        for file in _in_ci("windows", repo):
            if re.search(_ON_WINDOWS, without_comments(file, repo.tooling.text(file))):
                return (in_code(_with_siblings(file), _ON_WINDOWS, "a Windows runner"),)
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


def _run_by_ci(step: str, runner: str, repo: Repo) -> Probes | None:
    naming = re.compile(rf"(?i)(?<!-){word(step)}(?!-)")
    for file in _in_ci(step, repo):
        if any(runner in line and naming.search(line) for line in _gates_in(file, repo)):
            return still_has(_with_siblings(file), _naming(step), f"`{step}`, outside comments")
    return None


def _naming(step: str) -> str:
    return rf"(?i)^[^#\n]*{word(step)}"


def _gates_in(file: str, repo: Repo) -> Iterator[str]:
    """The lines of a workflow that can fail it."""
    text = repo.tooling.text(file)
    if "workflow_dispatch" in text and not cue("ci.unattended").search(text):
        return
    for step in filterfalse(cue("ci.cannot_fail").search, _NEXT_STEP.split(text)):
        for line in (line.partition("#")[0] for line in step.split("\n")):
            if not (cue("ci.runs_nothing").match(line) or cue("ci.failure_ignored").search(line)):
                yield line


def _left_ci(step: str, repo: Repo) -> bool:
    """CI may still reach a step through a script, unless only its own definition names it."""
    if any(re.search(_naming(step), repo.tooling.text(f), re.M) for f in _in_ci(step, repo)):
        return False  # an idle mention would pass its old check
    files = repo.tooling.naming(step)
    lines = (line for file in files for line in repo.tooling.text(file).lower().split("\n"))
    naming = (line for line in lines if step.lower() in line and not line.startswith(".phony"))
    return sum(1 for _ in naming) <= 1
