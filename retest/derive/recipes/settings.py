"""Statements that quote a linter's, compiler's or test runner's setting."""

import json
import re
from collections.abc import Iterator
from functools import partial

from retest.derive.derived.statement import Condition, Statement
from retest.derive.derived.survey import Survey
from retest.derive.derived.tooling import Setting, spelt

_QUOTED = re.compile(
    r"""["']?(?:[\w@-]+[/.])*(?P<name>[A-Za-z][\w-]{3,60})["']?"""
    r"""(?:\s*[:=]\s*(?P<value>\[?["']?[\w.-]+["']?\]?))?"""
)
_IN_FORCE = r"enforc|enabled|\bis (?:on|set)\b|configured|\bconfig\b|reject|\bfails?\b|\brequires\b"
_ON = ("true", "error", "deny", "forbid", "warn", "2")
_STRICT = re.compile(r"(?i)\bstrict (?:mode|TypeScript|mypy)\b|\b(?:TypeScript|mypy)\W+strict\b")


def setting(statement: Statement, survey: Survey) -> Iterator[Condition]:
    for span in statement.spans:
        found = _QUOTED.fullmatch(span.text)
        if not found or statement.recalls(span.end):
            continue
        name, value = found["name"], found["value"]
        # A lone plain word, such as `strict`, could be anything.
        if value or (re.search(r"[_-]|[a-z][A-Z]", name) and statement.says(_IN_FORCE)):
            said = statement.asserts(span.start, span.end)
            yield from _condition(span.text, name, value, said, statement, survey)
    strict = _STRICT.search(statement.text)
    if strict and statement.says("typescript|mypy") and statement.asserts(*strict.span()):
        yield from _condition(strict[0], "strict", "true", True, statement, survey)


def _condition(
    claim: str, name: str, value: str | None, said: bool, statement: Statement, survey: Survey
) -> Iterator[Condition]:
    look = partial(_set_to, name, value, statement)
    others = survey.settings.get(name, [])
    if found := look(survey):
        yield Condition(claim, str(found), found.probes(found.first))
    elif not said or not (others or _may_have_been_dropped(name, value, statement, survey)):
        return
    elif once := survey.earlier(claim, look):
        # A setting that left its file may have gone into a shared one that the file extends.
        if others or "extends" not in survey.tooling.get(once.file, ""):
            yield Condition(claim, str(once), once.probes(once.first))
    elif (
        len(others) == 1
        and statement.says(_IN_FORCE)
        and re.fullmatch(r"true|false|[1-9]\d{0,8}", value or "")
    ):
        stated = others[0]._replace(value=json.loads(value or ""))
        if type(stated.value) is type(others[0].value):
            yield Condition(claim, str(stated), stated.probes(stated.value), str(others[0]))


def _may_have_been_dropped(
    name: str, value: str | None, statement: Statement, survey: Survey
) -> bool:
    """Most `name=value` spans are a function's arguments, and not worth a look at history."""
    like_a_setting = (value or "").strip("\"'") in _ON[:-1] or statement.says(_IN_FORCE)
    return like_a_setting and not survey.tooling_with(name) and name in survey.former_settings


def _set_to(name: str, value: str | None, statement: Statement, survey: Survey) -> Setting | None:
    wanted = (value.strip("[]\"'").lower(),) if value else _ON
    agreeing = (s for s in survey.settings.get(name, ()) if spelt(s.first).lower() in wanted)
    return max(agreeing, key=lambda setting: statement.is_under(setting.file), default=None)
