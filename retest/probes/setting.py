"""`{ file = "PATH", key = "a.b", is = VALUE }`, or `contains`: a value in TOML, YAML or JSON."""

import json
import posixpath
import re
import reprlib
from collections.abc import Callable
from typing import Any

from msgspec import field

from retest.model.directive import Directive
from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.probes.change import Change
from retest.repo.settings_files import ABSENT, read_settings, setting
from retest.repo.view import Repo


class _Setting(Probe, frozen=True):
    reach = Reach.REPOSITORY
    reads_content = True

    file: str
    key: str

    @property
    def path(self) -> str:
        return self.file

    def undoing(self, repo: Repo) -> Change:
        empty = b"" if self.file.lower().endswith(".toml") else b"{}"  # which is YAML too
        return Change(f"emptying {self.file}", {posixpath.normpath(self.file): empty})

    def _compare(
        self, repo: Repo, test: Callable[[Any, Any], bool], wanted: Any, failing: str
    ) -> Observation:
        value = setting(read_settings(repo.tree, self.file), self.key)
        if value is ABSENT:
            return observed(False, f"{self.file} has no key {self.key}")
        seen = f"{self.key} in {self.file} is {_shown(value)}"
        holds = test(value, wanted)
        return observed(holds, seen if holds else f"{seen}, {failing} {_shown(wanted)}")


class SettingIs(_Setting, frozen=True):
    family = "settingis"

    value: Any = field(name="is")

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        return self._compare(repo, _same, self.value, "which is not")


class SettingContains(_Setting, frozen=True):
    family = "settingcontains"

    contains: Any

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        return self._compare(repo, _contains, self.contains, "without")

    def why_foregone(self, rule: Directive) -> str | None:
        is_empty = self.contains in ("", [], ())
        return "everything contains nothing, so it can't fail" if is_empty else None


def _same(value: Any, wanted: Any) -> bool:
    if isinstance(value, dict) and isinstance(wanted, dict):
        return value.keys() == wanted.keys() and all(_same(value[k], wanted[k]) for k in wanted)
    if isinstance(value, list) and isinstance(wanted, list | tuple):
        return len(value) == len(wanted) and all(map(_same, value, wanted))
    if isinstance(value, dict | list) or isinstance(value, bool) != isinstance(wanted, bool):
        return False
    if isinstance(wanted, float) and isinstance(value, str):  # YAML's fractions are read as text
        return re.fullmatch(r"-?\d+\.\d+", value) is not None and float(value) == wanted
    return bool(value == wanted) or str(value) == str(wanted)  # YAML blurs 20 and "20"


def _contains(value: Any, wanted: Any) -> bool:
    """An item of a list, a key of a table or a piece of text. A list asks for each of its items."""
    if isinstance(value, list | dict) and any(_same(item, wanted) for item in value):
        return True
    if isinstance(wanted, list | tuple):
        return all(_contains(value, each) for each in wanted)
    return str(wanted) in value if isinstance(value, str) else _same(value, wanted)


def _shown(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return json.dumps(value)
    brief = reprlib.Repr()  # a few YAML aliases can stand for a billion values
    brief.maxlevel, brief.maxstring = 2, 80
    return brief.repr(value)
