"""Checks that are worked out from a rule's words, for the rules that nobody wrote one for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from retest.derive.derived.history import History
from retest.derive.derived.statement import Condition, Statement, statements_in
from retest.derive.derived.survey import Survey
from retest.derive.recipes import RECIPES, Recipe, names_sought
from retest.model.check import Check
from retest.model.directive import Directive, Kind, plain
from retest.model.document import Block, Document, Shape
from retest.model.errors import CannotTell
from retest.model.evidence import Outcome
from retest.model.finding import Finding, Result
from retest.probes import observe_all
from retest.repo.files import Tree

_DERIVING = [recipe for recipe in RECIPES if recipe.derives]
_STATING = [recipe for recipe in RECIPES if recipe.states]
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")


def derive(directives: Iterable[Directive], tree: Tree) -> list[Directive]:
    """The directives, each with a check if a recipe fits and no person has had their say."""
    said = [(directive, list(_statements_of(directive))) for directive in directives]
    statements = [statement for _, each in said for statement in each]
    history = History(tree.root, (statement.path for statement in statements))
    survey: Survey = Survey(tree, history, cache(lambda: names_sought(statements, survey)))
    return [_with_check(directive, each, survey) for directive, each in said]


def stated_facts(documents: Iterable[Document], tree: Tree) -> list[Finding]:
    """What any line says of versions, tools and their settings, and whether it is so."""
    documents = list(documents)
    survey = Survey(tree, History(tree.root, (document.path for document in documents)))
    findings = (
        _judged(condition, statement, recipe.states or "", survey)
        for document in documents
        for block in document.blocks
        for statement in _statements_in_block(block, document.path)
        for recipe, condition in _conditions(_STATING, statement, survey)
    )
    return list(dict.fromkeys(findings))


def _statements_of(directive: Directive) -> Iterable[Statement]:
    settled = directive.guess is None or directive.check or directive.trouble
    if settled or directive.kind is Kind.IRREVERSIBLE:
        return ()
    # An entry may quote only a fragment of its rule.
    text = (directive.text if directive.declared_in else "") or directive.rule
    if directive.reason and plain(directive.reason) not in plain(text):
        text += f"\n\n{directive.reason}"
    return statements_in(text, directive.source.path if directive.source else "")


def _statements_in_block(block: Block, path: str) -> Iterator[Statement]:
    headings = " / ".join((*block.headings, block.lead[:200]))
    if block.shape is not Shape.CODE:
        yield from statements_in(block.text, path, headings, block.line)
    elif block.language in _SHELLS:
        lines = block.text.split("\n")
        for n, line in enumerate(lines):
            command, _, comment = line.replace("`", " ").removeprefix("$ ").partition("#")
            if re.match(r"[a-z]", command := command.strip()) and len(line) < 300:
                context = "\n".join(lines[max(n - 4, 0) : n + 5])
                yield Statement(f"`{command}` {comment}", context, path, headings, block.line + n)


def _conditions(
    recipes: Sequence[Recipe], statement: Statement, survey: Survey
) -> Iterator[tuple[Recipe, Condition]]:
    for recipe in recipes:
        with suppress(CannotTell):  # a recipe that can't see the project has nothing to say
            yield from ((recipe, each) for each in recipe.find(statement, survey))


def _with_check(directive: Directive, statements: list[Statement], survey: Survey) -> Directive:
    found = [
        (recipe, condition)
        for statement in statements
        for recipe, condition in _conditions(_DERIVING, statement, survey)
        if condition.is_reason
    ]
    if not found:
        return directive
    # A probe may hold a list, which has no hash.
    probes = {repr(probe): probe for _, condition in found for probe in condition.probes}
    premises = dict.fromkeys(condition.premise for _, condition in found)
    name = min((recipe for recipe, _ in found), key=RECIPES.index).name
    return replace(
        directive,
        kind=Kind.CHECKABLE,
        check=Check(holds_while=tuple(probes.values())),
        recipe=name,
        family=directive.family or name,
        guess=f"it holds while {' and '.join(premises)}",
    )


def _judged(condition: Condition, statement: Statement, kind: str, survey: Survey) -> Finding:
    seen = observe_all(condition.probes, survey)
    result = {Outcome.HOLDS: Result.TRUE, Outcome.LAPSED: Result.FALSE}.get(
        seen.outcome, Result.UNKNOWN
    )
    detail = seen.detail if result is Result.UNKNOWN else condition.seen or seen.detail
    before = statement.text.partition(condition.claim)[0]
    return Finding(
        path=statement.path,
        line=statement.line + before.count("\n"),
        claim=condition.claim.partition("\n")[0].strip(),
        kind=kind,
        result=result,
        detail=detail,
    )
