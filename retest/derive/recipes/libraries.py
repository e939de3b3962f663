"""Statements that name a library."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.derive.recipes.library_traces import has_left_a_trace, import_name
from retest.language.cues import cue
from retest.language.phrases import phrase_around
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance, stance_at
from retest.model.directive import plain
from retest.probes import Dependency
from retest.repo.tools import KNOWN
from retest.repo.view import Repo

_LONGEST_FIRST = sorted(KNOWN.libraries, key=len, reverse=True)
_EVERYDAY = re.compile(rf"(?<![\w/.@-])(?:{'|'.join(map(re.escape, _LONGEST_FIRST))})(?![\w/-])")


def names_in(sentence: Passage, repo: Repo) -> Iterator[str]:
    names = (
        import_name(found["name"]) for found in cue("libraries.choice").finditer(sentence.text)
    )
    # Most are common words, which are on a great many lines of code and in the tooling too.
    return (name for name in names if not repo.tooling.naming(name))


def choice(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """Ordering one library over another has a reason while the project depends on the first."""
    for found in cue("libraries.choice").finditer(sentence.text):
        name = found["name"]
        if not stance_at(sentence, *found.span("name")).is_asserted:
            continue
        gone = partial(repo.is_nowhere, import_name(name))
        if required := repo.now_or_earlier(name, partial(_required, name), gone):
            yield Condition(name, f"the project uses {required}", (Dependency(required),))


def mention(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """A line such as "Validation: Zod", once Zod has gone from the manifests and the code."""
    for name, packages in _named_in(sentence):
        required, seen = _any_required(packages, repo), None
        former = [] if required else [each for each in packages if each in repo.former_dependencies]
        if not (required or former) or name.text.lower() in KNOWN.tools:
            continue
        if not Stance(name).is_asserted:
            continue
        if former and not any(has_left_a_trace(each, name.text, repo) for each in former):
            required = _once_required([repo.former_dependencies[p] for p in former], name, repo)
            seen = f"{required} was a dependency, and is now in no manifest and no code"
        if required:
            premise = f"the project uses {name.text}"
            yield Condition(name.text, premise, (Dependency(required),), seen)


def _named_in(sentence: Passage) -> Iterator[tuple[Mention, Sequence[str]]]:
    """Each name that may be a library's, and the packages that it may mean."""
    everyday = [name for name, _ in sentence.find(_EVERYDAY)]
    yield from ((name, KNOWN.libraries[name.text]) for name in everyday)
    for found in cue("libraries.named").finditer(sentence.text):
        name = sentence.at(*found.span(found.lastgroup or 0))
        if not any(each.start <= name.start < each.end for each in everyday):
            yield name, [name.text.lower()]


def _once_required(packages: Sequence[str], name: Mention, repo: Repo) -> str | None:
    """When the words were written or, since a plan may come first, later while they stood."""
    words, look = plain(phrase_around(name)), partial(_any_required, packages)
    later = (t for t in repo.landmarks if words in plain(t.paths.read(name.passage.path) or ""))
    return repo.earlier(words, look) or next(filter(None, map(look, later)), None)


def _any_required(packages: Sequence[str], repo: Repo) -> str | None:
    return next(filter(None, (_required(each, repo) for each in packages)), None)


def _required(name: str, repo: Repo) -> str | None:
    return next((each.name for each in repo.dependencies.named(name)), None)
