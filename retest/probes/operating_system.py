"""`{ os = "NAME" }`: this machine runs that system."""

from retest.model.evidence import Observation
from retest.model.tables import Invalid, Keys, choose_from
from retest.probes.base import Probe, Reach, Shell, observed
from retest.probes.change import Change
from retest.repo.view import Repo
from retest.system.surroundings import Surroundings

SYSTEMS = ("linux", "macos", "darwin", "windows", "freebsd")


class Os(Probe, frozen=True):
    family = "os"
    reach = Reach.MACHINE

    os: str

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        system, wanted = (
            n.lower().replace("darwin", "macos") for n in (repo.surroundings.system_name(), self.os)
        )
        return observed(system == wanted, f"this machine runs {system}")

    def undoing(self, repo: Repo) -> Change:
        return Change(
            "moving to another system", surroundings=Surroundings(system="another system")
        )

    def validate(self, at: Keys) -> None:
        if self.os.lower() not in SYSTEMS:
            raise Invalid((*at, "os"), f'unknown system "{self.os}"', choose_from(self.os, SYSTEMS))
