"""Dask: starting local workers or joining a scheduler, and handing out visits."""

import importlib.metadata
import logging
import math
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import dask.config
from distributed import CancelledError, Client, Future, KilledWorker, LocalCluster
from distributed.comm.addressing import get_address_host
from msgspec.structs import replace

from retest import __version__
from retest.model.errors import RetestError, StorageError
from retest.model.output import masked
from retest.model.units import format_duration
from retest.operations.fleet.task import Terms, end_run, run_visit
from retest.operations.fleet.visit import Visit, VisitFailure, VisitReply
from retest.system.stamps import new_id

_PACKAGE = "directive-retest"
_LOOK_EVERY = 1  # seconds, for workers
_ANSWER_SECONDS = 10
_BEING_REDONE = ("pending", "lost")
_INSTALL = f"install retest {__version__} beside Dask on each worker"
# Dask always starts HTTP servers, by default on every interface. These have no pages.
_UNUSED_HTTP = "127.0.0.1:0"
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


class Cluster:
    def __init__(self, client: Any, patience: float) -> None:
        self._client = client
        self._terms = Terms(new_id(), patience)
        self._pending: dict[Future[VisitReply], str] = {}
        self._done = SimpleQueue[Any]()
        self._workers: dict[str, int] = {}  # each one's threads, by address
        self._deserted_since = math.inf
        self._priorities = count(0, -1)  # or Dask may start with the last that was sent
        self.threads()

    def threads(self) -> int:
        """How many visits the workers can pay at once. 0 if they can't be reached."""
        self._workers = _if_answered(self._client.nthreads) or {}
        return sum(self._workers.values())

    def set_deadline(self, seconds: float) -> None:
        """For the visits to come. Workers know the scheduler's clock, and not ours."""
        now = _if_answered(lambda: self._client.run_on_scheduler(time.time)) or time.time()
        self._terms = replace(self._terms, deadline=now + seconds)

    def send(self, visit: Visit, worker: str | None) -> None:
        """To that worker or its host, if it is not too busy, since it has the clone."""
        wish = {}
        with suppress(ValueError):  # what was stored is no address
            if worker and not worker.startswith("inproc"):
                place = worker if worker in self._workers else get_address_host(worker)
                wish = {"workers": [place], "allow_other_workers": True}
        call = pickle.dumps(_Call(visit, self._terms))
        try:
            key, priority = f"retest-{new_id()}", next(self._priorities)
            future = self._client.submit(pickle.loads, call, key=key, priority=priority, **wish)
        except Exception as error:
            raise StorageError(f"Dask could not run it: {_described(error)}") from None
        self._pending[future] = visit.member.key
        future.add_done_callback(self._done.put)

    def next_reply(self) -> tuple[str, VisitReply]:
        """The key of a member, and its reply. Dask sends a dead worker's visits to another."""
        while time.monotonic() - self._deserted_since < self._terms.patience:
            with suppress(Empty):
                future = self._done.get(timeout=_LOOK_EVERY)
                if future in self._pending and (reply := self._reply_of(future)):
                    self._deserted_since = math.inf
                    return self._pending.pop(future), reply
            since = min(self._deserted_since, time.monotonic())
            self._deserted_since = math.inf if self.threads() else since
        cause = f"the scheduler had no worker for {format_duration(self._terms.patience)}"
        return self._pending.popitem()[1], VisitReply(failure=VisitFailure(cause))

    def close(self) -> None:
        _if_answered(lambda: self._client.cancel(list(self._pending)))
        _if_answered(lambda: self._client.run(end_run, self._terms.run, on_error="ignore"))

    def _reply_of(self, future: Any) -> VisitReply | None:
        """None if its worker has died with the reply, which is then worked out again."""
        try:
            if future.status not in _BEING_REDONE:
                reply: VisitReply = future.result(timeout=self._terms.patience)
                return reply
        except Exception as error:
            if future.status not in _BEING_REDONE:
                return VisitReply(failure=VisitFailure(_cause_of(error)))
        time.sleep(_LOOK_EVERY / 10)  # Dask calls back at once for one that is lost
        future.add_done_callback(self._done.put)
        return None


class _Call(NamedTuple):
    """A visit that is paid as it is unpickled.

    So the scheduler needs no retest, and a worker without it fails the task. Had Dask itself
    failed to unpickle a task, it would have shut that worker down.
    """

    visit: Visit
    terms: Terms

    def __reduce__(self) -> tuple[Any, ...]:
        return run_visit, (self.visit, self.terms)


def _cause_of(error: Exception) -> str:
    match error:
        case CancelledError():
            return "the scheduler was lost, or cancelled it"
        case KilledWorker():
            return "each worker that took it died"
        case TimeoutError():
            return "its results did not arrive within --timeout"
        case ImportError():
            return f"a worker could not run it ({_described(error)}); {_INSTALL}"
    return f"Dask could not run it: {_described(error)}"


def _if_answered(ask: Callable[[], Any]) -> Any:
    """None if the call fails or is slow. Dask would wait minutes for one frozen worker."""
    answers = SimpleQueue[Any]()

    def call() -> None:
        try:
            answers.put(ask())
        except BaseException:
            answers.put(None)

    threading.Thread(target=call, daemon=True).start()
    with suppress(Empty):
        return answers.get(timeout=_ANSWER_SECONDS)
    return None


@contextmanager
def cluster_at(scheduler: str | None, local_workers: int, patience: float) -> Iterator[Cluster]:
    with ExitStack() as stack:
        stack.enter_context(_quietened())
        if scheduler:
            client = stack.enter_context(_joined(scheduler))
        else:
            stack.enter_context(dask.config.set(_LOCAL_SETTINGS))
            workers = stack.enter_context(_local(local_workers))
            client = stack.enter_context(Client(workers, set_as_default=False))
        cluster = Cluster(client, patience)
        stack.callback(cluster.close)
        if scheduler:
            _ensure_same_retest(client)
        yield cluster


def _local(workers: int) -> Any:
    """Inside this process, so that there is no port at which another user could hand in a task."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        scheduler_kwargs={"dashboard": False, "dashboard_address": _UNUSED_HTTP},
        dashboard_address=None,
        worker_dashboard_address=_UNUSED_HTTP,
        dashboard=False,
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )


def _joined(scheduler: str) -> Any:
    try:
        return Client(scheduler, set_as_default=False)
    except Exception as error:
        cause = _described(error.__cause__ or error)
        raise RetestError(f"no Dask scheduler answers at {masked(scheduler)}: {cause}") from None


def _ensure_same_retest(client: Any) -> None:
    """Or a worker that fails every task at once would draw most of them."""
    ask = partial(client.run, importlib.metadata.version, _PACKAGE, on_error="return")
    for worker, version in (_if_answered(ask) or {}).items():
        if isinstance(version, str | ImportError) and version != __version__:
            has = f"retest {version}" if isinstance(version, str) else "no retest"
            raise RetestError(f"the worker at {worker} has {has}; {_INSTALL}")


@contextmanager
def _quietened() -> Iterator[None]:
    """What matters of Dask's troubles is told of the repository that it touched."""
    if not logging.getLogger("retest").isEnabledFor(logging.INFO):
        for name in list(logging.root.manager.loggerDict):
            if name.partition(".")[0] in ("distributed", "tornado"):
                logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        yield


def _described(error: BaseException) -> str:
    return " ".join(masked(f"{type(error).__name__}: {error}").split())[:300]
