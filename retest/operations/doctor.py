"""Finding out what works on this machine, by trying it."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from retest.model.config import Profile
from retest.model.errors import CannotTell, RetestError
from retest.model.units import counted
from retest.operations.job import Location
from retest.operations.project import Project
from retest.sandbox.backends import BACKENDS, open_sandbox
from retest.sandbox.protocol import Step, Unavailable
from retest.system.git import GitError, git, in_repository

_TRIAL = Step("cat given && echo written > given", timeout=30)
_COMMON_PROGRAMS = ("git", "make", "python", "python3", "pytest", "uv", "node", "go", "cargo")


class Component(Struct, frozen=True):
    name: str
    works: bool
    detail: str
    unenforced: tuple[str, ...] = ()


class DoctorResult(Struct, frozen=True):
    parts: list[Component]
    differences: list[str]  # why common programs would not behave in the sandbox as on the host
    exit_code: int


def doctor(location: Location) -> DoctorResult:
    with location.load() as project:
        config, ledger = _config(project), _ledger(project)
        backends = [_backend(name, project) for name in BACKENDS]
        chosen, differences = _choice(project, docker=backends[0])
        parts = [_git(project), config, ledger, *backends, chosen]
    code = 2 if not config.works else 0 if ledger.works and chosen.works else 3
    return DoctorResult(parts, differences, code)


def _git(project: Project) -> Component:
    try:
        version = git(project.root, "version").removeprefix("git ")
        outside = "" if in_repository(project.root) else ", but this folder is not in a repository"
    except GitError as cause:
        return Component("git", False, str(cause))
    return Component("git", True, version + outside)


def _config(project: Project) -> Component:
    try:
        if project.problems:
            return Component("config", False, "\n".join(map(str, project.problems)))
        rules = [directive for directive in project.directives if not directive.is_claim]
    except RetestError as error:
        return Component("config", False, str(error))
    checked = sum(rule.testable for rule in rules)
    return Component("config", True, f"{counted(len(rules), 'rule')}, {checked:,} with a check")


def _ledger(project: Project) -> Component:
    try:
        records = project.ledger.verify()
    except RetestError as error:
        return Component("ledger", False, str(error))
    return Component(
        "ledger", True, f"{counted(records, 'record')}, intact" if records else "empty"
    )


def _backend(name: str, project: Project) -> Component:
    """Try it on a folder of our own, in the default sandbox's image if that has one."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "given")
            file.write_text("read")
            with closing(open_sandbox(_image_of(project), file.parent, backend=name)) as sandbox:
                [ran] = sandbox.run([_TRIAL]).steps
                copies = sandbox.run_warm(_TRIAL) is None
            if (ran.exit_code, ran.output, file.read_text()) != (0, "read", "read"):
                raise Unavailable(f"a trial command went wrong: {ran.output}")
    except CannotTell as cause:
        return Component(name, False, str(cause))
    caps = tuple(map(str, sandbox.unenforced))
    detail = f"can't enforce its caps on {', '.join(caps)}" if caps else "enforces every cap"
    return Component(
        name, True, detail + ("; copies the project for each run" if copies else ""), caps
    )


def _choice(project: Project, docker: Component) -> tuple[Component, list[str]]:
    """The back end that a sweep would use here, and the programs that it would not find."""
    name = project.config.settings.sandbox
    try:
        with closing(open_sandbox(_image_of(project), project.root)) as sandbox:
            sandbox.run([Step(":", timeout=30)])
            differences = list(filter(None, map(sandbox.difference, _COMMON_PROGRAMS)))
    except CannotTell as cause:
        return Component("sandbox", False, str(cause)), []
    why = _why_not_docker(project) if sandbox.backend != "docker" and docker.works else ""
    why = ", as RETEST_BACKEND asks" if os.environ.get("RETEST_BACKEND") else why
    return Component("sandbox", True, f"sweeps run `{name}` on {sandbox.backend}{why}"), differences


def _why_not_docker(project: Project) -> str:
    """It may work on a folder of our own, and not on the project's."""
    try:
        open_sandbox(_image_of(project), project.root, backend="docker").close()
    except CannotTell as cause:
        return f", since {cause}"
    return ""


def _image_of(project: Project) -> Profile:
    """The default sandbox, without whatever in it would need trust."""
    profile = project.permissions.profile(project.config.settings.sandbox)
    dockerfile = profile.dockerfile and str(project.root / profile.dockerfile)
    return Profile(image=profile.image, dockerfile=dockerfile)
