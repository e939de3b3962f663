"""Notices a command that names something which the host has and the sandbox lacks.

It reads the command's text only: what a script goes on to open is beyond it.
"""

import functools
import os
import re
from contextlib import suppress
from glob import escape, glob
from itertools import chain
from pathlib import Path

from retest.model.config import Profile
from retest.sandbox import toolchains
from retest.sandbox.needs import needs_of, plain_words
from retest.sandbox.plan import Plan, submounts
from retest.sandbox.profiles import mirrors_host
from retest.system import secrets

_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)\}?")
_BARE_NAME = re.compile(r"[\w-]+")
_HAS_WILDCARD = re.compile(r"[*?\[]")
_WILDCARD = re.compile(r"(.*?/)([^/]*[*?\[][^/]*)", re.DOTALL)
_SET_BY_THE_SHELL = {"PWD", "OLDPWD", "SHLVL", "IFS", "_", "RETEST_FETCHED"}
_NOT_EMPTIED_AS_SECRET = re.compile(r"/(?:config|index|\.retest/[^/]+)$")
_IN_EVERY_SANDBOX = re.compile(
    r"/(?:proc(?:/.*)?|dev(?:/(?:null|zero|full|u?random|tty|std\w+|fd.*|shm))?)?", re.DOTALL
)


