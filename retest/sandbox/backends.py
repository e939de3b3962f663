"""Choosing a back end. There is no falling back to the host."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from retest.model.config import Profile
from retest.sandbox.box import Backend
from retest.sandbox.namespaces.bubblewrap import Bubblewrap
from retest.sandbox.namespaces.unshare import Unshare
from retest.sandbox.pool import Pool, failures_in_words
from retest.sandbox.profiles import mirrors_host, no_mirror
from retest.sandbox.protocol import Absent, Sandbox, Step, Unavailable
from retest.sandbox.stage import Stage, clear_abandoned_stages
from retest.system.platforms import NEEDS_MCP, NEEDS_WSL, is_confined_by_codex, is_windows

BACKENDS = ("docker", "bubblewrap", "unshare")  # in order of preference


def open_sandbox(
    profile: Profile,
    root: Path,
    *,
    view: Path | None = None,
    may_pull: bool = False,
    backend: str | None = None,
) -> Sandbox:
    """A sandbox for the project at `root`, which the caller must close.

    `view` is a folder to show at `root`'s path in its place. `may_pull` allows an image to be
    pulled or built. `backend` is as RETEST_BACKEND, and wins over it.
    """
    root, view = root.resolve(), view and view.resolve()
    names = _candidates(backend or os.environ.get("RETEST_BACKEND"))
    if is_windows():
        raise Unavailable(NEEDS_WSL)
    try:
        return _open_first(names, profile, root, view, may_pull)
    except Absent:
        if is_confined_by_codex():
            raise Absent(NEEDS_MCP) from None
        raise


def _open_first(
    names: tuple[str, ...], profile: Profile, root: Path, view: Path | None, may_pull: bool
) -> Sandbox:
    if sys.platform != "linux" and mirrors_host(profile):
        raise no_mirror("it does not run Linux", root)
    with failures_in_words(), ExitStack() as undo:
        clear_abandoned_stages()
        stage = Stage()
        undo.callback(stage.remove)
        chosen = _first_present(names, lambda name: _open(name, profile, root, stage, may_pull))
        undo.callback(chosen.close)
        if isinstance(chosen, Bubblewrap) and not chosen.overlays and "unshare" in names:
            with suppress(Unavailable):  # it would show caches read-only, which stops uv and Go
                return _tried(_open_first(("unshare",), profile, root, view, may_pull))
        sandbox = Pool(chosen, stage, profile, root, view)
        undo.pop_all()
        return sandbox


def _tried(sandbox: Sandbox) -> Sandbox:
    try:
        sandbox.run_warm(Step(":", timeout=30))
    except BaseException:
        sandbox.close()
        raise
    return sandbox


def _candidates(forced: str | None) -> tuple[str, ...]:
    if not forced:
        return BACKENDS
    if forced == "none":
        raise Unavailable("there is no sandbox to run it in, since RETEST_BACKEND=none")
    if forced not in BACKENDS:
        raise Unavailable(f'RETEST_BACKEND is "{forced}"; use {", ".join(BACKENDS)} or none')
    return (forced,)


def _first_present(names: tuple[str, ...], open_named: Callable[[str], Backend]) -> Backend:
    causes = []
    for name in names:
        try:
            return open_named(name)
        except Absent as absent:
            causes.append(str(absent))
    raise Absent("; ".join(dict.fromkeys(causes)))


def _open(name: str, profile: Profile, root: Path, stage: Stage, may_pull: bool) -> Backend:
    if name == "docker":
        from retest.sandbox.docker.backend import Docker  # slow to import

        return Docker(profile, root, stage, may_pull)
    if not mirrors_host(profile):
        raise Absent("a sandbox with an `image` or a `dockerfile` needs Docker")
    return Bubblewrap(stage) if name == "bubblewrap" else Unshare(stage)
