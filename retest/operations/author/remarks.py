"""What an agent says of lines other than by giving them a check."""

from collections.abc import Sequence

from retest.instructions.ids import directive_id
from retest.model.directive import Kind, Span
from retest.model.errors import RetestError
from retest.operations.add import add
from retest.operations.job import Location
from retest.operations.project.lines import Line, Lines
from retest.store.authored import LineRemark
from retest.store.folder import edit_lock


def lines_at(location: Location, source: str, numbers: Sequence[int]) -> list[Line]:
    with location.load() as project:
        lines, path = Lines(project), project.tree.shown(source)
        if all(document.path != path for document in project.instructions.documents):
            raise RetestError(f"{source} is not one of the project's instruction files")
        found = {number: lines.at(Span(path, number, number)) for number in numbers}
    if empty := [str(number) for number, there in found.items() if not there]:
        raise RetestError(f"{source} has nothing to answer for at line {', '.join(empty[:10])}")
    return list({line.span: line for there in found.values() for line in there}.values())


def remark_on(location: Location, lines: Sequence[Line], remark: LineRemark) -> None:
    """It changes no status, except that a rule can be raised to irreversible."""
    for line in lines if remark is LineRemark.IRREVERSIBLE else ():
        _raise_to_irreversible(location, line)
    with edit_lock(location.root), location.load() as project:
        Lines(project).remark(lines, remark)


def _raise_to_irreversible(location: Location, line: Line) -> None:
    with location.load() as project:
        rules = [each for each in Lines(project).directives_at(line.span) if not each.is_claim]
    kind = {"kind": Kind.IRREVERSIBLE.value}
    drafts = {rule.id: kind for rule in rules if rule.kind is not Kind.IRREVERSIBLE}
    if not rules:
        words = line.block.text
        drafts[directive_id(words)] = {"source": line.span.path, "rule": words} | kind
    for id, keys in drafts.items():
        if refusal := add(location, id, keys, by_agent=True).verdict.refusal:
            raise RetestError(f"{line.span} was not marked irreversible: {refusal}")
