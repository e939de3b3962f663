"""Go: go.mod, which is its own lock file, and go.work."""

import posixpath
import re
from collections.abc import Iterator

from retest.model.errors import CannotTell
from retest.repo.dependencies.ranges import plain
from retest.repo.dependencies.reader import Files, Locked, Requirement, Resolved
from retest.repo.paths import joined, upwards


def is_manifest(path: str) -> bool:
    return path.endswith("/go.mod")


def declared(files: Files, manifest: str) -> Iterator[Requirement]:
    text = files.text(manifest)
    # Go marks a tool's module as indirect, though the project asked for it by name.
    tools = [f"{words[0]}/" for words, _ in _directives(text, "tool")]
    for (module, *version), comment in _directives(text, "require"):
        is_tool = any(tool.startswith(f"{module}/") for tool in tools)
        if version and (is_tool or not re.match(r"\s*indirect\b", comment)):
            yield Requirement(module, version[0].removeprefix("v"), manifest, plain)


def resolve(files: Files, required: Requirement) -> list[Resolved]:
    for path in (*_workspace(files, required.folder), required.manifest):
        replacements = {
            tuple(words[: words.index("=>")]): words[words.index("=>") + 1 :]
            for words, _ in _directives(files.text(path), "replace")
            if "=>" in words
        }
        for old in ((required.name, f"v{required.range}"), (required.name,)):
            match replacements.get(old):
                case [_, version] if re.match(r"v\d", version):
                    return [Resolved(required, [Locked(version[1:], path, True)])]
                case [place, *_]:
                    cause = f"{path} replaces {required.name} with {place}, which has no version"
                    raise CannotTell(cause)
    return [Resolved(required, [])]


def _workspace(files: Files, folder: str) -> list[str]:
    """The go.work that uses a module, if any does."""
    nearest = [path for above in upwards(folder) for path in files.present(above, "go.work")][:1]
    return [
        path
        for path in nearest
        for words, _ in _directives(files.text(path), "use")
        if joined(posixpath.dirname(path), words[0]) == folder
    ]


def _directives(text: str, verb: str) -> Iterator[tuple[list[str], str]]:
    """The words and the comment of each, whether it stands alone or in a block."""
    block = None
    for line in text.splitlines():
        code, _, comment = line.partition("//")
        words = re.findall(r'[()]|=>|[^\s()"`=]+', code)
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else None
        elif words and block == verb:
            yield words, comment
        elif not block and words[1:] and words[0] == verb:
            yield words[1:], comment
