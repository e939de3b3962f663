"""What a file of source code defines."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from retest.repo.code.forms import DefinitionForm, Forms, Role, forms_of
from retest.repo.code.languages import CodeLanguage
from retest.repo.code.syntax import line_of, lines_of, misread, parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Name = tuple[str, ...]  # with its owners, outermost first

_PART = r"[$@]*(?:[^\W\d][\w$-]*|\$)[?!=]?"
_NAME = re.compile(rf"(?:::|[:#\\])?{_PART}(?:(?:::|[.:#\\]|\.#){_PART})*:?")
_TYPE_ARGUMENTS = re.compile(r"<.*>")
_FOLDER_MODULES = ("__init__", "index", "mod", "init")


class Definition(NamedTuple):
    name: Name
    module: Name  # what may be written before the name
    line: int

    def answers_to(self, name: Name) -> bool:
        return (*self.module, *self.name)[-len(name) :] == name


class Outline(NamedTuple):
    definitions: list[Definition]
    unclear: list[tuple[int, int]]  # the first and last line of what may hide others


class _Place(NamedTuple):
    owner: Name = ()
    home: Name = ()  # the nearest type
    is_local: bool = False


def split_name(text: str) -> Name:
    """The parts of `a.b`, `a::b` or `a#b`, without sigils. Empty if it is no name."""
    text = _TYPE_ARGUMENTS.sub("", text.strip())
    if not _NAME.fullmatch(text):
        return ()
    *owners, last = (part.lstrip("$@") or part for part in re.findall(_PART, text))
    return *(owner for owner in owners if owner != "prototype"), last


def can_outline(language: CodeLanguage | None) -> bool:
    return bool(language and forms_of(language.grammar))


def outline(text: str, language: CodeLanguage, path: str, word: str = "") -> Outline:
    """With a word, only what holds it is looked into, which is far quicker."""
    forms = forms_of(language.grammar)
    assert forms is not None
    root = parse(text, language)
    found = Outline([], misread(root))
    module = _module_at(path) if forms.modules else ()
    waiting = [(node, _Place()) for node in reversed(_children(root))]
    while waiting:
        node, place = waiting.pop()
        is_package = any(f.role is Role.PACKAGE for f in forms.by_kind.get(node.kind(), ()))
        if not is_package and word not in node.text():
            continue
        role, names = _read(node, place, forms)
        if role is Role.IGNORED:
            continue
        if role is Role.OPAQUE and not place.is_local:
            found.unclear.append(lines_of(node))
        if role is not Role.EXTENSION:
            found.definitions.extend(Definition(n, module, line_of(at)) for n, at in names)
        if role is Role.PACKAGE and names:
            module = names[0][0]
        inner = _within(place, role, [name for name, _ in names])
        waiting += ((child, inner) for child in reversed(_children(node)))
    return found


def _read(
    node: "SgNode", place: _Place, forms: Forms
) -> tuple[Role | None, list[tuple[Name, "SgNode"]]]:
    """The role of the first form that fits, and the names that it gives."""
    for form in forms.by_kind.get(node.kind(), ()):
        if form.role is Role.VARIABLE and place.is_local:
            continue
        if form.condition and not node.matches(kind=node.kind(), **form.condition):
            continue
        if form.role in (Role.IGNORED, Role.OPAQUE, Role.LOCAL):
            return form.role, []
        owner = _owner(node, form, place, forms)
        names = [((*owner, *name), at) for name, at in _names(node, form.to_name, forms)]
        if names or form.role is Role.FUNCTION:  # one with no name still has locals
            return form.role, names
    return None, []


def _owner(node: "SgNode", form: DefinitionForm, place: _Place, forms: Forms) -> Name:
    if form.role is Role.MEMBER:
        return place.home
    named = _names(node, form.to_owner, forms) if form.to_owner else iter(())
    return next((name for name, _ in named), place.owner)


def _within(place: _Place, role: Role | None, names: list[Name]) -> _Place:
    owner = names[0] if names else place.owner
    if role in (Role.TYPE, Role.EXTENSION):
        return _Place(owner, owner)
    if role in (Role.FUNCTION, Role.LOCAL, Role.MEMBER):
        return _Place(owner, place.home, is_local=True)
    return place._replace(owner=owner) if role is Role.VARIABLE else place


def _names(node: "SgNode", steps: list[str], forms: Forms) -> Iterator[tuple[Name, "SgNode"]]:
    if steps:
        for child in _step(node, steps[0]):
            yield from _names(child, steps[1:], forms)
    elif further := forms.through.get(node.kind()):
        yield from _names(node, further, forms)
    elif name := split_name(node.text()):
        yield name, node


def _step(node: "SgNode", step: str) -> list["SgNode"]:
    if step == ".":
        return [node]
    if step.endswith(":"):
        return node.field_children(step[:-1])
    children = _children(node)
    return children[:1] if step == "1" else [c for c in children if step in ("*", c.kind())]


def _children(node: "SgNode") -> list["SgNode"]:
    return [child for child in node.children() if child.is_named()]


def _module_at(path: str) -> Name:
    *folders, file = path.split("/")
    stem = file.partition(".")[0]
    return tuple(folders) if stem in _FOLDER_MODULES else (*folders, stem)
