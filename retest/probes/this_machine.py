"""Probes of what only a personal note may claim. No user writes them."""

import platform

from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed
from retest.repo.view import Repo
from retest.system.git import git, in_repository

_PROCESSORS = {"amd64": "x86_64", "aarch64": "arm64"}


class Distribution(Probe, frozen=True):
    """This is that Linux, or one built on it."""

    reach = Reach.MACHINE

    name: str  # an `ID` of os-release
    release: str | None = None  # a number or a code name

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        try:
            facts = platform.freedesktop_os_release()
        except OSError:
            raise CannotTell("this machine does not say which Linux it runs") from None
        seen = f"this machine runs {facts['PRETTY_NAME']}"
        if self.name != facts["ID"]:
            return observed(self.name in facts.get("ID_LIKE", "").split(), seen)
        if not self.release:
            return observed(True, seen)
        if not (number := facts.get("VERSION_ID")):
            raise CannotTell(f"{seen}, with no number for its release")
        is_named = self.release == facts.get("VERSION_CODENAME")
        return observed(is_named or _agree(self.release, number), seen)


class MacRelease(Probe, frozen=True):
    reach = Reach.MACHINE

    release: str

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        if not (number := platform.mac_ver()[0]):
            raise CannotTell("this machine does not say which macOS it runs")
        return observed(_agree(self.release, number), f"this machine runs macOS {number}")


class Wsl(Probe, frozen=True):
    reach = Reach.MACHINE

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        holds = "microsoft" in platform.release().lower()
        return observed(holds, f"this machine's kernel is {'' if holds else 'not '}that of WSL")


class Processor(Probe, frozen=True):
    reach = Reach.MACHINE

    kind: str  # x86_64 or arm64

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        if "ARM64" in platform.version():  # a Mac's kernel, even to a Python built for Intel
            kind = "arm64"
        else:
            kind = _PROCESSORS.get(platform.machine().lower(), platform.machine())
        return observed(kind == self.kind, f"this machine's processor is {kind}")


class Branch(Probe, frozen=True):
    """This clone has a branch of that name, its own or a remote's; or has none."""

    reach = Reach.MACHINE

    name: str
    is_there: bool = True

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        root = repo.tree.root
        if not in_repository(root):
            raise CannotTell("the project is not in a git repository")
        places = ("heads/", "remotes/", "remotes/*/")
        patterns = (f"refs/{place}{self.name}" for place in places)
        # To git, `release` is also a pattern for `release/2`.
        listed = git(root, "for-each-ref", "--format=%(refname)", *patterns).split()
        if any(each.endswith(f"/{self.name}") for each in listed):
            return observed(self.is_there, f"this clone has the branch {self.name}")
        fetched = git(root, "config", "--get-regexp", r"^remote\..*\.fetch$", no=[1])
        if fetched and "*" not in fetched:
            raise CannotTell("this clone fetches only some of its remote's branches")
        if git(root, "branch", "--show-current") == self.name:  # it has no commit yet
            return observed(self.is_there, f"this clone is on the branch {self.name}")
        seen = f"this clone has no branch {self.name}, of its own or from a remote"
        return observed(not self.is_there, seen)


def _agree(stated: str, actual: str) -> bool:
    """As far as both go: 12.4 is 12, and 22.04 is not 22.10."""
    return all(a == b for a, b in zip(stated.split("."), actual.split("."), strict=False))
