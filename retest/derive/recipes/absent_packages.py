"""Statements that the project goes without a package, which turn false when it gains it."""

from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition
from retest.derive.recipes.machine import antecedent_in
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.model.evidence import Observation
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.view import Repo


class _NotRequired(Probe, frozen=True):
    reach = Reach.REPOSITORY

    package: str

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        if required := repo.dependencies.named(self.package):
            return observed(False, f"{required[0].manifest} requires {required[0].name}")
        return observed(True, f"no manifest requires {self.package}")


def lacks_package(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """One that was required all along is missing from somewhere else, such as one machine."""
    for found in cue("machine.package_absent").finditer(sentence.text):
        name = found["subject"] or found["object"]
        if cue("machine.pronoun").fullmatch(name):
            name = antecedent_in(sentence) or name
        stance = stance_at(sentence, *found.span())
        if not repo.dependencies.named(name) or stance.is_supposed or stance.is_past:
            continue
        if repo.earlier(found[0], partial(_goes_without, name)):
            yield Condition(found[0], f"the project lacks {name}", (_NotRequired(name),))


def _goes_without(package: str, repo: Repo) -> bool:
    return bool(repo.dependencies.manifests) and not repo.dependencies.named(package)
