"""Imports in sample code. Most are made up, so only that of a module since deleted is a claim."""

import posixpath
import re
from collections.abc import Iterator

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.lost_paths import outlived
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.prose import REACH, Mention
from retest.repo.ecosystems import ECOSYSTEMS

_JAVASCRIPT = re.compile(r"""\b(?:from |import[ (]|require\()["']((?:\.\.?|[@~])/[\w./-]++)["']""")
_PYTHON = re.compile(r"^[ \t]*+from (\w++(?:\.\w++)++) import ", re.MULTILINE)


def import_claims(scope: Scope) -> Iterator[Claim]:
    passage = scope.passage
    for pattern, paths_of in ((_JAVASCRIPT, _javascript_paths), (_PYTHON, _python_paths)):
        for found in pattern.finditer(passage.text) if passage.is_code else ():
            module = passage.at(*found.span(1))
            if not _is_shown_as_wrong(module):
                yield from outlived(module, paths_of(module.text), scope)


def _javascript_paths(module: str) -> list[str]:
    endings = ECOSYSTEMS["node"].sources
    path = path_names.without_climb(module.lstrip("@~").lstrip("/")).rstrip("/")
    stem = posixpath.splitext(path)[0] if path.endswith(endings) else path
    if "/" not in stem and not cue("path_names.several_words").search(stem):
        return []  # any project may have had a `./utils`
    return [*(stem + ending for ending in endings), stem]


def _python_paths(module: str) -> list[str]:
    stem = module.replace(".", "/")
    return [*(stem + ending for ending in ECOSYSTEMS["python"].sources), stem]


def _is_shown_as_wrong(module: Mention) -> bool:
    passage = module.passage
    above = passage.text[max(module.start - REACH, 0) : module.start].rpartition("\n\n")[2]
    words = " ".join((passage.introduction, above, module.whole_line))
    return bool(cue("doubts.wrong_sample").search(words))
