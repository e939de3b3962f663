"""Running steps in a box, and finding out what they did to it."""

import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from shlex import quote

from retest.sandbox.box import Box
from retest.sandbox.channel import OWN_SCRIPT_SECONDS, Stopped, ask, run_own_script
from retest.sandbox.plan import CHANGES, FETCHED, Plan
from retest.sandbox.protocol import OWN_SHELL, Cap, Ran, Step, Unavailable
from retest.sandbox.records import FOLDER
from retest.sandbox.uv_stamps import UvStamps

_FUNCTIONS = Path(__file__).with_name("inspect.sh").read_text(encoding="utf-8")

# A program and its arguments, with no variable, operator or redirection.
_SIMPLE = re.compile(r"""([\w./+-]+)(?: (?:[\w./+=:,@%*?^ -]|'[^'\0]*'|"[^"$`\\\0]*")*+)?""")


class Shell:
    def __init__(self, box: Box, plan: Plan, overlays: bool) -> None:
        self.box = box
        self.is_reusable = True  # no cap was met, and nothing is left running
        self._plan = plan
        self._overlays = overlays
        self._capped = False
        self._programs: dict[str, bool] = {}
        self._sums_at_start: set[str] = set()
        self._own_writes: set[Path] = set()
        # Even a very fast machine needs this long to reach a cap.
        limits = plan.limits
        self._too_soon = min(
            limits.memory / 2e10, limits.disk / 2e10, limits.processes / 2e5 - 1e-4
        )

    def prepare(self, stamps: UvStamps | None) -> None:
        self._own_writes = stamps.renew(self.box) if stamps else set()
        script = [
            _FUNCTIONS,
            entering(self._plan),
            f"_own='{_globs(self._own_writes)}'",
            f"remember_pristine {CHANGES}/* {_globs(map(self._plan.change_of, self._own_writes))}",
            "" if self._overlays else "_is_copy=yes",
        ]
        run_own_script(self.box, "\n".join(script))
        if not self._overlays:
            self._sums_at_start = self._sums()

    def run(self, step: Step) -> Ran:
        ran = self._attempt(f"{in_sh(step.command)} </dev/null; _code=$?", step.timeout)
        assert ran
        return ran

    def run_warm(self, step: Step) -> Ran | None:
        """Run a step, unless an earlier one has left a trace here."""
        # As make does, skip an `sh` that would only start a program: it is a third of the cost.
        simple = _SIMPLE.fullmatch(step.command)
        command = step.command if simple and self._is_program(simple[1]) else in_sh(step.command)
        # Its output is opened anew, since Node, for one, can leave that non-blocking for the next.
        command += " </dev/null >/dev/stdout 2>&1"
        script = f'_code=; [ -n "$_left" ] || {{ {command}; _code=$?; }}'
        return self._attempt(script, step.timeout)

    def changed(self) -> tuple[str, ...]:
        """The project's files that were written or deleted, git's own and retest's aside."""
        if self._capped:
            return ()
        try:
            if self._overlays:  # where a deletion shows too, as a device file
                folder = CHANGES / str(self._plan.index_of(self._plan.workdir))
                listed = self._find(folder, "! -type d -print0").split("\0")
            else:
                listed = list(self._sums() ^ self._sums_at_start)
        except Unavailable:  # the result stands without the list
            return ()
        paths = {line.partition("./")[2] for line in listed} - {""}
        return tuple(sorted(p for p in paths if self._plan.workdir / p not in self._own_writes))

    def export_fetched(self, write: Callable[[bytes], object]) -> None:
        """Write FETCHED as a tar archive."""
        script = f"tar -cf - -C {FETCHED} . 2>/dev/null"
        try:
            code = ask(
                self.box, script, "$?", write, OWN_SCRIPT_SECONDS, 2 * self._plan.limits.disk
            )
        except Stopped as stop:
            raise Unavailable(f"what was fetched is past the limit on {stop.cap}") from None
        if code != "0":
            raise Unavailable("what was fetched could not be packed: `tar` failed in the sandbox")

    def _attempt(self, script: str, timeout: float) -> Ran | None:
        output = bytearray()
        room = self._plan.limits.output
        self.is_reusable, self._capped = False, True
        started = time.monotonic()
        try:
            # The shell looks for traces after it replies, while we get on with the result.
            script = f"{script}; find_processes"
            reply = ask(
                self.box, script, "$_code,$_running", output.extend, timeout, room, "find_traces"
            )
            seconds = time.monotonic() - started
            code, _, running = reply.partition(",")
            hit = self._cap_met() if seconds > self._too_soon else None
        except Stopped as stop:
            return Ran(None, output.decode(errors="replace"), time.monotonic() - started, stop.cap)
        if not code:
            return None
        if code != "0" and b"No space left on device" in output:
            hit = hit or Cap.DISK  # even if it has freed the space since
        self.is_reusable, self._capped = not (running or hit), bool(hit)
        return Ran(int(code), output.decode(errors="replace"), seconds, hit)

    def _cap_met(self) -> Cap | None:
        room = self._plan.limits.output  # for what is still running
        cap = ask(self.box, "find_cap", "$_cap", lambda _: None, OWN_SCRIPT_SECONDS, room)
        return Cap(cap) if cap else self.box.overrun()

    def _is_program(self, name: str) -> bool:
        """Not a keyword, builtin or function, any of which could change the shell here."""
        if name not in self._programs:
            found = run_own_script(self.box, f"command -v -- {name}")
            self._programs[name] = found.startswith(b"/")
        return self._programs[name]

    def _sums(self) -> set[str]:
        return set(self._find(Path(), "-type f -exec md5sum {} +").splitlines())

    def _find(self, folder: Path, action: str) -> str:
        own = f"-name .git -prune -o -name {FOLDER} -prune"
        script = f"(cd {folder} && find . {own} -o {action}) 2>/dev/null"
        return run_own_script(self.box, script).decode(errors="replace")


def entering(plan: Plan) -> str:
    """The script that gives a new shell its variables and its folder."""
    # Sent this way, a passed secret shows in neither `ps` nor `docker inspect`.
    exports = (f"export {name}={quote(value)}" for name, value in plan.environment.items())
    return "\n".join([*exports, f"cd {quote(str(plan.workdir))} || exit; unset OLDPWD"])


def in_sh(command: str) -> str:
    if "\0" in command:
        raise Unavailable("a command can't contain a NUL character")
    return f"/bin/sh -c {quote(command)} {OWN_SHELL}"


def _globs(paths: Iterable[Path]) -> str:
    """Words that the shell can split and expand, whatever is in the names."""
    return " ".join(re.sub(rb"[^\w./-]+", b"*", bytes(path)).decode() for path in paths)
