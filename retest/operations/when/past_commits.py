"""Asking a lapsed condition again at old commits."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from retest.checks.runner import Runner
from retest.model.directive import Directive, Span
from retest.model.errors import CannotTell
from retest.model.evidence import Method, Observation, Outcome
from retest.model.finding import Finding, Result
from retest.operations.project import Project
from retest.probes import Probe, Reach
from retest.repo.commits import touching
from retest.repo.files import CommitTree, WorkTree
from retest.repo.files.globs import alternatives
from retest.repo.time_machine import time_machine
from retest.repo.view import Repo
from retest.system.surroundings import Surroundings

_FILE_CLAIMS = ("path", "link", "import")


class ResultsByCommit(Struct, frozen=True):
    at: Callable[[str], Observation]
    turning_points: set[str] | None  # the only commits that can change it, if they are known


@contextmanager
def results_of_check(
    project: Project, directive: Directive, method: Method, day: date | None = None
) -> Iterator[ResultsByCommit]:
    """With the clock at `day`, or else at today."""
    probes = directive.check.leaves
    runs_commands = method is Method.VIOLATION or any(probe.command for probe in probes)
    with ExitStack() as stack:
        travel = stack.enter_context(time_machine(project.root)) if runs_commands else None

        @cache
        def at(commit: str) -> Observation:
            try:
                view = travel(commit) if travel else None
            except CannotTell as cause:
                return Observation(Outcome.INCONCLUSIVE, str(cause))
            then = Repo(CommitTree(project.root, commit), surroundings=Surroundings(day=day))
            with Runner(then, project.permissions, view) as runner:
                return runner.test(directive, method) or Observation(Outcome.INCONCLUSIVE, "")

        if runs_commands or any(_is_linked(project, probe) for probe in probes):
            yield ResultsByCommit(at, None)
        else:
            changes = (turning_points(project, probe) for probe in probes)
            yield ResultsByCommit(at, _submodule_moves(project).union(*changes))


def results_of_claim(project: Project, false: Finding) -> ResultsByCommit:
    """Today's words, against the files of the time."""
    from retest.derive.reading import Reading  # slow to import, and a sweep may need none of it

    document = project.rulebook.documents[false.path]
    alone = replace(
        document, blocks=tuple(b for b in document.blocks if b.line <= false.line <= b.end_line)
    )
    line = Span(false.path, false.line, false.line)  # a premise is read only from a rule
    rules = [r for r in project.rulebook.directives if r.source and r.source.overlaps(line)]

    @cache
    def at(commit: str) -> Observation:
        try:
            findings = Reading(
                [alone], rules, Repo(CommitTree(project.root, commit), [alone.path])
            ).findings()
        except CannotTell as cause:
            return Observation(Outcome.INCONCLUSIVE, str(cause))
        true = any(f.claim == false.claim and f.result is Result.TRUE for f in findings)
        return Observation(Outcome.HOLDS if true else Outcome.LAPSED, false.detail)

    if false.kind not in _FILE_CLAIMS:
        return ResultsByCommit(at, None)
    name = posixpath.basename(false.claim.partition("#")[0].strip("@[]/"))
    return ResultsByCommit(
        at, touching(project.root, [f"**/{each}*" for each in alternatives(name)], "D")
    )


def split_by_history(project: Project, directive: Directive) -> tuple[Directive, Directive]:
    """The rule twice: with the probes that git history can sway, and with those that it can't."""
    probes = directive.check.holds_while
    local = project.tree.local(leaf.path for leaf in directive.check.leaves if leaf.path)

    def is_fixed(leaf: Probe) -> bool:
        return leaf.reach in (Reach.MACHINE, Reach.CLOCK, Reach.FORGE) or leaf.path in local

    fixed = tuple(probe for probe in probes if all(map(is_fixed, probe.leaves)))
    moving = tuple(probe for probe in probes if probe not in fixed)
    movable = replace(directive.check, holds_while=moving, only_if=())
    rest = replace(movable, holds_while=fixed, violation=None)
    return replace(directive, check=movable), replace(directive, check=rest)


def _is_linked(project: Project, probe: Probe) -> bool:
    """Whether it passes through a symlink, so that commits to other paths can sway it."""
    pattern, tree = probe.path, WorkTree(project.root, unconfined=True)
    paths = (pattern, *tree.glob(pattern)) if pattern else ()
    files = (tree.root / path for path in paths)
    return any(os.path.realpath(file) != os.path.normpath(file) for file in files)


def _submodule_moves(project: Project) -> set[str]:
    """To git, a change inside a submodule is a change to the submodule's own path."""
    paths = sorted(project.tree.index.repositories) if project.tree.index else []
    return touching(project.root, paths) if paths else set()


def turning_points(project: Project, probe: Probe, after: str = "") -> set[str]:
    """The commits that touch what it looks at."""
    globs = [f"**/{name}" for name in probe.files_read]
    globs += map(posixpath.normpath, alternatives(probe.path) if probe.path else ())
    changes = "ADMT" if probe.reads_content or probe.files_read else "AD"
    return touching(project.root, globs, changes, after)
