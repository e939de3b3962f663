"""Some file of the build declares a package, feature, extra or task. Only the audit uses it."""

from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed, some_of
from retest.repo.parts.kinds import PART_KINDS
from retest.repo.view import Repo


class Declares(Probe, frozen=True):
    family = "declares"
    reach = Reach.REPOSITORY

    kind: str  # a key of PART_KINDS
    name: str
    folders: tuple[str, ...]  # where the command may run

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        kind = PART_KINDS[self.kind]
        if found := repo.parts.declaring(kind, self.name):
            return observed(True, f"{found.files[0]} declares {self.name}")
        if not (tried := repo.parts.in_reach(kind, self.folders)):
            raise CannotTell(f"there is no {kind.files[0].removeprefix('**/')} here")
        missing = f"no {kind.noun} {self.name} in {some_of([each.files[0] for each in tried], 2)}"
        if doubt := next((each.incomplete for each in tried if each.incomplete), None):
            raise CannotTell(f"{missing}, but {doubt}")
        return observed(False, missing)
