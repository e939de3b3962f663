"""The `Sandbox` protocol, over any back end: a fresh box for each trial, and some kept warm."""

import tarfile
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from retest.model.config import Profile
from retest.sandbox.archives import unpack
from retest.sandbox.box import Backend
from retest.sandbox.differences import Differences
from retest.sandbox.plan import FETCHED, Plan, Planner
from retest.sandbox.profiles import mirrors_host
from retest.sandbox.protocol import Cap, Ran, Server, Step, Trial, Unavailable
from retest.sandbox.services import Services
from retest.sandbox.shell import Shell
from retest.sandbox.stage import Stage, remove_tree
from retest.sandbox.uv_stamps import UvStamps


class Pool:
    def __init__(
        self, backend: Backend, stage: Stage, profile: Profile, root: Path, view: Path | None
    ) -> None:
        self._backend = backend
        self._stage = stage
        self._planner = Planner(profile, stage, backend.user(view or root))
        self._plan = self._planner.for_project(root, view)
        self._differences = Differences(self._plan, profile, view or root)
        self._stamps = UvStamps(self._plan) if mirrors_host(profile) and not view else None
        self._state = threading.Condition()
        self._closed = False
        self._users = 0  # threads that have a shell, or are starting one
        self._shells: set[Shell] = set()
        self._warm: list[Shell] = []
        self._remover = ThreadPoolExecutor(8)  # nobody needs to wait for a used box to go

    @property
    def backend(self) -> str:
        return self._backend.name

    @property
    def unenforced(self) -> tuple[Cap, ...]:
        return self._backend.unenforced

    def run(
        self, steps: Sequence[Step], fetched: Path | None = None, servers: Sequence[Server] = ()
    ) -> Trial:
        plan = replace(self._plan, serves=bool(servers))
        if fetched:
            plan = _with_fetched(replace(plan, files=plan.files | {FETCHED: fetched}))
        with self._shell(plan) as shell:
            if not servers:
                return _trial(shell, steps)
            services = Services(shell.box, plan)
            if outage := services.start(servers):
                return Trial((), outage=outage)
            trial = _trial(shell, steps)
            # Any other cap voids the trial by itself, and may have ended the box.
            is_void = trial.steps[-1].hit not in (None, Cap.TIME)
            return trial if is_void else replace(trial, outage=services.outage())

    def run_warm(self, step: Step) -> Ran | None:
        if not self._backend.overlays:  # in a copy, a write can't be noticed cheaply
            return None
        ran = None
        while ran is None:  # a new shell never declines
            with self._shell(self._plan, warm=True) as shell:
                ran = shell.run_warm(step)
        return ran

    @contextmanager
    def fetch(self, step: Step) -> Iterator[tuple[Ran, Path]]:
        with failures_in_words():
            folder = self._stage.folder()
            plan = _with_fetched(self._planner.for_fetching(self._plan.workdir))
        try:
            with self._shell(plan) as shell, tempfile.TemporaryFile(dir=self._stage.path) as file:
                ran = shell.run(step)
                if ran.exit_code == 0 and not ran.hit:
                    shell.export_fetched(file.write)
                    file.seek(0)
                    unpack(file, folder, plan.user)
            yield ran, folder
        finally:
            remove_tree(folder)

    def difference(self, command: str) -> str | None:
        return self._differences.of(command)

    def close(self) -> None:
        with self._state:
            self._closed = True
            for shell in self._shells:
                shell.box.stop()
            self._state.wait_for(lambda: not self._users, timeout=60)
            while self._warm:
                self._discard(self._warm.pop())
        self._backend.close()  # while the last boxes are still being removed
        self._remover.shutdown()
        self._stage.remove()

    @contextmanager
    def _shell(self, plan: Plan, warm: bool = False) -> Iterator[Shell]:
        with self._state:
            self._refuse_if_closed()
            self._users += 1
            shell = self._warm.pop() if warm and self._warm else None
        reusable = False
        try:
            with failures_in_words():
                if shell is None:
                    shell = Shell(self._backend.start(plan), plan, self._backend.overlays)
                    with self._state:
                        self._shells.add(shell)
                        self._refuse_if_closed()
                    shell.prepare(None if plan.workdir == FETCHED else self._stamps)
                yield shell
            reusable = warm and shell.is_reusable
        except Unavailable:
            self._refuse_if_closed()  # the real cause, if so
            raise
        finally:
            with self._state:
                if shell and reusable:
                    self._warm.append(shell)
                elif shell:
                    self._discard(shell)
                self._users -= 1
                self._state.notify_all()

    def _discard(self, shell: Shell) -> None:
        self._shells.discard(shell)
        shell.box.stop()
        self._remover.submit(shell.box.remove)

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise Unavailable("the sandbox was closed")


@contextmanager
def failures_in_words() -> Iterator[None]:
    try:
        yield
    except (OSError, tarfile.TarError) as error:
        raise Unavailable(f"the sandbox failed: {error}") from error


def _trial(shell: Shell, steps: Sequence[Step]) -> Trial:
    results = []
    for step in steps:
        results.append(ran := shell.run(step))
        if ran.exit_code != 0 or ran.hit:
            break
    return Trial(tuple(results), shell.changed())


def _with_fetched(plan: Plan) -> Plan:
    return replace(plan, environment=plan.environment | {"RETEST_FETCHED": str(FETCHED)})
