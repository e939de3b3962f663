"""Guarded rules' probes, kept so that they can be run without reading the whole project.

They only show that nothing has changed. Whatever has is tested and stored in the usual way.
"""

import io
import pickle
from datetime import date
from enum import Enum
from pathlib import Path
from typing import Any

import msgspec

from retest.hosts.hook.evidence.cached import PROBES, if_fresh
from retest.model.evidence import Outcome
from retest.probes import Exists, Probe, observe_all
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from retest.system.patterns import search_time

OCCASION = "its guard fired"
_SEARCH_SECONDS = 1
_MAKE_PROBE = Exists(exists="").__reduce__()[0]


class Expectation(msgspec.Struct, frozen=True):
    """Some probes, and what they said together."""

    probes: tuple[Probe, ...]
    outcome: Outcome
    of_machine: bool = False  # they read no file, and may ask after any path


class SavedRule(msgspec.Struct, frozen=True):
    basis: str  # a digest of the rule, and of what is known of it
    expectations: str  # pickled, since the probes of claims have no written form
    sentence: str
    why_left: str | None  # for a sweep


def unchanged(root: str, ids: list[str]) -> dict[str, str]:
    """The sentence of each of these rules whose probes say what they said when it was written."""
    rules, repos = if_fresh(root, PROBES).get("rules", {}), views_of(Path(root))
    found = {id: msgspec.convert(rules[id], SavedRule) for id in ids if id in rules}
    same = {id: each for id, each in found.items() if _say_the_same(each.expectations, repos)}
    if left := {id: each.why_left for id, each in same.items() if each.why_left}:
        from retest.store.handover import leave

        leave(Path(root), left, OCCASION)
    return {id: each.sentence for id, each in same.items()}


def views_of(root: Path) -> dict[bool, Repo]:
    """By whether an expectation is `of_machine`."""
    return {anywhere: Repo(WorkTree(root, unconfined=anywhere)) for anywhere in (False, True)}


def outcome_of(probes: tuple[Probe, ...], repo: Repo) -> Outcome:
    """With no shell."""
    with search_time(_SEARCH_SECONDS):
        return observe_all(probes, repo).outcome


def packed(expectations: list[Expectation]) -> str:
    return pickle.dumps(expectations).hex()


def _say_the_same(expectations: str, repos: dict[bool, Repo]) -> bool:
    try:
        unpacked: list[Expectation] = _OnlyValues(io.BytesIO(bytes.fromhex(expectations))).load()
        return all(outcome_of(t.probes, repos[t.of_machine]) is t.outcome for t in unpacked)
    except Exception:  # the usual way meets any real fault again, and names it
        return False


class _OnlyValues(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] in ("retest", "datetime", "msgspec"):
            found = super().find_class(module, name)
            if found is _MAKE_PROBE or issubclass(found, (msgspec.Struct, Enum, date)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a probe")
