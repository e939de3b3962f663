"""The instruction files as hosts see them: by name, with what they import."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from retest.instructions.forms import ON_DEMAND, Form, form_of, scope_of
from retest.instructions.imports import imported_files
from retest.instructions.loading import Instructions
from retest.model.directive import Directive
from retest.model.document import Document
from retest.model.finding import Finding, Result
from retest.repo.files import WorkTree
from retest.repo.paths import upwards

# The header key whose globs hold a rule file back until a matching file is in play.
_GLOB_KEYS = {
    Form.CLAUDE_RULE: "paths",
    Form.CLINE_RULE: "paths",
    Form.CURSOR_RULE: "globs",
    Form.WINDSURF_RULE: "globs",
    Form.COPILOT_RULE: "applyTo",
    Form.KIRO_RULE: "fileMatchPattern",
}
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")


class HostFile(Struct, frozen=True):
    """A document under one of its names. Through symlinks it may have several."""

    name: str
    form: Form
    document: Document

    @property
    def scope(self) -> str:
        """The folder that it speaks for. A personal file speaks for the whole project."""
        return "" if os.path.isabs(self.name) else scope_of(self.name)

    @property
    def globs(self) -> list[str]:
        written = self.document.front_matter.get(_GLOB_KEYS.get(self.form, "")) or []
        listed = written if isinstance(written, list) else _GLOB.findall(_unbracketed(written))
        return [glob for each in listed if (glob := str(each).strip(" \"'"))]

    @property
    def always_on(self) -> bool:
        """Whether its host loads it whatever the task, in the folder that it speaks for."""
        header = self.document.front_matter
        match self.form:
            case Form.CURSOR_RULE:
                return self.name.endswith(".mdc") and header.get("alwaysApply") is True
            case Form.WINDSURF_RULE:
                return header.get("trigger") == "always_on"
            case Form.KIRO_RULE:
                return bool(header.get("inclusion", "always") == "always")
            case Form.COPILOT_RULE:
                return not {"**", "**/*"}.isdisjoint(self.globs)
        return self.form not in (Form.MEMORY, *ON_DEMAND) and not self.globs


class HostFiles:
    def __init__(self, instructions: Instructions, tree: WorkTree) -> None:
        self.tree = tree
        self.documents = {document.path: document for document in instructions.documents}
        self.files = [
            HostFile(name, form, self.documents[path])
            for name, path in instructions.names.items()
            if path in self.documents and (form := form_of(name))
        ]
        self.rules: dict[str, list[Directive]] = defaultdict(list)
        for directive in instructions.directives:
            if directive.source:
                self.rules[directive.source.path].append(directive)
        self._lines = {path: each.text.split("\n") for path, each in self.documents.items()}

    def having(self, *forms: Form) -> list[HostFile]:
        return [file for file in self.files if file.form in forms]

    def hops_from(self, files: Iterable[HostFile]) -> dict[str, int]:
        """The path of each of the files and of all that they import, and how many imports away."""
        hops = {file.document.path: 0 for file in files}
        reached = list(hops)
        for path in reached:
            if path in self.documents:
                imports = map(self.path_of, imported_files(self.documents[path], self.tree.root))
                new = [each for each in imports if each not in hops]
                hops |= dict.fromkeys(new, hops[path] + 1)
                reached += new
        return hops

    def path_of(self, real: Path) -> str:
        inside = real.is_relative_to(self.tree.root)
        return (real.relative_to(self.tree.root) if inside else real).as_posix()

    def line(self, path: str, number: int) -> str:
        return self._lines[path][number - 1].strip()

    def advice(self, kind: str, path: str, line: int | None, detail: str) -> Finding:
        """With no line, the advice is about the whole file."""
        claim = self.line(path, line) if line else path
        return Finding(
            path=path, line=line or 1, claim=claim, kind=kind, result=Result.ADVICE, detail=detail
        )


def folders_above(scope: str) -> list[str]:
    """From the root down to the folder itself."""
    return list(upwards(scope))[::-1]


def _unbracketed(globs: object) -> str:
    """`[*.py, *.md]` is a list to its author, though not to YAML."""
    text = str(globs)
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text
