"""Statements about the version of a dependency."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, still_has
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import Stance, stance_at
from retest.model.evidence import Outcome
from retest.probes import Dependency, observe_all
from retest.repo.tools import KNOWN
from retest.repo.view import Repo

_WAYS_TO_PIN = ("pins.is_held", "pins.hold", "pins.pinned_before", "pins.pinned_after")


def pin(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = next(filter(None, (cue(way).search(sentence.text) for way in _WAYS_TO_PIN)), None)
    if not found:
        yield from _pinned_in_other_words(sentence, repo)
        return
    name = KNOWN.packages.get(found["name"].lower(), found["name"])
    parts = found.groupdict("")
    ban, bound = (parts.get(key, "").lower() for key in ("ban", "bound"))
    stance = stance_at(sentence, *found.span())
    if stance.is_past or not (ban or stance.is_asserted):
        return
    if not (repo.dependencies.named(name) or name.lower() in repo.former_dependencies):
        if "." in found["version"] and not ban:
            yield from _pinned_in_tooling(found, repo)
        return
    sign = "<" if bound in ("below", "under") or (ban and bound == "to") else ""
    sign = found["sign"] or ("<=" if bound in ("past", "beyond", "above") else sign)
    pinned = Dependency(name, sign + found["version"])
    # That an order is obeyed says nothing of its reason. The package that forced the pin does.
    cause = _other_dependency(sentence, repo, name)
    probes = (pinned, Dependency(cause)) if cause else (pinned,)
    premise = f"`{name}` is held at {pinned.range}" + (f" for `{cause}`" if cause else "")
    yield Condition(found[0], premise, probes, is_reason=bool(cause))


def _pinned_in_other_words(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """Which number is the pin is a guess, so the project must once have borne it out."""
    if not cue("pins.pinning").search(sentence.context):
        return
    for found in cue("pins.name_then_version").finditer(sentence.text):
        name = found["name"]
        if (
            repo.dependencies.named(name)
            and stance_at(sentence, *found.span("version")).is_asserted
        ):
            probe = Dependency(name, (found["sign"] or "") + found["version"])
            words = sentence.text[found.start() : found.end("version")]
            if repo.now_or_earlier(words, partial(_holds, probe)):
                yield Condition(words, f"`{name}` is held", (probe,), is_reason=False)


def _pinned_in_tooling(found: re.Match[str], repo: Repo) -> Iterator[Condition]:
    """A program's version stands beside its name in a task file, a workflow or a Dockerfile."""
    name, version = "[-_]".join(map(re.escape, re.split("[-_]", found["name"]))), found["version"]
    pattern = rf"(?i)\b{name}(?:[-_]version)?\W{{1,6}}v?{re.escape(version)}\b"

    def look(repo: Repo) -> str | None:
        files = repo.tooling.naming(version) + repo.tooling.naming(f"v{version}")
        return next((file for file in files if re.search(pattern, repo.tooling.text(file))), None)

    def gone() -> bool:
        return not any(version in text for text in repo.tooling.texts.values())

    if file := repo.now_or_earlier(found[0], look, gone):
        premise = f"{file} holds {found['name']} at {version}"
        probes = still_has(file, pattern, f"{found['name']} {version}")
        yield Condition(found[0], premise, probes, is_reason=False)


def upstream_bug(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    found = cue("pins.fixed").search(sentence.text)
    if not found:
        return
    named = (found["name"] or "", *(span.text.partition(" ")[0] for span in sentence.code_spans))
    packages = {name for name in named if repo.dependencies.named(name)}
    if len(packages) == 1:
        probe = Dependency(packages.pop(), f"<{found['version']}")
        # "Require 2.4, as it is broken before" is no workaround, and was never meant to hold.
        avoids = any(Stance(span).is_avoided for span in sentence.code_spans)
        works_round = avoids or sentence.says("pins.workaround")
        if works_round or repo.now_or_earlier(found[0], partial(_holds, probe)):
            premise = f"`{probe.dependency}` is older than {found['version']}"
            yield Condition(found[0], premise, (probe,))


def major_version(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """A line such as "Built with React 18". Minor versions drift too often to be worth a word."""
    for found in cue("pins.major").finditer(sentence.text):
        name = found["name"].lower()
        probe = Dependency(KNOWN.packages.get(name, name.replace(" ", "")), found["major"])
        if (
            not repo.dependencies.named(probe.dependency)
            or not stance_at(sentence, *found.span()).is_asserted
        ):
            continue
        if cue("pins.dating").search(sentence.prose, 0, found.start()):
            continue
        if _holds(probe, repo) or repo.earlier(found[0], partial(_holds, probe)):
            yield Condition(found[0], f"it uses {found[0]}", (probe,))


def _holds(probe: Dependency, repo: Repo) -> bool:
    return observe_all([probe], repo).outcome is Outcome.HOLDS


def _other_dependency(sentence: Passage, repo: Repo, pinned: str) -> str | None:
    """A package that is blamed for a pin, as in "because typer breaks"."""
    blamed = cue("pins.blamed").search(sentence.context)
    name = blamed["name"].rstrip(".") if blamed else pinned
    if name.lower() == pinned.lower():
        return None
    required = repo.now_or_earlier(name, lambda then: then.dependencies.named(name))
    return name if required else None
