"""`{ dependency = "NAME", is = "RANGE" }`: the project requires a package, at some version."""

from msgspec import field

from retest.model.errors import CannotTell
from retest.model.evidence import Observation, Outcome
from retest.model.tables import Keys, ensure
from retest.model.versions import in_range, lowest, overlap, validate_range, within
from retest.probes.base import Probe, Reach, Shell, observed, some_of
from retest.repo.dependencies import Requirement
from retest.repo.ecosystems import LOCK_FILES, MANIFESTS
from retest.repo.view import Repo


class Dependency(Probe, frozen=True):
    reach = Reach.REPOSITORY
    files_read = (*MANIFESTS, *LOCK_FILES)

    dependency: str
    range: str | None = field(name="is", default=None)

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        project = repo.dependencies
        if not project.manifests:
            raise CannotTell("there is no manifest for Python, Node, Rust, Go, Ruby or PHP")
        required = project.named(self.dependency)
        if required and self.range is None:
            return observed(True, f"{required[0].manifest} requires {required[0].name}")
        seen = []
        for each in required:
            seen.append(_version(each, self.range or "*", repo))
            if seen[-1].outcome is Outcome.HOLDS:
                return seen[-1]
        doubts = [each.detail for each in seen if each.outcome is Outcome.INCONCLUSIVE]
        # A broken manifest matters if it may be the one that requires the package.
        if doubts := doubts or ([] if seen else project.unreadable):
            raise CannotTell(doubts[0])
        absent = f"{self.dependency} is not a direct dependency in {some_of(project.manifests)}"
        return seen[0] if seen else observed(False, absent)

    def validate(self, at: Keys) -> None:
        ensure(validate_range, self.range, (*at, "is"))


def _version(required: Requirement, wanted: str, repo: Repo) -> Observation:
    """The locked version decides, else the one in the manifest."""
    try:
        allowed = required.range or "*"
        floor = lowest(allowed)
    except ValueError:  # such as `catalog:` or a git address
        allowed, floor = "*", "0.0.0"
    # A lock file also holds other packages' copies, and may be behind its manifest.
    locked = repo.dependencies.locked(required)
    locks = [lock for lock in locked if in_range(lock.version, allowed)]
    if locks:
        lock = next((each for each in locks if in_range(each.version, wanted)), locks[0])
        holds = in_range(lock.version, wanted)
        seen = f"{lock.lock_file} has {required.name} {lock.version}"
    else:
        holds = within(allowed, wanted) or (floor != "0.0.0" and in_range(floor, wanted))
        seen = f"{required.manifest} requires {required.name} {required.range or 'at any version'}"
        if not holds and overlap(allowed, wanted):
            return Observation(Outcome.INCONCLUSIVE, f"{seen}, and no lock file says which is used")
    return observed(holds, f"{seen}, {'within' if holds else 'outside'} {wanted}")
