"""The packages that tools such as tox and nox install from lists of their own.

These lists have conditions and substitutions, so they are only searched for a name.
"""

import posixpath
import re
from collections.abc import Iterator

from retest.repo.copies import is_ours
from retest.repo.dependencies.reader import Files, normal
from retest.repo.paths import by_depth, is_outside, joined

# For each file, the keys that hold a list. A script may have one anywhere.
KEYS = {
    "tox.ini": "deps|requires",
    "tox.toml": "deps|requires",
    "setup.cfg": "deps",
    "pyproject.toml": "deps",
    "hatch.toml": "(?:extra-)?dependencies|requires",
    ".pre-commit-config.yaml": "additional_dependencies",
    "noxfile.py": None,
}
_COMMENT = re.compile(r"(?m)(?<!\S)#.*")
_NAME = re.compile(r"\w(?:[\w.-]*\w)?")
_INCLUDE = re.compile(r"""(?<![\w-])-r["', ]*(?:\{\w+\}/)?([\w./-]+)""")


def naming(files: Files, name: str, manifests: list[str]) -> Iterator[str]:
    """The files with such a list that names a package. `manifests` have been read already."""
    endings = tuple(KEYS)
    likely = (path for path in files.tree.files if path.endswith(endings))
    paths = sorted(
        (p for p in likely if posixpath.basename(p) in KEYS and is_ours(p)), key=by_depth
    )
    files.tree.prefetch(paths)
    for path in paths:
        lists = _lists(_COMMENT.sub("", files.text(path)), KEYS[posixpath.basename(path)])
        others = (other for other in _included(files, path, lists) if other not in manifests)
        texts = [lists, *(_COMMENT.sub("", files.text(other)) for other in others)]
        if any(normal(name) in map(normal, _NAME.findall(text)) for text in texts):
            yield path


def _lists(text: str, keys: str | None) -> str:
    """What follows each key, as far as INI, TOML or YAML would carry its value on."""
    if keys is None:
        return text
    entry = rf"""(?m)^([ \t]*)(?:{keys}) *[=:](.*(?:\n+\1[ \t"'-].*)*)"""
    return "\n".join(found[2] for found in re.finditer(entry, text))


def _included(files: Files, path: str, lists: str) -> Iterator[str]:
    for name in _INCLUDE.findall(lists):
        other = joined(posixpath.dirname(path), name)
        if not is_outside(other) and files.present(*posixpath.split(other)):
            yield other
