"""Statements that leave a job to a workflow, a bot or a git hook."""

from collections.abc import Iterator, Sequence
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Exists
from retest.repo.tools import KNOWN
from retest.repo.view import Repo


def automation(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in cue("automation.workflow").finditer(sentence.text):
        name = found["quoted"] or found["bare"]
        if stance_at(sentence, *found.span()).is_asserted:
            yield from _set_up(name, [f".github/workflows/{name}.y*ml"], [name], repo)
    for service in KNOWN.services:
        named = cue(service.cue).search(sentence.text)
        if named and stance_at(sentence, *named.span()).is_asserted:
            yield from _set_up(named[0], service.files, service.traces, repo)


def _set_up(
    claim: str, files: Sequence[str], traces: Sequence[str], repo: Repo
) -> Iterator[Condition]:
    look = partial(_first_present, files)
    if glob := repo.now_or_earlier(claim, look, lambda: not any(map(repo.tooling.naming, traces))):
        yield Condition(claim, f"the project has {glob}", (Exists(glob),))


def _first_present(globs: Sequence[str], repo: Repo) -> str | None:
    return next((glob for glob in globs if repo.paths.files_matching(glob)), None)
