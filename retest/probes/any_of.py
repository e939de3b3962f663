"""`{ any = [PROBE, ...] }`: one of several probes holds."""

from typing import Any

from retest.model.directive import Directive
from retest.model.errors import CannotTell, NotAsked
from retest.model.evidence import Observation, Outcome
from retest.probes.base import Probe, Reach, Shell
from retest.repo.view import Repo


class AnyOf(Probe, frozen=True):
    family = "any"
    reach = Reach.MIXED

    any: tuple[Probe, ...]

    @property
    def leaves(self) -> tuple[Probe, ...]:
        return tuple(leaf for branch in self.any for leaf in branch.leaves)

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        """It has lapsed only if all have."""
        seen, unseen = [], None
        for branch in self.any:
            try:
                one = branch.observe(repo, shell)
            except CannotTell as cause:  # kept whole, since its type says what the remedy is
                unseen = cause if isinstance(cause, NotAsked) else unseen or cause
                continue
            if one.outcome is Outcome.HOLDS:
                return one
            seen.append(one)
        if unseen:
            raise unseen
        telling = [each for each in seen if each.outcome is Outcome.INCONCLUSIVE] or seen
        return Observation(telling[0].outcome, ", and ".join(each.detail for each in telling))

    def why_foregone(self, rule: Directive) -> str | None:
        causes = (branch.why_foregone(rule) for branch in self.any)
        return next((f"in `any`, {cause}" for cause in causes if cause), None)

    def written(self) -> Any:
        return {"any": [branch.written() for branch in self.any]}

    def fingerprinted(self) -> Any:
        return {"any": [branch.fingerprinted() for branch in self.any]}
