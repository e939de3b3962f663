"""Statements that quote a linter's, compiler's or test runner's setting."""

import json
import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, still_set
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import Stance, stance_at
from retest.repo.tooling import Setting, spelt
from retest.repo.view import Repo

_ON = ("true", "error", "deny", "forbid", "warn", "2")


def setting(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for span in sentence.code_spans:
        found = cue("linting.quoted").fullmatch(span.text)
        if not found or Stance(span).is_past:
            continue
        name, value = found["name"], found["value"]
        is_particular = cue("linting.several_words").search(name)
        if value or (is_particular and sentence.says("linting.in_force")):
            said = Stance(span).is_asserted
            yield from _condition(span.text, name, value, said, sentence, repo)
    strict = cue("linting.strict").search(sentence.text)
    if not (strict and sentence.says("linting.type_checker")):
        return
    if stance_at(sentence, *strict.span()).is_asserted:
        yield from _condition(strict[0], "strict", "true", True, sentence, repo)


def _condition(
    claim: str, name: str, value: str | None, said: bool, sentence: Passage, repo: Repo
) -> Iterator[Condition]:
    look = partial(_set_to, name, value, sentence)
    others = repo.tooling.settings.get(name, [])
    if found := look(repo):
        yield Condition(claim, str(found), still_set(found, found.first))
    elif not said or not (others or _may_have_been_dropped(name, value, sentence, repo)):
        return
    elif once := repo.earlier(claim, look):
        # A setting that left its file may have gone into a shared one that the file extends.
        if others or "extends" not in repo.tooling.text(once.file):
            yield Condition(claim, str(once), still_set(once, once.first))
    elif (
        len(others) == 1
        and sentence.says("linting.in_force")
        and re.fullmatch(r"true|false|[1-9]\d{0,8}", value or "")
    ):
        stated = others[0]._replace(value=json.loads(value or ""))
        if type(stated.value) is type(others[0].value):
            yield Condition(claim, str(stated), still_set(stated, stated.value), str(others[0]))


def _may_have_been_dropped(name: str, value: str | None, sentence: Passage, repo: Repo) -> bool:
    """Most `name=value` spans are a function's arguments, and not worth a look at history."""
    like_a_setting = (value or "").strip("\"'") in _ON[:-1] or sentence.says("linting.in_force")
    if not like_a_setting or repo.tooling.naming(name):
        return False
    return any(name in then.tooling.settings for then in repo.landmarks)


def _set_to(name: str, value: str | None, sentence: Passage, repo: Repo) -> Setting | None:
    wanted = (value.strip("[]\"'").lower(),) if value else _ON
    agreeing = (s for s in repo.tooling.settings.get(name, ()) if spelt(s.first).lower() in wanted)
    return max(agreeing, key=lambda setting: sentence.is_under(setting.file), default=None)
