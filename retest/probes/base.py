"""What every type of probe provides, and the one function that runs them."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, NoReturn

import msgspec
from msgspec.structs import replace

from retest.model.directive import Directive
from retest.model.errors import CannotTell, NotAsked
from retest.model.evidence import Observation, Outcome
from retest.model.tables import Keys, Table
from retest.probes.change import Change, NoProof
from retest.repo.files import Tree
from retest.repo.view import Repo
from retest.sandbox.protocol import Ran

Shell = Callable[[str], Ran]  # runs a command in the check's sandbox


class Reach(Enum):
    """What a probe looks at, which decides whom its result speaks for and how it is dated."""

    REPOSITORY = auto()  # every clone would agree, and old commits can be asked
    MACHINE = auto()  # no commit can sway it
    CLOCK = auto()  # every machine would agree, and no commit can sway it
    COMMAND = auto()  # it runs in a sandbox, so `lapses_after` can prove it
    FORGE = auto()  # as for the clock, but it is asked only online
    MIXED = auto()  # ask each of its `leaves`


class Probe(Table, frozen=True):
    """Fields are named after their keys in `retest.toml`, and are part of a fingerprint."""

    family: ClassVar[str]  # of a rule whose check starts with it; a family pools its lapse rates
    reach: ClassVar[Reach]
    reads_content: ClassVar[bool] = False  # of the files at `path`, and not only their names
    files_read: ClassVar[tuple[str, ...]] = ()  # their names, if it finds its own files

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        """Raises CannotTell where there is nothing to look at, or it can't be seen."""
        raise NotImplementedError

    def undoing(self, repo: Repo) -> Change:
        """The change that takes away all that it rests on. It is asked only while it holds.

        To prove the probe is to see it lapse after that. Raises NoProof if there is no such change.
        """
        raise NoProof("retest knows no change that would make it lapse")

    @property
    def leaves(self) -> tuple["Probe", ...]:
        """The probes that do its looking. Ask these, and not it, what they run and read."""
        return (self,)

    @property
    def command(self) -> str | None:
        """What it runs."""
        return None

    @property
    def path(self) -> str | None:
        """The path or glob that it looks at. A change there brings its next test forward."""
        return None

    @property
    def pattern(self) -> str | None:
        """What it seeks in the text of those files, comments and all."""
        return None

    @property
    def program(self) -> str | None:
        """The program whose coming or going would sway it."""
        return None

    def paths_in(self, tree: Tree) -> list[str]:
        """What can be seen at `path`."""
        return tree.glob(self.path) if self.path else []

    def validate(self, at: Keys) -> None:
        """Raises Invalid for a value that has the right type and still can't be used."""

    def why_foregone(self, rule: Directive) -> str | None:
        """Why its result is plain from its text, whatever the world. None when in doubt."""
        return None

    def written(self) -> Any:
        """As a user would write it."""
        keys = msgspec.to_builtins(self)
        return {key: value for key, value in keys.items() if key not in self.unwritten}

    def fingerprinted(self) -> Any:
        return self.written()


def no_shell(command: str) -> NoReturn:
    raise CannotTell("it runs a command, which only a test may do")


def observe_all(
    probes: Iterable[Probe],
    repo: Repo,
    shell: Shell = no_shell,
    explain: Callable[[CannotTell], str] = str,
    numbered: bool = False,
) -> Observation:
    """They must all hold. Lapsed outranks inconclusive: one false condition is enough.

    With `numbered`, one of several that does not hold is named by its place.
    """
    probes, seen = list(probes), []
    for number, probe in enumerate(probes, 1):
        try:
            one = probe.observe(repo, shell)
        except CannotTell as cause:
            one = Observation(
                Outcome.INCONCLUSIVE, explain(cause), unasked=isinstance(cause, NotAsked)
            )
        if numbered and len(probes) > 1 and one.outcome is not Outcome.HOLDS:
            one = replace(one, detail=f"probe {number} of {len(probes)}: {one.detail}")
        if one.outcome is Outcome.LAPSED:
            return one
        seen.append(one)
    telling = [each for each in seen if each.outcome is Outcome.INCONCLUSIVE] or seen
    detail = "; ".join(each.detail for each in telling)
    return Observation(telling[0].outcome, detail, unasked=all(each.unasked for each in telling))


def observed(holds: bool, detail: str) -> Observation:
    return Observation(Outcome.HOLDS if holds else Outcome.LAPSED, detail)


def some_of(paths: Sequence[str], most: int = 3) -> str:
    more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
    return ", ".join(paths[:most]) + more