class Differences:
    def __init__(self, plan: Plan, profile: Profile, source: Path) -> None:
        self._plan = plan
        self._root = str(plan.workdir)
        self._source = str(source)
        self._mirrors = mirrors_host(profile)
        self._layers = {str(layer.target): layer for layer in plan.layers}
        self._files = {str(path) for path in plan.files}
        self._masked = {str(path) for layer in plan.layers for path in layer.stand_ins()}
        self._has_socket = any(source.is_socket() for source in plan.files.values())
        self._of_word = functools.cache(self._of_word_uncached)

    def of(self, command: str) -> str | None:
        # Reading a command costs a twentieth as much as running a quick one, so spare it if we can.
        words = plain_words(command)
        if words and not any(self._of_word(word, True) for word in words):
            return None
        needs = needs_of(command)
        if name := next(filter(self._lacks_variable, needs.variables), None):
            return f"${name} is set here but not in the sandbox; pass it with the sandbox's `env`"
        if needs.daemons and not self._has_socket:
            call = needs.daemons[0]
            return f"`{call}` asks a service of the host's; a predicate can set `on_host`"
        if needs.secret_settings:
            return f"git's {needs.secret_settings[0]} may be a secret, so the sandbox takes it out"
        found = (self._of_word(word, is_read) for word, is_read in needs.names.items())
        return next(filter(None, chain(found, map(self._of_listing, needs.listed))), None)

    def _of_listing(self, word: str) -> str | None:
        """The home folder and /tmp are there, with only a part of what they hold."""
        folder = self._whole_path(word)
        if not self._mirrors or f"{folder}/".startswith(f"{self._root}/"):
            return None
        with suppress(OSError, ValueError):
            if not all(self._shows(os.path.join(folder, name)) for name in os.listdir(folder)):
                return _hidden(f"it looks through {folder}, much of which")
        return None

    def _lacks_variable(self, name: str) -> bool:
        is_missing = bool(os.environ.get(name)) and name not in self._plan.environment
        return self._mirrors and is_missing and name not in _SET_BY_THE_SHELL

    def _of_word_uncached(self, word: str, is_read: bool) -> str | None:
        if word == "/.dockerenv":
            return "/.dockerenv would tell of the sandbox; a predicate can set `on_host`"
        if program := self._programs.get(word):
            real = os.path.realpath(program)
            if os.access(real, os.X_OK) and not (self._shows(program) and self._shows(real)):
                return _hidden(f"`{word}` is {real} here, which")
            if word == "git" and self._repository_above:
                return _hidden(f"the project's repository is {self._repository_above}, which")
        if word.endswith("bin/activate"):  # with its link dangling, `python` is the next on PATH
            word = word.removesuffix("activate") + "python"
        found = (self._of_path(path, word, is_read) for path in self._paths_named(word))
        return next(filter(None, found), None)

    def _of_path(self, path: str, word: str, is_read: bool) -> str | None:
        if _IN_EVERY_SANDBOX.fullmatch(path):
            return None
        real = self._as_seen(os.path.realpath(self._on_host(path)))
        if is_read and real in self._masked and not _NOT_EMPTIED_AS_SECRET.search(real):
            return f"{word} may hold secrets, so it is empty in the sandbox"
        if is_read and path in self._rewritten:
            return _hidden(f"{path} has lines that")
        if self._mirrors and not (self._shows(path) and self._shows(real)):
            # Whoever wrote the command must not learn the names of hidden files from it.
            if _HAS_WILDCARD.search(word) and os.path.basename(path) not in word:
                return _hidden(f"{word} takes in paths that")
            return _hidden(
                f"it names {path}, which" if real == path else f"{word} leads to {real}, which"
            )
        return None

    def _whole_path(self, word: str) -> str:
        if "$" in word:
            known = self._plan.environment | {"PWD": self._root}
            word = _VARIABLE.sub(lambda name: known.get(name[1], name[0]), word)
        if word.startswith("~"):
            with suppress(ValueError):  # a NUL in a user's name
                word = os.path.expanduser(word)
        return os.path.normpath(os.path.join(self._root, word)).replace("//", "/")

    def _paths_named(self, word: str) -> list[str]:
        """The paths in the sandbox that a word stands for, if the host has them."""
        if not word.strip("./"):  # `..` alone is nearly always a way back from a subfolder
            return []
        if _BARE_NAME.fullmatch(word) and not os.path.lexists(f"{self._source}/{word}"):
            return []  # most words are this, and it is the quickest to tell
        whole = self._whole_path(word)
        if os.path.exists(self._on_host(whole)):
            return [whole]
        if not (_HAS_WILDCARD.search(word) and (parts := _WILDCARD.match(whole))):
            return []
        folder, names = os.path.normpath(parts[1]), parts[2]
        if not os.path.exists(self._on_host(folder)):
            return []
        if names.startswith(".env") or folder in (self._plan.environment["HOME"], "/tmp"):
            matches = glob(f"{escape(self._on_host(folder))}/{names}")
            return [folder, *sorted(map(self._as_seen, matches))]
        return [folder]

    def _on_host(self, path: str) -> str:
        return _moved(path, self._root, self._source)

    def _as_seen(self, path: str) -> str:
        return _moved(path, self._source, self._root)

    def _shows(self, path: str) -> bool:
        if _IN_EVERY_SANDBOX.fullmatch(path):
            return True
        folder = path
        while folder.strip("/"):
            if folder in self._files or folder in self._plan.links:
                return True
            if folder in self._empty_submounts:
                return False
            if layer := self._layers.get(folder):
                return os.path.lexists(f"{layer.source}{path[len(folder) :]}")
            folder = os.path.dirname(folder)
        return False

    @functools.cached_property
    def _programs(self) -> dict[str, str]:
        """Where each name on PATH is found first."""
        found: dict[str, str] = {}
        for folder in reversed(os.get_exec_path() if self._mirrors else ()):
            with suppress(OSError):
                if os.path.isabs(folder):
                    found |= {name: f"{folder.rstrip('/')}/{name}" for name in os.listdir(folder)}
        return found

    @functools.cached_property
    def _rewritten(self) -> set[str]:
        """The host's files of which the sandbox sees an edited copy, unless they are mounted."""
        if not self._mirrors:
            return set()
        texts = {path: path.read_bytes() for path in toolchains.settings_files()}
        paths = {path for path, text in texts.items() if secrets.scrubbed(text) != text}
        paths.add(Path("/etc/hosts"))
        return {str(path) for path in paths if self._plan.files.get(path) != path.resolve()}

    @functools.cached_property
    def _empty_submounts(self) -> set[str]:
        toolchains = (layer for layer in self._plan.layers if layer.is_toolchain)
        return {str(point) for layer in toolchains for point in submounts(layer.source)}

    @functools.cached_property
    def _repository_above(self) -> Path | None:
        root = self._plan.workdir
        top = next((path for path in (root, *root.parents) if (path / ".git").exists()), root)
        return None if top == root or self._shows(str(top / ".git")) else top


def _moved(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else path


def _hidden(subject: str) -> str:
    return f"{subject} the sandbox hides; show it with the sandbox's `mounts`"
