"""The text that an agent is given. Each line of the project's own text stands behind a bar."""

import json
from collections.abc import Iterator
from importlib.resources import files

from retest.model.directive import Directive, Kind, Span
from retest.model.errors import RetestError
from retest.model.output import masked, masked_lines
from retest.model.status import State
from retest.operations.author.worklist import Part, Section
from retest.operations.decide.plan import current_words
from retest.operations.project import Project
from retest.operations.project.lines import Line, Lines
from retest.operations.project.orphans import an_agent_may_reuse, orphans

_LONGEST_TEXT = 40_000  # characters of one section; a single block may be longer
_MOST_ORPHANS = 20


def probe_guide() -> str:
    return _text("probes.txt")


def task_for(project: Project, lines: Lines, part: Part) -> str:
    pieces = [_text("task.md").replace("{probes}", probe_guide())]
    pieces += filter(None, ["\n".join(_services(project))])
    if part.sections:
        pieces.append(f"# The lines\n\nThere are {len(part.asked)} to answer for, marked `?`.")
        pieces += ("\n".join(_section(project, lines, each)) for each in part.sections)
        pieces += filter(None, ["\n".join(_orphans(project, part))])
    if part.reviews:
        pieces.append("# Under review\n\nThese have tested false. Propose a mending for each.")
        pieces += ("\n".join(_review(project, state)) for state in part.reviews)
    return "\n\n".join([*pieces, "That is the end of the project's text."]) + "\n"


def _services(project: Project) -> Iterator[str]:
    for service in filter(None, project.config.services.values()):
        yield f"This project has the service {service.name}, started by {_quoted(service.start)}."


def _section(project: Project, lines: Lines, section: Section) -> Iterator[str]:
    yield f"## source: {_quoted(section.span.path)}"
    if headings := section.lines[0].block.headings:
        yield f"   under: {_quoted(' > '.join(headings))}"
    starts = {line.span.line for line in section.asked}
    notes = {line.span.end_line: list(_notes(lines, line)) for line in section.asked}
    for number, shown in _numbered(project, section.span):
        yield ("?" if number in starts else " ") + shown
        yield from (f"{'':9}^ {note}" for note in notes.get(number, ()))


def _numbered(project: Project, span: Span) -> Iterator[tuple[int, str]]:
    text = project.rulebook.documents[span.path].text.split("\n")[span.line - 1 : span.end_line]
    room = _LONGEST_TEXT
    for number, line in enumerate(masked_lines("\n".join(text)), span.line):
        yield number, f"{number:5} | {_one_line(line[:room])}".rstrip()
        if (room := room - len(line)) <= 0:
            yield 0, f"{'':5} (cut short; read_file has the rest, to line {span.end_line})"
            return


def _notes(lines: Lines, line: Line) -> Iterator[str]:
    """No guessed kind is shown, since guesses mislead. Irreversible binds even as a guess."""
    for each in lines.directives_at(line.span):
        if each.kind is Kind.IRREVERSIBLE:
            yield f"rule {each.id}: irreversible, so it may have no check"
        elif "check" in each.by_agent:
            yield f"{each.noun} {each.id}: yours, but the line has changed; {_check_of(each)}"
        else:
            yield f"{each.noun} {each.id}"
        if each.guards:
            yield f"rule {each.id} has a guard already, which is no check"


def _orphans(project: Project, part: Part) -> Iterator[str]:
    paths = {section.span.path for section in part.sections}
    reusable = [state.directive for state in orphans(project, paths) if an_agent_may_reuse(state)]
    for each in reusable[:_MOST_ORPHANS]:
        yield f"Your {each.noun} {each.id} quotes words that are gone: {_quoted(each.rule)}."
        yield f"  If one of the lines took their place, record it under this id; {_check_of(each)}"


def _review(project: Project, state: State) -> Iterator[str]:
    directive = state.directive
    assert directive.source
    yield f"## {directive.noun} {directive.id}, source: {_quoted(directive.source.path)}"
    yield from (f" {shown}" for _, shown in _numbered(project, directive.source))
    yield f"   its words: {_quoted(_words(project, directive))}"
    if directive.check:
        yield f"   {_check_of(directive)}"
    yield f"   seen: {_quoted(state.detail or '')}"


def _words(project: Project, directive: Directive) -> str:
    """Those that a proposal would replace."""
    try:
        return current_words(project, directive)
    except RetestError:
        return directive.rule


def _check_of(directive: Directive) -> str:
    return f"its check: {json.dumps(directive.check.written(), ensure_ascii=False, default=str)}"


def _quoted(text: str) -> str:
    return json.dumps(_one_line(text), ensure_ascii=False)


def _one_line(text: str) -> str:
    return " ".join(masked(text).splitlines())


def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8").strip()
