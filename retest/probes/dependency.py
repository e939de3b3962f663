"""`{ dependency = "NAME", is = "RANGE" }`: the project requires a package, at some version."""

from typing import NamedTuple

from msgspec import field

from retest.model.errors import CannotTell
from retest.model.evidence import Observation, Outcome
from retest.model.tables import Keys, ensure
from retest.model.versions import in_range, lowest, overlap, validate_range, within
from retest.probes.base import Probe, Reach, Shell, observed, some_of
from retest.probes.change import Change, NoProof, renamed
from retest.repo.dependencies import FILES_READ, Dependencies, Requirement, Resolved
from retest.repo.dependencies.ranges import FROM_AN_ADDRESS
from retest.repo.paths import upwards
from retest.repo.view import Repo

# One package of a workspace is enough for it to hold; it has lapsed only if it has in all.
_BEST_FIRST = (Outcome.HOLDS, Outcome.INCONCLUSIVE, Outcome.LAPSED)


class Dependency(Probe, frozen=True):
    family = "dependency"
    reach = Reach.REPOSITORY
    files_read = FILES_READ

    dependency: str
    range: str | None = field(name="is", default=None)

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        project = repo.dependencies
        if not (required := project.named(self.dependency)):
            if doubt := project.why_unseen(self.dependency):
                raise CannotTell(doubt)
            if not project.manifests:
                raise CannotTell("there is no manifest for Python, Node, Rust, Go, Ruby or PHP")
            where = some_of(project.manifests)
            return observed(False, f"{self.dependency} is not a direct dependency in {where}")
        if self.range is None:
            return observed(True, f"{required[0].manifest} requires {required[0].name}")
        seen = _in_workspace(project, self.dependency, self.range)
        if seen.outcome is Outcome.INCONCLUSIVE:
            raise CannotTell(seen.detail)
        if seen.outcome is Outcome.LAPSED and (doubt := project.why_unseen(self.dependency)):
            raise CannotTell(doubt)
        return seen

    def undoing(self, repo: Repo) -> Change:
        manifests = {each.manifest for each in repo.dependencies.named(self.dependency)}
        files = renamed(repo.tree, sorted(manifests), self.dependency)
        change = Change(f"taking {self.dependency} out of {some_of(list(files))}", files)
        if left := change.applied_to(repo).dependencies.named(self.dependency):
            raise NoProof(f"retest can't take {self.dependency} out of {left[0].manifest}")
        return change

    def validate(self, at: Keys) -> None:
        ensure(validate_range, self.range, (*at, "is"))


class _Answer(NamedTuple):
    holds: bool | None  # None for a range that lies on both sides
    seen: str

    def said(self, wanted: str) -> str:
        if self.holds is None:
            return f"{self.seen}, and no lock file says which is used"
        return f"{self.seen}, {'within' if self.holds else 'outside'} {wanted}"


def _in_workspace(project: Dependencies, name: str, wanted: str) -> Observation:
    seen, packages = [], []
    for required in project.by_package(name):
        try:
            packages.append([resolved for each in required for resolved in project.resolve(each)])
        except CannotTell as cause:
            seen.append(Observation(Outcome.INCONCLUSIVE, str(cause)))
    locked = [each for package in packages for each in package if each.current]
    for package in packages:
        if any(each.locked for each in package):
            seen.append(_by_lock_files(package, wanted))
        elif not all(_follows(each.required, locked, wanted) for each in package):
            seen.append(_by_ranges([each.required for each in package], wanted))
    return min(seen, key=lambda each: _BEST_FIRST.index(each.outcome))


def _follows(required: Requirement, locked: list[Resolved], wanted: str) -> bool:
    """Whether it is content with what the project around it has locked, as docs/ often is."""
    around = [each for each in locked if each.required.folder in upwards(required.folder)]
    return (
        required.allowed.range is not None
        and _range_answer(required, wanted).holds is None
        and any(required.allowed.admits(lock.version) for each in around for lock in each.current)
    )


def _by_lock_files(package: list[Resolved], wanted: str) -> Observation:
    """The locked versions decide. Where the manifest has left them behind, its range does."""
    answers = [
        _Answer(in_range(version, wanted), f"{path} has {each.required.name} {version}")
        for each in package
        for version, path, _ in each.current
    ]
    is_met = bool(answers)
    for each in package:
        if each.current or (is_met and each.required.is_conditional):
            continue
        answer = _range_answer(each.required, wanted)
        if answer.holds is not None:
            answers.append(answer)
        elif each.locked:
            version, path, _ = each.locked[0]
            stale = f"{answer.seen}, but {path} is out of date, with {version}"
            return Observation(Outcome.INCONCLUSIVE, stale)
    return _agreed(answers, wanted)


def _by_ranges(package: list[Requirement], wanted: str) -> Observation:
    """With no lock file, a range that lies on both sides holds if it starts within."""
    answers = [_range_answer(each, wanted) for each in package]
    sure = [each for each in answers if each.holds is not None]
    if len(sure) == len(answers) or any(each.holds for each in sure):
        return _agreed(sure, wanted)
    for required, answer in zip(package, answers, strict=True):
        floor = lowest(required.allowed.range or "*")
        if floor != "0.0.0" and in_range(floor, wanted) and required.allowed.admits(floor):
            return observed(True, f"{answer.seen}, which starts within {wanted}")
    unsure = next(each for each in answers if each.holds is None)
    return Observation(Outcome.INCONCLUSIVE, unsure.said(wanted))


def _range_answer(required: Requirement, wanted: str) -> _Answer:
    allowed = required.allowed.range or "*"
    holds = True if within(allowed, wanted) else None if overlap(allowed, wanted) else False
    # An address is not repeated, since it may hold a token.
    range = FROM_AN_ADDRESS if "://" in required.range else required.range or "at any version"
    return _Answer(holds, f"{required.manifest} requires {required.name} {range}")


def _agreed(answers: list[_Answer], wanted: str) -> Observation:
    first = answers[0]
    if other := next((each for each in answers if each.holds != first.holds), None):
        return Observation(Outcome.INCONCLUSIVE, f"{first.said(wanted)}, but {other.said(wanted)}")
    return observed(bool(first.holds), first.said(wanted))
