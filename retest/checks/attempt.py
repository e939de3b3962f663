"""Where one test takes place, and the record of what it ran."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from retest.checks import aftermath, outages
from retest.checks.proof import prove_all
from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.model.evidence import Observation, Outcome, Run
from retest.model.output import masked, printable, tail
from retest.probes import Probe, Reach, observe_all
from retest.repo.files import OutOfReach, Overlay, Secret, WorkTree
from retest.repo.view import Repo
from retest.sandbox.diagnosis import examined, failure, quoted, spoilt
from retest.sandbox.protocol import NeedsTrust, Outage, Ran, Sandbox, Server, Step
from retest.sandbox.tripwires import with_tripwires
from retest.system.patterns import search_time

MOST_CHANGES = 50  # changed files that a record lists

log = logging.getLogger(__name__)


class Attempt:
    def __init__(
        self,
        directive: Directive,
        repo: Repo,
        open_sandbox: Callable[[], Sandbox],
        secrets: tuple[str, ...] = (),
        first: str | None = None,
        is_draft: bool = False,
    ) -> None:
        """`first` is a command to run in every sandbox, as soon as its services are ready."""
        self._repo = repo
        self.timeout = directive.check.seconds
        self._id = directive.id
        self._is_written = not directive.recipe
        self._open_sandbox = open_sandbox
        self._secrets = secrets
        self._servers = [
            Server(each.name, each.start, each.ready, self.timeout)
            for each in directive.check.services
        ]
        self._first = first
        self._is_draft = is_draft
        self._fetched: Path | None = None
        self._runs: list[Run] = []

    @cached_property
    def sandbox(self) -> Sandbox:
        # Not before it is needed: a probe that runs no command needs no sandbox.
        return self._open_sandbox()

    def run(self, commands: Mapping[str, str], limits: Mapping[str, float] = {}) -> list[Ran]:
        """Run labelled commands in one fresh sandbox, up to the first that fails."""
        if self._first:
            commands = {"lapses_after": self._first, **commands}
        steps = [
            self._step(command, min(self.timeout, limits.get(label, self.timeout)))
            for label, command in commands.items()
        ]
        trial = self.sandbox.run(steps, self._fetched, self._servers)
        results = [
            self._recorded(label, command, ran, trial.changed if ran is trial.steps[-1] else ())
            for (label, command), ran in zip(commands.items(), trial.steps, strict=False)
        ]
        self._ensure_served(trial.outage)
        if self._first and (len(results) == 1 or spoilt(results[0])):
            cause = f"{quoted(self._first)} {failure(results[0])}"
            raise CannotTell(f"`lapses_after` failed: {cause}")
        return results[1:] if self._first else results

    def observe(self, probes: Sequence[Probe]) -> Observation:
        leaves = [leaf for probe in probes for leaf in probe.leaves]
        repo, unseen = self._repo, None
        if self._first and any(leaf.reach is Reach.REPOSITORY for leaf in leaves):
            try:
                repo = self._repo_after(self._first)
            except CannotTell as cause:  # a command among the probes may still settle it
                unseen = Observation(Outcome.INCONCLUSIVE, self.explain(cause))
        with search_time(self.timeout):
            seen = observe_all(probes, repo, self._run_probe, self.explain, self._is_written)
        return unseen if unseen and seen.outcome is Outcome.HOLDS else self._discreet(seen)

    def prove(self, probes: Sequence[Probe]) -> Observation:
        """What they see once what each rests on is taken away. Nothing is run."""
        with search_time(self.timeout):
            return self._discreet(prove_all(probes, self._repo, self.explain))

    def _repo_after(self, first: str) -> Repo:
        before, after = (Step(each, self.timeout) for each in (aftermath.BEFORE, aftermath.AFTER))
        steps = [before, self._step(first, self.timeout), after]
        trial = self.sandbox.run(steps, None, self._servers)
        self._ensure_served(trial.outage)
        if len(trial.steps) > 1:
            ran = self._recorded("lapses_after", first, trial.steps[1], trial.changed)
            if len(trial.steps) == 2 or spoilt(ran):
                raise CannotTell(f"`lapses_after` failed: {quoted(first)} {failure(ran)}")
        return Repo(Overlay(self._repo.tree, aftermath.changes_in(trial.steps[-1])))

    def _discreet(self, seen: Observation) -> Observation:
        tree = self._repo.tree
        if isinstance(tree, WorkTree) and tree.secrets_read:
            files = ", ".join(sorted(tree.secrets_read))
            return replace(seen, detail=f"what it saw is not kept, since {files} {Secret.why}")
        return seen

    @contextmanager
    def fetching(self, command: str | None) -> Iterator[None]:
        if command is None:
            yield
            return
        with self.sandbox.fetch(Step(with_tripwires(command), self.timeout)) as (
            ran,
            self._fetched,
        ):
            ran = self._recorded("fetch", command, ran)
            if ran.exit_code != 0 or ran.hit or spoilt(ran):
                raise CannotTell(f"`fetch` failed: {quoted(command)} {failure(ran)}")
            yield

    def _ensure_served(self, outage: Outage | None) -> None:
        """Only a service that failed is put on record."""
        if outage:
            server, label = outage.server, f"service {outage.server.name}"
            start = self._recorded(label, server.start, outage.start)
            ready = outage.ready and self._recorded(f"{label}: ready", server.ready, outage.ready)
            raise CannotTell(outages.in_words(replace(outage, start=start, ready=ready)))

    def _recorded(self, label: str, command: str, ran: Ran, changed: tuple[str, ...] = ()) -> Ran:
        ran = examined(ran, command, self._secrets)
        run = Run(
            label=label,
            command=masked(command, self._secrets),
            exit_code=ran.exit_code,
            output=tail(ran.output, self._secrets),
            seconds=round(ran.seconds, 4),
            changed=tuple(map(printable, changed[:MOST_CHANGES])),
        )
        self._runs.append(run)
        ending = "stopped" if run.exit_code is None else f"exit {run.exit_code}"
        log.debug("%s, %s: `%s` took %.3fs, %s", self._id, label, run.command, run.seconds, ending)
        return ran

    def explain(self, cause: CannotTell) -> str:
        if not isinstance(cause, OutOfReach | NeedsTrust):
            return str(cause)
        if self._is_draft:  # `retest trust` can't name an entry that is not stored
            return f"{cause}; a draft gets no reach past the default sandbox"
        return f"{cause}; to allow it, run `retest trust {self._id}`"

    def completed(self, seen: Observation) -> Observation:
        """The observation, with all that ran to make it."""
        detail = masked(seen.detail, self._secrets)
        if not self._runs:
            return Observation(seen.outcome, detail, unasked=seen.unasked)
        sandbox = self.sandbox
        unenforced = tuple(map(str, sandbox.unenforced))
        runs = tuple(self._runs)
        return Observation(seen.outcome, detail, runs, sandbox.backend, unenforced, seen.unasked)

    def _run_probe(self, command: str) -> Ran:
        """In a warm sandbox, if there is one and nothing has to run there first."""
        needs_its_own = self._first or self._servers
        ran = None if needs_its_own else self.sandbox.run_warm(self._step(command, self.timeout))
        if ran is None:
            return self.run({"probe": command})[0]
        return self._recorded("probe", command, ran)

    def _step(self, command: str, timeout: float) -> Step:
        if difference := self.sandbox.difference(command):
            raise CannotTell(f"{quoted(command)} would not behave as on the host: {difference}")
        return Step(with_tripwires(command), timeout)
