"""Statements of line length, quotes, indentation and semicolons, which a formatter decides."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, still_set
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.tooling import Setting, spelt
from retest.repo.tools import KNOWN, Style
from retest.repo.view import Repo


def style(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for aspect, found, is_vague in _stated(sentence):
        value = _meaning(aspect, next(filter(None, found.groups())))
        if stance_at(sentence, *found.span()).is_banned and not value.isdigit():
            continue
        agreeing = _set_to(aspect, value, sentence, repo)
        clash = None
        if not (agreeing and sentence.is_under(agreeing.file)):
            clash = _contradicted(found, aspect, value, is_vague, sentence, repo)
        if clash:
            yield clash
        elif agreeing:
            probes = still_set(agreeing, agreeing.value)
            yield Condition(found[0], str(agreeing), probes, is_reason=not is_vague)


def _stated(sentence: Passage) -> Iterator[tuple[Style, re.Match[str], bool]]:
    """Each style that it gives for code, in which words, and whether those are vague."""
    for aspect in KNOWN.styles:
        for name in filter(None, (aspect.cue, aspect.vague_cue)):
            found = cue(name).search(sentence.text)
            if found and _is_of_code(sentence) and not stance_at(sentence, *found.span()).is_past:
                yield aspect, found, name == aspect.vague_cue
                break


def _is_of_code(sentence: Passage) -> bool:
    under_another_title = cue("formatting.title_not_of_code").search(sentence.titles)
    return not (under_another_title or sentence.says("formatting.not_of_code"))


def _contradicted(
    found: re.Match[str], aspect: Style, value: str, is_vague: bool, sentence: Passage, repo: Repo
) -> Condition | None:
    others = [
        each
        for each in _settings(aspect, sentence, repo)
        if sentence.is_under(each.file)
        and not each.file.endswith(".editorconfig")  # it covers every language at once
    ]
    if not others or not (value.isdigit() or stance_at(sentence, *found.span()).is_asserted):
        return None
    once = repo.earlier(found[0], partial(_set_to, aspect, value, sentence))
    if once and sentence.is_under(once.file):
        same = next((each for each in others if each.name == once.name), None)
        return (
            Condition(found[0], str(once), still_set(once, once.value), str(same)) if same else None
        )
    if is_vague:
        return None
    # With no history to go by, only a plain clash counts: no tool here could be doing as it says.
    governing = " ".join(f"{each.file} {each.key}" for each in others).lower()
    unset = [*aspect.defaults.get(value, ()), *cue("formatting.formatter").findall(sentence.text)]
    if (
        any(repo.tooling.naming(tool) and tool.lower() not in governing for tool in unset)
        or _set_to(aspect, value, sentence, repo)
        or _may_mean_another(sentence, governing, repo)
        or sentence.says("formatting.loosely")
        or not stance_at(sentence, *found.span()).is_asserted
    ):
        return None
    stated = others[0]._replace(value=_as_set(aspect, value, others[0]))
    return Condition(found[0], str(stated), still_set(stated, stated.value), str(others[0]))


def _settings(aspect: Style, sentence: Passage, repo: Repo) -> list[Setting]:
    """Those that may decide it: not, for a rule about Ruby, the settings for JavaScript."""
    meant = _languages(sentence.text) or _languages(sentence.titles)
    settings = (
        each
        for name in aspect.settings
        for each in repo.tooling.settings.get(name, ())
        if not isinstance(each.value, list) and not (meant and _languages(each.file) - meant)
    )
    return sorted(settings, key=lambda each: each.file.count("/"))


def _languages(text: str) -> set[str]:
    """The ecosystems that a rule, or the name of a settings file, points to."""
    return {str(found.lastgroup) for found in cue("formatting.language").finditer(text)}


def _may_mean_another(sentence: Passage, governing: str, repo: Repo) -> bool:
    """Whether a rule that names no language could be about one that these settings leave alone."""
    if _languages(sentence.text + sentence.titles):
        return False
    unset = cue("formatting.language").groupindex.keys() - _languages(governing)
    manifests = (name for language in unset for name in ECOSYSTEMS[language].manifests)
    return any(repo.paths.nearest(sentence.folder, *manifests))


def _meaning(aspect: Style, said: object) -> str:
    value = spelt(said).lower()
    return aspect.meanings.get(value, value)


def _set_to(aspect: Style, value: str, sentence: Passage, repo: Repo) -> Setting | None:
    def fitness(setting: Setting) -> tuple[bool, bool]:
        tool = re.sub(r"^.*/|^\.|rc\b.*|(?<=\w)\..*", "", setting.file)
        return sentence.is_under(setting.file), tool in sentence.context.lower()

    agreeing = (
        each for each in _settings(aspect, sentence, repo) if _meaning(aspect, each.value) == value
    )
    return max(agreeing, key=fitness, default=None)


def _as_set(aspect: Style, value: str, like: Setting) -> object:
    """A stated value, in the terms of the setting that contradicts it."""
    if spelt(like.value) in ("true", "false"):
        return spelt(like.value) == "false"
    return int(value) if value.isdigit() else aspect.spellings.get(value, value)
