"""The edits that take a rule's text out of its files, and those that put it back."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from retest.instructions.cutting import cut_file, cut_lines, restore
from retest.instructions.extent import (
    ensure_alone,
    ensure_separable,
    ensure_whole_lines,
    index_lines,
    is_whole_memory,
)
from retest.instructions.forms import form_of
from retest.instructions.placement import likeness
from retest.model.decision import Cut, retirements
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.operations.decide.edits import (
    Edit,
    content_of,
    ensure_editable,
    ensure_merged,
    unedited,
)
from retest.operations.project import Project


class Removal(Struct, frozen=True):
    edits: list[Edit] = []
    cuts: list[Cut] = []
    claims: list[Directive] = []  # the others, whose words go too


def removal(project: Project, directive: Directive) -> Removal:
    """What takes a rule out of its file and, for a memory, out of the index."""
    if (span := directive.source) is None:
        return Removal()
    documents = project.rulebook.documents
    ensure_merged(span.path, content_of(project.root, span.path))
    if directive.is_claim:
        ensure_whole_lines(directive, span)
    pointers = index_lines(project.root, documents.values(), span.path)
    whole = is_whole_memory(span, documents[span.path], indexed=bool(pointers))
    for each in (span, *pointers) if whole else (span,):
        ensure_alone(directive, each, project.directives)
    if whole:
        _ensure_index_is_read(project, span.path)
    else:
        ensure_separable(directive, span, documents[span.path], project.directives)

    edits: dict[str, Edit] = {}
    cuts: list[Cut] = []
    out = [cut for decision in retirements(project.decisions) for cut in decision.cuts]
    # From the bottom up, so that each cut leaves the lines of the next where they were.
    for each in sorted(pointers, reverse=True) if whole else (span,):
        edit = edits.get(each.path) or unedited(project, each.path)
        earlier = [cut for cut in (*out, *cuts) if cut.path == each.path]
        left, cut = cut_lines(edit.after or b"", each, earlier)
        edits[each.path] = replace(edit, after=left)
        cuts.append(cut)
    if whole:
        edit = unedited(project, span.path)
        mode = (project.root / span.path).stat().st_mode & 0o777
        cuts.append(cut_file(edit.before or b"", span.path, mode))
        edits[span.path] = replace(edit, after=b"" if _is_linked_to(project, span.path) else None)
    gone = [replace(span, line=1, end_line=sys.maxsize), *pointers] if whole else [span]
    claims = [
        other
        for other in project.directives
        if other.is_claim and other.id != directive.id and other.source
        if any(map(other.source.overlaps, gone))
    ]
    return Removal(list(edits.values()), cuts, claims)


def restoration(project: Project, cuts: Sequence[tuple[Cut, bool]]) -> list[Edit]:
    """What puts these cuts back, the latest first. Each comes with whether git brought it."""
    edits: dict[str, Edit] = {}
    for cut, shared in reversed(cuts):
        path = home_of(project, cut, shared)
        before = content_of(project.root, path)
        ensure_merged(path, before)
        edit = edits.get(path, Edit(path, before, before, cut.mode))
        edits[path] = replace(edit, after=restore(edit.after or b"", cut))
    return [edit for edit in edits.values() if edit.after != edit.before]


def home_of(project: Project, cut: Cut, shared: bool) -> str:
    """The real path that a cut goes back to. Anyone who can commit may have written the cut."""
    if not cut.path.isprintable():
        raise RetestError(f"{cut.path!a} can't be the name of an instruction file")
    if shared and (os.path.isabs(cut.path) or ".." in Path(cut.path).parts):
        raise RetestError(f"a committed decision may not write to {cut.path}, outside the project")
    real = Path(os.path.realpath(project.root / cut.path))
    inside = real.is_relative_to(project.root)
    path = (real.relative_to(project.root) if inside else real).as_posix()
    ensure_editable(path)
    if cut.mode is None and not real.exists() and (heir := _renamed_to(project, cut, shared)):
        return heir
    if not shared and path == cut.path:
        return path  # this user took it from this very file
    is_read = path in project.rulebook.documents  # which, outside the project, takes trust
    if not (inside or is_read):
        remedy = f"if it is yours, pass `--source {path}`"
        raise RetestError(f"{cut.path} leads outside the project, and was left as it is; {remedy}")
    if inside and shared and project.tree.local([path]):
        raise RetestError(f"git ignores {path}, so a committed decision may not write to it")
    if not (is_read or form_of(path) or (path.endswith(".md") and not real.exists())):
        remedy = f"if it is one, pass `--source {path}`"
        raise RetestError(f"{path} is not an instruction file, and was left as it is; {remedy}")
    return path


def _renamed_to(project: Project, cut: Cut, shared: bool) -> str | None:
    """The file that has most of the cut's old neighbours. Personal text stays in personal files."""
    documents = {each.path: each.text.split("\n") for each in project.instructions.documents}
    personal = project.tree.local(documents)
    paths = sorted(documents.keys() - personal if shared else personal)
    best = max(paths, key=lambda path: likeness(documents[path], cut), default=None)
    if best is None or likeness(documents[best], cut) <= 1 / 2:
        return None
    ensure_editable(best)
    return best


def _ensure_index_is_read(project: Project, fact: str) -> None:
    """An index that was left unedited would go on telling agents the gist of the rule."""
    index = Path(fact).with_name("MEMORY.md")
    unread = os.path.realpath(index) not in project.rulebook.documents
    if index.is_absolute() and index.is_file() and unread:
        raise RetestError(f"{index} may list it too; pass `--source {index.parent}`")


def _is_linked_to(project: Project, path: str) -> bool:
    """Whether a link leads to this file, and would dangle or keep the text without it."""
    if (project.root / path).stat().st_nlink > 1:
        return True
    names = [project.root / name for name in project.instructions.names]
    beside = {each for folder in {name.parent for name in names} for each in folder.glob("*.md")}
    links = (each for each in {*names, *beside} if each.is_symlink())
    return any(os.path.realpath(link) == str(project.root / path) for link in links)
