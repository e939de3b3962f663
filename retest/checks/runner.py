"""Testing one rule: the only door to a command, so trust and kind are enforced here."""

import logging
import os
import re
import threading
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakSet

from msgspec.structs import replace

from retest.checks.attempt import Attempt
from retest.checks.on_host import Unsandboxed
from retest.checks.permissions import ON_HOST, Permissions, asking
from retest.checks.violation import violate
from retest.model.directive import Directive
from retest.model.errors import CannotTell, RetestError
from retest.model.evidence import Method, Observation, Outcome
from retest.model.issue import Address, Answer
from retest.model.output import masked
from retest.probes import Reach
from retest.probes.issue import asks_a_forge
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from retest.sandbox.protocol import NeedsTrust, Sandbox, Step, Unavailable
from retest.system.forges.servers import is_stranger
from retest.system.surroundings import Surroundings

if TYPE_CHECKING:  # it is slow to import, and only --online needs it
    from retest.system.forges.asking import Forges

_SECRET_NAME = re.compile("TOKEN|SECRET|PASS|KEY|CREDENTIAL|AUTH", re.IGNORECASE)
_SHORTEST_SECRET = 6  # masking anything shorter would garble ordinary output

log = logging.getLogger(__name__)

_runners: WeakSet["Runner"] = WeakSet()
_stopping = threading.Event()


def stop_testing() -> None:
    """Ends every test in this process, with no result. A signal reaches only the main thread."""
    _stopping.set()
    for runner in list(_runners):
        runner.close()


def _refuse_if_stopping() -> None:
    if _stopping.is_set():
        raise RetestError("retest was stopped")


def usual_method(directive: Directive) -> Method:
    return Method.PREDICATE if directive.check.holds_while else Method.VIOLATION


def _swayed_method(directive: Directive) -> Method | None:
    """The method that `lapses_after` can sway: a sandbox changes neither machine nor clock."""
    reaches = {probe.reach for probe in directive.check.leaves}
    if Reach.COMMAND not in reaches and directive.check.violation:
        return Method.VIOLATION
    return Method.PREDICATE if reaches & {Reach.COMMAND, Reach.REPOSITORY} else None


def proof_method(directive: Directive) -> Method | None:
    """The method by which its check is proved. None if it has no means to be."""
    if directive.check.lapses_after:
        return _swayed_method(directive)
    reaches = {probe.reach for probe in directive.check.leaves}
    return Method.PREDICATE if reaches - {Reach.COMMAND, Reach.FORGE} else None


