"""The probe of a shelf life: the day has not passed."""

from datetime import date

from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.repo.view import Repo
from retest.system.stamps import today


class Until(Probe, frozen=True):
    family = "until"
    reach = Reach.CLOCK

    until: date

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        holds = today() <= self.until
        return observed(holds, f"its shelf life {'ends' if holds else 'ended'} on {self.until}")
