"""What the recipes make of a project's instruction files."""

from retest.derive.rules import derive, stated_facts
from retest.instructions.markdown import parse_document
from retest.model.directive import Directive, Kind, Span
from retest.model.errors import CannotTell
from retest.repo.files import WorkTree
from tests.probes.support import observe_files


def rule(text, **fields):
    defaults = {"kind": Kind.PREFERENCE, "guess": "a guess", "source": Span("AGENTS.md", 1, 1)}
    return Directive(id="rule", rule=text, **defaults | fields)


def derived(repo, text, **fields):
    return derive([rule(text, **fields)], WorkTree(repo.root))[0]


def outcome(repo, directive):
    outcomes = set()
    for probe in directive.check.holds_while:
        try:
            outcomes.add(observe_files(probe, WorkTree(repo.root)).outcome)
        except CannotTell:
            outcomes.add("inconclusive")
    return next((each for each in ("lapsed", "inconclusive", "holds") if each in outcomes), None)


def facts(repo, path="AGENTS.md"):
    tree = WorkTree(repo.root)
    return stated_facts([parse_document(path, tree.read(path))], tree)
