"""Statements that name a library."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.model.errors import CannotTell
from retest.probes import Dependency
from retest.repo.copies import is_ours
from retest.repo.paths import by_depth
from retest.repo.tools import KNOWN
from retest.repo.view import Repo

MOST_FILES = 40  # that are read for traces of one library

_LONGEST_FIRST = sorted(KNOWN.libraries, key=len, reverse=True)
_EVERYDAY = re.compile(rf"(?<![\w/.@-])(?:{'|'.join(map(re.escape, _LONGEST_FIRST))})(?![\w/-])")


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
    for name, end, packages in _named_in(sentence):
        required, seen = (
            next(filter(None, (_required(each, repo) for each in packages)), None),
            None,
        )
        former = [] if required else [p for p in packages if p in repo.former_dependencies]
        if not (required or former) or name.lower() in KNOWN.tools:
            continue
        if not stance_at(sentence, end - 1, end).is_asserted:
            continue
        for package in former:
            if not (required or _has_left_a_trace(package, name, repo)):
                required = _once_required(repo.former_dependencies[package], name, sentence, repo)
                seen = f"{required} was a dependency, and is now in no manifest and no code"
        if required:
            yield Condition(name, f"the project uses {name}", (Dependency(required),), seen)


def _named_in(sentence: Passage) -> Iterator[tuple[str, int, Sequence[str]]]:
    """Each name that may be a library's, where it ends, and the packages that it may mean."""
    everyday = list(_EVERYDAY.finditer(sentence.prose))
    for found in everyday:
        yield found[0], found.end(), KNOWN.libraries[found[0]]
    for found in cue("libraries.named").finditer(sentence.text):
        name = found["quoted"] or found["joined"] or found["proper"] or found["plain"]
        if not any(each.start() < found.end() <= each.end() for each in everyday):
            yield name, found.end(), [name.lower()]


def _once_required(package: str, name: str, sentence: Passage, repo: Repo) -> str | None:
    """When its name was written or, since a plan may come first, later while it stood there."""
    later = (t for t in repo.landmarks if repo.history.said_at(t.tree.commit, sentence.path, name))
    required = repo.earlier(name, partial(_required, package))
    return required or next(filter(None, (_required(package, then) for then in later)), None)


def _has_left_a_trace(package: str, name: str, repo: Repo) -> bool:
    """Whether the project may still use it by some other way than requiring it."""
    return (
        any(package in each.name.lower() for each in repo.dependencies)  # `redis` and `ioredis`
        or _is_in_code(package, repo)
        or (name.isalnum() and _is_in_code(name, repo))
        or _is_on_a_page(package, repo)
    )


def _is_in_code(name: str, repo: Repo) -> bool:
    """Comments don't count, nor does a name in the middle of a message's sentence."""
    whole = re.escape(name) if _is_imported_whole(name, repo) else _import_name(name)
    used = re.compile(rf"(?<![a-z] )\b{whole}\b|\b{whole}\b(?! [a-z])" if name.istitle() else whole)
    lines = repo.symbols.lines_with(_import_name(name))
    files = {line.path for line in lines if used.search(line.text)}
    if not repo.symbols.can_search or len(files) > MOST_FILES:
        return True
    return any(used.search(repo.symbols.code_of(path)) for path in files)


def _is_imported_whole(package: str, repo: Repo) -> bool:
    """As Node's are. In Python, `python-dotenv` is imported as `dotenv`."""
    with suppress(CannotTell):
        required = (each for then in repo.landmarks for each in then.dependencies.named(package))
        return any(each.manifest.endswith("package.json") for each in required)
    return False


def _is_on_a_page(package: str, repo: Repo) -> bool:
    """A page may load it from a CDN, or from a copy."""
    pages = sorted(filter(is_ours, repo.paths.files_matching("**/*.html")), key=by_depth)
    loads = re.compile(rf"[/.]{re.escape(package)}[/.@-]")
    return any(loads.search(repo.paths.read(page) or "") for page in pages[:MOST_FILES])


def _required(name: str, repo: Repo) -> str | None:
    return next((each.name for each in repo.dependencies.named(name)), None)


def _import_name(package: str) -> str:
    return max(re.findall(r"[A-Za-z0-9_]+", package), key=len, default="_")
