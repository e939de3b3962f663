"""Statements of a toolchain's version, or of the project's own.

A number can be said of many things, so one is false only if the project bore it out when the
words were written.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.instructions.forms import is_on_demand
from retest.language.cues import cue
from retest.language.phrases import phrase_around
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Matches
from retest.repo.declared_versions import Declared, is_named, own_versions, toolchain_versions
from retest.repo.tools import KNOWN, Toolchain
from retest.repo.view import Repo
from retest.system.patterns import word

_FIRST_VERSIONS = ("0.1.0", "1.0.0")  # which a manifest and a document may share by chance


def toolchain_version(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for toolchain in KNOWN.toolchains:
        for found in cue(toolchain.cue).finditer(sentence.text):
            if _is_of_today(found, sentence) and not _dates_a_feature(found, sentence):
                yield from _against(
                    found, sentence, partial(_of_toolchain, toolchain, sentence), repo
                )


def own_version(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in cue("versions.own").finditer(sentence.text):
        if is_on_demand(sentence.path) or not _is_of_today(found, sentence):
            continue
        if _is_own(found, sentence, repo):
            yield from _against(found, sentence, partial(_of_project, sentence), repo)


def _against(
    found: re.Match[str], sentence: Passage, look: Callable[[Repo], list[Declared]], repo: Repo
) -> Iterator[Condition]:
    stated, now = found["version"], look(repo)
    words = phrase_around(sentence.at(*found.span()))

    def agreeing(then: Repo) -> Declared | None:
        return next((each for each in look(then) if each.is_in(stated)), None)

    declared, seen = agreeing(repo), None
    is_met = found.groupdict().get("onwards") and any(each.major < int(stated) for each in now)
    if not declared and now and not is_met and (then := repo.earlier(words, agreeing)):
        declared = next((each for each in now if each.file == then.file), now[0])
        seen = f"it was so when this was written, but {declared.file} now has {declared.version}"
    if declared:
        probe = Matches(declared.file, declared.pattern_for(stated), found[0])
        yield Condition(found[0], f"{declared.file} has {found[0]}", (probe,), seen)


def _of_project(sentence: Passage, repo: Repo) -> list[Declared]:
    return own_versions(repo.paths, sentence.folder)


def _of_toolchain(toolchain: Toolchain, sentence: Passage, repo: Repo) -> list[Declared]:
    """In the projects that the sentence names, or else in all that its file speaks for."""
    declared = toolchain_versions(repo.paths, toolchain, sentence.folder)
    return [each for each in declared if _names_project(sentence, each.file)] or declared


def _names_project(sentence: Passage, file: str) -> bool:
    name, ending = posixpath.splitext(posixpath.basename(file))
    return ending.endswith("proj") and bool(re.search(rf"{word(name)}(?!\.[A-Z])", sentence.text))


def _is_own(found: re.Match[str], sentence: Passage, repo: Repo) -> bool:
    """It is labelled so or, where the text opens, it stands alone or after the project's name."""
    before, after = sentence.text[: found.start()], sentence.text[found.end() :]
    if cue("versions.labelled").search(before):
        may_be_chance = found["version"] in _FIRST_VERSIONS
        return not (may_be_chance and cue("versions.of_the_document").search(sentence.context))
    if len(sentence.headings) > 1 and not cue("versions.overview").search(sentence.heading):
        return False
    if words := re.findall(r"\w[\w.-]*", before):
        manifests = (each.file for each in _of_project(sentence, repo))
        return any(is_named(repo.paths, file, words[-1]) for file in manifests)
    return found[0].startswith("v") and bool(cue("versions.stands_alone").match(after))


def _is_of_today(found: re.Match[str], sentence: Passage) -> bool:
    is_log = any(map(cue("versions.title_of_a_log").search, (*sentence.headings, sentence.lead)))
    is_log = is_log or cue("versions.of_a_change").search(sentence.text) is not None
    return not is_log and stance_at(sentence, *found.span()).is_asserted


def _dates_a_feature(found: re.Match[str], sentence: Passage) -> bool:
    is_dating = cue("pins.dating").search(sentence.text, 0, found.start())
    return bool(
        (is_dating and not sentence.says("runtimes.runs_on"))
        or cue("versions.of_a_feature").match(sentence.text, found.end())
    )
