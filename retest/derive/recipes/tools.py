"""Statements that name a linter, formatter, type checker, test runner or hook manager."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, Probes, still_has
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Dependency, Exists
from retest.repo.tools import KNOWN, package_of, rivals_of
from retest.repo.view import Repo
from retest.system.patterns import word

_NAMED = re.compile(rf"(?i)(?<![\w/.@#:-])((?a:{'|'.join(KNOWN.tools)}))(?![\w/-]|\.\w|:\w)")


def tool(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in _NAMED.finditer(sentence.text):
        name = found[1].lower()
        if not _is_the_tool(found, sentence) or not stance_at(sentence, *found.span()).is_asserted:
            continue
        probes, seen = _in_use(name, repo), None
        if not probes and (gone := _gone(name, sentence, repo)):
            probes, seen = gone
        if probes:
            in_prose = not sentence.in_code(found.start()) or f"`{found[1]}`" in sentence.text
            is_reason = in_prose and sentence.says("tool_names.rests_on")
            yield Condition(found[1], f"the project uses {name}", probes, seen, is_reason)


def tools_named(sentence: Passage) -> list[str]:
    return [found[1] for found in _NAMED.finditer(sentence.text) if _is_the_tool(found, sentence)]


def _is_the_tool(found: re.Match[str], sentence: Passage) -> bool:
    if cue("tool_names.in_the_manner_of").match(sentence.text, found.end()):
        return False
    if sentence.in_code(found.start()):  # in code, it has to be the program that is run
        return cue("tool_names.run").search(sentence.text, 0, found.start()) is not None
    if not KNOWN.tools[found[1].lower()].is_a_word or found[1] == "Prettier":
        return True
    introduced = cue("tool_names.introduced").search(sentence.text, 0, found.start())
    return bool(found[1].istitle() or introduced) and sentence.says("tool_names.tooling")


def _in_use(name: str, repo: Repo) -> Probes | None:
    for package in (package_of(name), name):
        if repo.dependencies.named(package):
            return (Dependency(package),)
    files = repo.tooling.naming(name)
    if not files:
        return None
    if own := [file for file in files if name in file.lower()]:
        return (Exists(own[0]),)
    return still_has(files[0], f"(?i){word(name)}", f"`{name}`")


def _gone(name: str, sentence: Passage, repo: Repo) -> tuple[Probes, str] | None:
    """The probes that fail, and why, for a tool that was dropped or that a rival stands in for."""
    if any(map(repo.tooling.naming, KNOWN.tools[name].traces)):
        return None
    rivals = [each for each in rivals_of(name) if repo.dependencies.named(package_of(each))]
    # "Ruff, with the rules of isort" and "Jest or Vitest" don't say that both are there.
    if any(re.search(f"(?i){word(each)}", sentence.context) for each in rivals):
        return None
    probes = repo.earlier(name, partial(_in_use, name))
    is_of_tooling = sentence.says("tool_names.tooling") or sentence.text.startswith("`")
    if not probes and rivals and is_of_tooling and not sentence.says("tool_names.leeway"):
        probes = (Dependency(package_of(name)),)
    seen = f"no manifest, settings file, script or workflow names {name}"
    seen += f"; the project uses {rivals[0]}" if rivals else ", though one did"
    return (probes, seen) if probes else None