class Runner:
    """Any number of threads may test at once. Leaving the `with` block stops them all."""

    def __init__(
        self,
        repo: Repo,
        permissions: Permissions,
        view: Path | None = None,
        *,
        for_drafts: bool = False,
        forges: "Forges | None" = None,
    ) -> None:
        """`view` is a folder that sandboxes show in place of the project, such as an old commit.

        Without `forges`, no issue is asked about.
        """
        self._repo = repo
        self._permissions = permissions
        self._view = view
        self._for_drafts = for_drafts
        self._forges = forges
        self._host = Unsandboxed(repo.tree.root)
        self._sandboxes: dict[tuple[str, bool], Sandbox | Unavailable] = {}
        self._opening = threading.Lock()
        self._closed = False
        _runners.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._host.close()
        with self._opening:
            was_closed, self._closed = self._closed, True
        for sandbox in () if was_closed else self._sandboxes.values():
            if not isinstance(sandbox, Unavailable):
                sandbox.close()

    def test(self, directive: Directive, method: Method) -> Observation | None:
        """What the check sees, or None if the rule does not apply here."""
        return self._observe(directive, method, proving=False)

    def prove(self, directive: Directive, method: Method) -> Observation | None:
        """What the check sees after its `lapses_after`, which only ever runs in a sandbox.

        With none, what its probes see after the changes that they name themselves.
        """
        return self._observe(directive, method, proving=True)

    def warm_up(
        self, directives: Iterable[Directive], most: int, pool: Executor
    ) -> list[Future[Any]]:
        """Set sandboxes starting for these predicates. A fault is left for their tests to tell."""
        started: list[Future[Any]] = []
        with suppress(Exception):
            for directive in islice(filter(self._probes_the_mirror, directives), most):
                sandbox = self._attempt(directive, Method.PREDICATE).sandbox
                started.append(pool.submit(sandbox.run_warm, Step("true", directive.check.seconds)))
        return started

    def _probes_the_mirror(self, directive: Directive) -> bool:
        """An image, unlike the mirror, may take minutes to get, for a rule that is never picked."""
        check = directive.check
        probes = directive.testable and any(probe.command for probe in check.leaves)
        shares = not (check.on_host or check.services)
        return probes and shares and self._permissions.sandbox_name(directive) == "host"

    def _observe(self, directive: Directive, method: Method, proving: bool) -> Observation | None:
        if not directive.testable:
            raise ValueError(f"nothing may run for {directive.id}, of kind {directive.kind}")
        if directive.trouble:
            return Observation(Outcome.INCONCLUSIVE, directive.trouble)
        try:
            _refuse_if_stopping()
            seen = self._run_check(directive, method, proving)
            _refuse_if_stopping()
            return seen
        except RetestError:
            raise
        except Exception as error:  # a fault costs only its entry
            log.debug("testing %s failed", directive.id, exc_info=True)
            cause = masked(f"{type(error).__name__}: {error}", self._secrets(directive, True))
            remedy = "please report it, with what `--verbose` prints"
            detail = f"a fault in retest stopped this test ({cause[:200]}); {remedy}"
            return Observation(Outcome.INCONCLUSIVE, detail)

    def _run_check(self, directive: Directive, method: Method, proving: bool) -> Observation | None:
        check = directive.check
        if check.only_if:
            attempt = self._attempt(directive, Method.PREDICATE)
            applies = attempt.completed(attempt.observe(check.only_if))
            if applies.outcome is Outcome.LAPSED:
                return None
            if applies.outcome is Outcome.INCONCLUSIVE:
                return replace(applies, detail=f"`only_if` could not be told: {applies.detail}")
        attempt = self._attempt(directive, method, check.lapses_after if proving else None)
        try:
            if proving and not check.lapses_after:
                return attempt.completed(attempt.prove(check.holds_while))
            if method is Method.VIOLATION and check.violation:
                return attempt.completed(violate(check.violation, attempt))
            return attempt.completed(attempt.observe(check.holds_while))
        except CannotTell as cause:
            return attempt.completed(Observation(Outcome.INCONCLUSIVE, attempt.explain(cause)))

    def _attempt(self, directive: Directive, method: Method, first: str | None = None) -> Attempt:
        check = directive.check
        old_commit = self._view is not None
        trusted = self._permissions.allows(directive, old_commit)
        repo = self._repo
        if trusted and isinstance(repo.tree, WorkTree) and any(p.path for p in check.probes):
            repo = Repo(WorkTree(repo.tree.root, unconfined=True))
        if self._forges and asks_a_forge(directive):
            ask = partial(self._ask, self._forges, directive, trusted)
            repo = Repo(repo.tree, surroundings=Surroundings(ask_forge=ask))
        on_host = check.on_host and method is Method.PREDICATE and not (first or old_commit)
        reach = [ON_HOST] if on_host else self._permissions.sandbox_reach(directive, method)

        def open_sandbox() -> Sandbox:
            name = self._permissions.sandbox_name(directive)
            if check.services and self._permissions.profile(name).network:
                # `ready`, and then the arms, could be answered by the host's own database.
                cause = f"the sandbox `{name}` shares the host's network"
                raise Unavailable(f"services need a loopback of their own, but {cause}")
            if reach and not trusted:
                refusal = self._permissions.refusal(
                    self._permissions.request(directive), old_commit
                )
                raise NeedsTrust(f"the check {' and '.join(reach)}, but {refusal}")
            return self._host if on_host else self._sandbox(name, trusted)

        secrets = self._secrets(directive, on_host)
        return Attempt(directive, repo, open_sandbox, secrets, first, self._for_drafts)

    def _ask(self, forges: "Forges", directive: Directive, trusted: bool, at: Address) -> Answer:
        if is_stranger(at) and not trusted:
            refusal = self._permissions.refusal(self._permissions.request(directive))
            raise NeedsTrust(f"the check {asking(at)}, but {refusal}")
        return forges.ask(at, directive.check.seconds)

    def _sandbox(self, name: str, may_pull: bool) -> Sandbox:
        from retest.sandbox.backends import open_sandbox

        profile = self._permissions.profile(name)
        key = (name, may_pull and bool(profile.image or profile.dockerfile))
        with self._opening:
            if self._closed:
                raise Unavailable("the run was stopped")
            if key not in self._sandboxes:
                try:
                    opened = open_sandbox(
                        profile, self._repo.tree.root, view=self._view, may_pull=key[1]
                    )
                    self._sandboxes[key] = opened
                    log.info("the sandbox `%s` runs on %s", name, opened.backend)
                except Unavailable as cause:
                    self._sandboxes[key] = cause
                    log.info("the sandbox `%s` can't be opened: %s", name, cause)
        sandbox = self._sandboxes[key]
        if isinstance(sandbox, Unavailable):
            raise type(sandbox)(*sandbox.args)
        return sandbox

    def _secrets(self, directive: Directive, on_host: bool) -> tuple[str, ...]:
        """The values of the host's variables that the check could print."""
        profile = self._permissions.profiles.get(self._permissions.sandbox_name(directive))
        if on_host:
            names = [name for name in os.environ if _SECRET_NAME.search(name)]
        else:
            names = list(profile.env) if profile and isinstance(profile.env, tuple) else []
        values = (os.environ.get(name, "") for name in names)
        return tuple(value for value in values if len(value) >= _SHORTEST_SECRET)
