"""Statements that leave a job to a workflow, a bot or a git hook."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Exists
from retest.repo.view import Repo

_WORKFLOW = re.compile(
    r"(?:`(?P<quoted>[\w-]{3,60})`|(?<![\w`/.-])(?P<bare>\w{1,30}(?:-\w{1,30}){1,4}))"
    r" (?:GitHub Actions? workflow|GitHub Action|(?:CI )?workflow)\b"
)
_HOOK_FILES = (
    *(".pre-commit-config.y*ml", "prek.toml", "hk.pkl", "*lefthook.*", ".overcommit.yml"),
    *(".husky/pre-*", "*hooks/pre-*", "*/*hooks/pre-*", ".config/lefthook.*"),
)
# What it is called, the files that set it up, and words that show it to be set up some other way.
_SERVICES = (
    (re.compile(r"\bDependabot\b"), (".github/dependabot.y*ml",), ()),
    (re.compile(r"\bRenovate\b"), ("*renovate*", ".github/renovate*"), ("renovate",)),
    (re.compile(r"\bpre-commit (?:run|install)\b"), _HOOK_FILES[:1], ("pre-commit-config",)),
    (
        re.compile(r"(?i)\b(?:pre-commit|pre-push|git) hooks?\b"),
        _HOOK_FILES,
        ("pre-commit", "pre-push", "hookspath", "git-hooks", "husky", "prek"),
    ),
)


def automation(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in _WORKFLOW.finditer(sentence.text):
        name = found["quoted"] or found["bare"]
        if stance_at(sentence, *found.span()).is_asserted:
            yield from _set_up(name, [f".github/workflows/{name}.y*ml"], [name], repo)
    for pattern, files, traces in _SERVICES:
        if (named := pattern.search(sentence.text)) and stance_at(
            sentence, *named.span()
        ).is_asserted:
            yield from _set_up(named[0], files, traces, repo)


def _set_up(
    claim: str, files: Sequence[str], traces: Sequence[str], repo: Repo
) -> Iterator[Condition]:
    look = partial(_first_present, files)
    if glob := repo.now_or_earlier(claim, look, lambda: not any(map(repo.tooling.naming, traces))):
        yield Condition(claim, f"the project has {glob}", (Exists(glob),))


def _first_present(globs: Sequence[str], repo: Repo) -> str | None:
    return next((glob for glob in globs if repo.paths.files_matching(glob)), None)
