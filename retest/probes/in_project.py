"""The probe of a path that a text names. Users write `exists`, which means just what it says."""

from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.repo.view import Repo


class InProject(Probe, frozen=True):
    """A deleted folder's leftovers don't count, nor does the lack of what no clone would have."""

    family = "inproject"
    reach = Reach.REPOSITORY

    place: str

    @property
    def path(self) -> str:
        return self.place

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        if repo.paths.has(self.place):
            return observed(True, f"found {self.place or 'the root'}")
        if why := repo.paths.unknowable(self.place):
            raise CannotTell(why)
        return observed(False, f"nothing is at {self.place}")
