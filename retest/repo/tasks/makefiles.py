"""The targets of a Makefile, as far as they can be known without running make."""

import posixpath
import re

from retest.repo.paths import joined
from retest.repo.tasks.catalogues import Catalogue

LONGEST_EXPANSION = 10_000
DEEPEST_EXPANSION = 8

_VARIABLE = re.compile(r"^(?:export +|override +)?([\w.-]++)[ \t]*[:?+!]{0,2}=[ \t]*(.*)", re.M)
_RULE = re.compile(
    r"^ *+(?!ifn?eq|ifn?def|else\b|\$\((?:error|warning|info))"
    r"((?:\$\([^()\n]*+\)|[^#:=\n\t])(?:\$\([^()\n]*+\)|[^#:=\n])*+)::?(?![:=])",
    re.M,
)
_INCLUDE = re.compile(r"^ *+[-s]?include[ \t]+([^#\n]+)", re.M)
_REFERENCE = re.compile(r"\$[({]([^$(){}]*+)[)}]")
_COMPUTED = re.compile(r"^\$\((?:eval|foreach)\b.*(?:call|:(?!=))", re.M)
_ESCAPED_COLON = "\0"


def read_makefile(found: Catalogue, path: str) -> None:
    variables: dict[str, str] = {}
    for text in _with_includes(found, path, variables):
        for targets in _RULE.findall(text):
            names = _expanded(targets, variables).replace("%", "*").replace(_ESCAPED_COLON, ":")
            found.add(*names.split())
        if _COMPUTED.search(text):
            found.incomplete = f"{path} computes some of its targets"
    if "*" in found.patterns or ".DEFAULT" in found.names:
        found.patterns.discard("*")
        found.incomplete = f"{path} has a rule that may match any target"


def _with_includes(found: Catalogue, path: str, variables: dict[str, str]) -> list[str]:
    """The text of each file. Fills in `variables`, with every value that each may have."""
    texts = []
    files = [path]
    for file in files:
        text = found.text_of(file).replace("\\\n", " ").replace("\\:", _ESCAPED_COLON)
        texts.append(text)
        for name, value in _VARIABLE.findall(text):
            variables[name] = f"{variables.get(name, '')} {value}".strip()[:LONGEST_EXPANSION]
        for written in _INCLUDE.findall(text):
            for name in _expanded(written, variables).split():
                # Where `*` stands for an unknown, what it matches may not be what is meant.
                is_known = "$" not in written or "*" not in name
                included = found.paths.matches(joined(posixpath.dirname(path), name))
                files += [each for each in included if is_known and each not in files]
                if not (is_known and included) and ".env" not in name:
                    found.incomplete = f"{file} includes {written.strip()}, which is not known here"
    return texts


def _expanded(text: str, variables: dict[str, str]) -> str:
    """With plain variables filled in, and `*` for all that only make can work out."""
    for _ in range(DEEPEST_EXPANSION):
        text = _REFERENCE.sub(lambda name: variables.get(name[1], "*"), text[:LONGEST_EXPANSION])
    return "*" if "$" in text else text
