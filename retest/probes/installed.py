"""`{ installed = "NAME" }` and `{ not_installed = "NAME" }`: a program is on PATH, or is not."""

import shutil

from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.repo.view import Repo


class _OnPath(Probe, frozen=True):
    reach = Reach.MACHINE

    @property
    def program(self) -> str:
        raise NotImplementedError

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        path = shutil.which(self.program)
        where = f"is on PATH, at {path}" if path else "is not on PATH"
        return observed(bool(path) == isinstance(self, Installed), f"`{self.program}` {where}")


class Installed(_OnPath, frozen=True):
    family = "installed"

    installed: str

    @property
    def program(self) -> str:
        return self.installed


class NotInstalled(_OnPath, frozen=True):
    family = "notinstalled"

    not_installed: str

    @property
    def program(self) -> str:
        return self.not_installed
