"""`{ until = 2026-06-30 }`: the day has not passed."""

from datetime import date, timedelta

from retest.model.directive import Directive
from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.probes.change import Change, NoProof
from retest.repo.view import Repo
from retest.system.stamps import today
from retest.system.surroundings import Surroundings

MOST_YEARS = 50


class Until(Probe, frozen=True):
    family = "until"
    reach = Reach.CLOCK

    until: date

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        holds = repo.surroundings.today() <= self.until
        return observed(holds, f"its shelf life {'ends' if holds else 'ended'} on {self.until}")

    def undoing(self, repo: Repo) -> Change:
        if self.until == date.max:
            raise NoProof(f"no day comes after {self.until}")
        day = self.until + timedelta(days=1)
        return Change(f"moving the date to {day}", surroundings=Surroundings(day=day))

    def why_foregone(self, rule: Directive) -> str | None:
        if self.until.year - today().year > MOST_YEARS:
            return f"{self.until} is over {MOST_YEARS} years away, so nobody would see it fail"
        return None
