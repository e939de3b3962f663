"""The folders whose files are not the project's own."""

import re
from enum import StrEnum


class Copy(StrEnum):
    FIXTURE = "fixture"
    VENDORED = "vendored"
    TEMPLATE = "template"
    SAMPLE = "sample"  # the project's own work, but written to be some other project's


_FOLDERS = {
    Copy.FIXTURE: r"(?i:(?:[^/]*[-_.])?(?:fixtures?|snapshots|test[-_]?data)_*/"
    r"|(?:tests?|__tests__|specs?)/(?:.*/)?(?:data|cases|samples|golden|expected|resources)/)",
    Copy.VENDORED: r"(?i:_?vendor(?:ed)?|third[-_]?party|3rd[-_]?party|node_modules|site-packages"
    r"|bower_components|Pods)/",
    Copy.TEMPLATE: r"_?templates?/|[^/]*\{\{",
    Copy.SAMPLE: r"(?:assets|examples?|samples?|demos?|playgrounds?|starters?|scaffold\w*"
    r"|\.\w+/skills)/",
}
_PATTERNS = {kind: re.compile(rf"(?<![^/])(?:{folders})") for kind, folders in _FOLDERS.items()}


def copy_kind(path: str, *kinds: Copy) -> Copy | None:
    """The first of these kinds of folder that a path lies in; of any kind, if none is given."""
    return next((kind for kind in kinds or Copy if _PATTERNS[kind].search(path)), None)


def is_ours(path: str) -> bool:
    """Whether what it declares or defines is this project's."""
    return not copy_kind(path, Copy.FIXTURE, Copy.VENDORED)
