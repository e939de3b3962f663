"""Keeping uv from rebuilding a project that it would not rebuild on the host.

uv notes when `src` was made, and when a manifest last changed. An overlay makes a folder anew at
the first write under it, and a copy makes everything anew. So each sandbox settles these times as
it starts, and puts them in place of the host's in uv's notes. A note that is out of date on the
host has other times in it, and so stays out of date.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from retest.sandbox.box import Box
from retest.sandbox.channel import run_own_script
from retest.sandbox.plan import Plan

_BIRTH, _LAST_CHANGE = "%.9W", "%.9Z"  # for `stat`, since Python can't ask Linux for the first
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_VENVS = ("*/pyvenv.cfg", "*/.venv/pyvenv.cfg", "*/*/.venv/pyvenv.cfg")
_OF_AN_INSTALL = "lib/python*/site-packages/*.dist-info/direct_url.json"
_OF_A_BUILD = ("sdists-v*/editable/*/revision.rev", "sdists-v*/path/*/revision.rev")
_LARGEST_NOTE = 2**14
_TIME = re.compile(rb"(\d+)[.,](\d{9})")


class _Origin(Struct):
    url: str


class _Note(Struct):
    directories: dict[str, object] = {}


class _Time(Struct, frozen=True):
    secs_since_epoch: int
    nanos_since_epoch: int


class _Stamp(Struct, frozen=True):
    """A time that an installed package's note has, and that is still true on the host."""

    note: Path
    folder: str | None  # as the note names it; None for the manifests
    question: tuple[str, ...]  # the command that prints it
    time: _Time

    def in_note(self, time: _Time) -> bytes:
        return msgspec.json.encode({self.folder or "timestamp": time})[1:-1]

    def in_build(self, time: _Time) -> bytes:
        name = msgspec.msgpack.encode(self.folder) if self.folder else b""
        return name + msgspec.msgpack.encode(msgspec.structs.astuple(time))


class UvStamps:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._texts: dict[Path, bytes] = {}
        self._folders: set[Path] = set()
        self._stamps: list[_Stamp] = []
        for origin in self._installs():
            with suppress(OSError, ValueError):
                self._add_install(origin)
        self._builds = list(self._cached_builds()) if self._stamps else []
        self._texts |= {build: self._read(build) for build in self._builds}

    def renew(self, box: Box) -> set[Path]:
        """Returns what it wrote to. The files are dated 1970, so that a later write shows."""
        if not self._stamps:
            return set()
        script = [f"touch -r {name} {name}" for name in map(_quoted, self._folders)]
        script += [f"echo $({shlex.join(stamp.question)})" for stamp in self._stamps]
        answers = run_own_script(box, "{{ {}; }} 2>/dev/null".format("; ".join(script)))
        texts = dict(self._texts)
        for stamp, answer in zip(self._stamps, answers.splitlines(), strict=False):
            was, now = stamp.time, _latest(answer) or stamp.time
            texts[stamp.note] = texts[stamp.note].replace(stamp.in_note(was), stamp.in_note(now))
            for build in self._builds:
                texts[build] = texts[build].replace(stamp.in_build(was), stamp.in_build(now))
        edited = [path for path in texts if texts[path] != self._texts[path]]
        run_own_script(box, "\n".join(_writing(path, texts[path]) for path in edited))
        return {each for path in (*self._folders, *edited) for each in self._with_folders(path)}

    def _installs(self) -> set[Path]:
        venvs = {layer.target for layer in self._plan.layers if layer.is_toolchain}
        venvs |= {mark.parent for pattern in _VENVS for mark in self._plan.workdir.glob(pattern)}
        found = (origin for venv in venvs for origin in venv.glob(_OF_AN_INSTALL))
        return {Path(os.path.realpath(origin)) for origin in found}

    def _cached_builds(self) -> Iterator[Path]:
        variables = self._plan.environment
        caches = variables.get("XDG_CACHE_HOME") or f"{variables['HOME']}/.cache"
        cache = self._plan.workdir / (variables.get("UV_CACHE_DIR") or f"{caches}/uv")
        return (build for pattern in _OF_A_BUILD for build in cache.resolve().glob(pattern))

    def _add_install(self, origin: Path) -> None:
        note = origin.with_name("uv_cache.json")
        self._texts[note] = self._read(note)
        url = msgspec.json.decode(self._read(origin), type=_Origin).url
        package = Path(unquote(url.removeprefix("file://")))
        for name in msgspec.json.decode(self._texts[note], type=_Note).directories:
            if self._add_stamp(note, name, [package / name]):
                self._folders.add(package / name)
        self._add_stamp(note, None, [package / name for name in _MANIFESTS])

    def _add_stamp(self, note: Path, folder: str | None, paths: list[Path]) -> bool:
        which = _BIRTH if folder else _LAST_CHANGE
        question = ("stat", "-c", which, *map(str, filter(self._is_shown, paths)))
        time = _latest(subprocess.run(question, capture_output=True).stdout)
        stamp = time and _Stamp(note, folder, question, time)
        if not stamp or stamp.in_note(stamp.time) not in self._texts[note]:
            return False
        self._stamps.append(stamp)
        return True

    def _with_folders(self, path: Path) -> list[Path]:
        layer = self._plan.layer_of(path)
        return [up for up in (path, *path.parents) if self._plan.layer_of(up) is layer]

    def _is_shown(self, path: Path) -> bool:
        layer = self._plan.layer_of(path)
        is_hosts = layer and (layer.is_toolchain or layer.target == self._plan.workdir)
        return bool(is_hosts) and os.path.exists(path) and path.resolve() == path

    def _read(self, file: Path) -> bytes:
        with suppress(OSError):
            if self._is_shown(file) and file.is_file() and file.stat().st_size <= _LARGEST_NOTE:
                return file.read_bytes()
        return b""


def _latest(printed: bytes) -> _Time | None:
    times = [(int(seconds), int(nanos)) for seconds, nanos in _TIME.findall(printed)]
    return _Time(*max(times)) if times else None


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))


def _writing(path: Path, text: bytes) -> str:
    escaped = "".join(f"\\{byte:03o}" for byte in text)
    return f"printf '{escaped}' >{_quoted(path)} && touch -d @0 {_quoted(path)}"
