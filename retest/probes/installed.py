"""`{ installed = "NAME" }` and `{ not_installed = "NAME" }`: a program is on PATH, or is not."""

from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.probes.change import Change
from retest.repo.view import Repo
from retest.system.surroundings import Surroundings


class _OnPath(Probe, frozen=True):
    reach = Reach.MACHINE

    @property
    def program(self) -> str:
        raise NotImplementedError

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        path = repo.surroundings.which(self.program)
        where = f"is on PATH, at {path}" if path else "is not on PATH"
        return observed(bool(path) == isinstance(self, Installed), f"`{self.program}` {where}")


class Installed(_OnPath, frozen=True):
    family = "installed"

    installed: str

    @property
    def program(self) -> str:
        return self.installed

    def undoing(self, repo: Repo) -> Change:
        without = Surroundings(programs={self.program: None})
        return Change(f"taking `{self.program}` off PATH", surroundings=without)


class NotInstalled(_OnPath, frozen=True):
    family = "notinstalled"

    not_installed: str

    @property
    def program(self) -> str:
        return self.not_installed

    def undoing(self, repo: Repo) -> Change:
        having = Surroundings(programs={self.program: f"/usr/bin/{self.program}"})
        return Change(f"putting `{self.program}` on PATH", surroundings=having)
