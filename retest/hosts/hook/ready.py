"""Guarded rules' probes, kept so that they can be run without reading the whole project.

They only show that nothing has changed. Whatever has is tested and stored in the usual way.
"""

import io
import pickle
from pathlib import Path
from typing import Any

import msgspec

from retest.hosts.hook.briefing import kept
from retest.model.evidence import Outcome
from retest.probes import Probe, observe_all
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from retest.system.patterns import search_time

NOTE = "ready"
OCCASION = "its guard fired"
_SEARCH_SECONDS = 1

Trial = tuple[tuple[Probe, ...], Outcome]  # some probes, and what they said together


class Ready(msgspec.Struct, frozen=True):
    basis: str  # a digest of the rule, and of what is known of it
    trials: str  # pickled, since the probes of claims have no written form
    sentence: str
    why_left: str | None  # for a sweep


def unchanged(root: str, ids: list[str]) -> dict[str, str]:
    """The sentence of each of these rules whose probes say what they said when it was written."""
    rules, repo = kept(root, NOTE).get("rules", {}), Repo(WorkTree(Path(root)))
    found = {id: msgspec.convert(rules[id], Ready) for id in ids if id in rules}
    same = {id: each for id, each in found.items() if _say_the_same(each.trials, repo)}
    if left := {id: each.why_left for id, each in same.items() if each.why_left}:
        from retest.store.handover import leave

        leave(Path(root), left, OCCASION)
    return {id: each.sentence for id, each in same.items()}


def outcome_of(probes: tuple[Probe, ...], repo: Repo) -> Outcome:
    """With no shell, and no grant to look outside the project."""
    with search_time(_SEARCH_SECONDS):
        return observe_all(probes, repo).outcome


def packed(trials: list[Trial]) -> str:
    return pickle.dumps(trials).hex()


def _say_the_same(trials: str, repo: Repo) -> bool:
    try:
        unpacked: list[Trial] = _OnlyValues(io.BytesIO(bytes.fromhex(trials))).load()
        return all(outcome_of(probes, repo) is outcome for probes, outcome in unpacked)
    except Exception:  # the usual way meets any real fault again, and names it
        return False


class _OnlyValues(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] in ("retest", "datetime"):
            found = super().find_class(module, name)
            if issubclass(found, (msgspec.Struct, Outcome)) or module == "datetime":
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a probe")
