"""The packages of a JavaScript workspace, and the programs that their dependencies install."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from retest.model.errors import CannotTell
from retest.repo.paths import Paths, joined
from retest.repo.settings_files import read_settings, table_at

MOST_PACKAGES = 2000

_NOT_NAMED_AFTER_PACKAGE = re.compile(r"tsc|tsgo|ng|svelte-kit|sb|nuxi|wp-\w+|run-[ps]|npx|.*\..*")
_USUAL_SCRIPT = re.compile(r"dev|start|build|test|lint|format|check|typecheck|clean|watch|.*:.*")
_SCRIPT_CALL = re.compile(r"\b(?:run|pnpm|yarn|bun) +(?:run +)?\S+")


class Workspace:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def selected(self, selector: str, starts: Sequence[str]) -> list[str]:
        """The folders of the packages that a `--filter` or `--workspace` may mean."""
        if re.search(r"[*{\[<!]|\.\.\.", selector):
            return list(self._manifests)
        places = {joined(start, selector) for start in starts}
        return [
            folder
            for folder, manifest in self._manifests.items()
            if folder in places or f"/{manifest.get('name')}".endswith(f"/{selector}")
        ]

    def may_install(self, program: str) -> bool:
        """With no such script, `pnpm vitest` runs the program."""
        if _USUAL_SCRIPT.fullmatch(program):
            return False
        return program in self._words or bool(_NOT_NAMED_AFTER_PACKAGE.fullmatch(program))

    @cached_property
    def _manifests(self) -> dict[str, dict[str, Any]]:
        manifests = {}
        for path in self._paths.ending_in("package.json")[:MOST_PACKAGES]:
            with suppress(CannotTell):
                manifests[posixpath.dirname(path)] = table_at(read_settings(self._paths.tree, path))
        return manifests

    @cached_property
    def _words(self) -> set[str]:
        """Those in the names of dependencies, and in the commands of scripts."""
        texts: list[str] = []
        for manifest in self._manifests.values():
            texts += (_SCRIPT_CALL.sub("", str(s)) for s in table_at(manifest, "scripts").values())
            for key in ("dependencies", "devDependencies", "bin"):
                texts += map(str, table_at(manifest, key))
        text = " ".join(texts)
        words = {*re.findall(r"[\w-]+", text), *re.findall(r"\w+", text)}
        return words | {word.removesuffix("s") for word in words}
