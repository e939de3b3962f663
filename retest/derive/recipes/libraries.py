"""Statements that name a library."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Dependency
from retest.repo.tools import KNOWN
from retest.repo.view import Repo


def names_in(sentence: Passage, repo: Repo) -> Iterator[str]:
    names = (
        _import_name(found["name"]) for found in cue("libraries.choice").finditer(sentence.text)
    )
    # Most are common words, which are on a great many lines of code and in the tooling too.
    return (name for name in names if not repo.tooling.naming(name))


def choice(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """Ordering one library over another has a reason while the project depends on the first."""
    for found in cue("libraries.choice").finditer(sentence.text):
        name = found["name"]
        if not stance_at(sentence, *found.span("name")).is_asserted:
            continue
        gone = partial(repo.is_nowhere, _import_name(name))
        if required := repo.now_or_earlier(name, partial(_required, name), gone):
            yield Condition(name, f"the project uses {required}", (Dependency(required),))


def mention(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """A line such as "Validation: Zod", once Zod has gone from the manifests and the code."""
    for found in cue("libraries.named").finditer(sentence.text):
        name = found["quoted"] or found["proper"] or found["plain"]
        required, seen = _required(name, repo), None
        former = None if required else repo.former_dependencies.get(name.lower())
        if not (required or former) or name.lower() in KNOWN.tools:
            continue
        if not stance_at(sentence, found.end() - 1, found.end()).is_asserted:
            continue
        if former and all(repo.symbols.is_absent(_import_name(n)) for n in (name, name.lower())):
            required = repo.earlier(name, partial(_required, former))
            seen = f"{required} was a dependency, and is now in no manifest and no code"
        if required:
            yield Condition(name, f"the project uses {name}", (Dependency(required),), seen)


def _required(name: str, repo: Repo) -> str | None:
    return next((each.name for each in repo.dependencies.named(name)), None)


def _import_name(package: str) -> str:
    return max(re.findall(r"[A-Za-z0-9_]+", package), key=len, default="_")
