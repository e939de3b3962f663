"""What the recipes make of a project's instruction files."""

from retest.derive.kept import KeptReading
from retest.derive.reading import Reading
from retest.instructions.markdown import parse_document
from retest.model.directive import Directive, Kind, Span
from retest.probes import observe_all
from retest.repo.files import WorkTree
from retest.repo.view import Repo


def requiring(*packages):
    return {"pyproject.toml": f"[project]\ndependencies = {list(packages)}"}


def rule(text, **fields):
    defaults = {"kind": Kind.PREFERENCE, "guess": "a guess", "source": Span("AGENTS.md", 1, 1)}
    return Directive(id="rule", rule=text, **defaults | fields)


def derived(repo, text, **fields):
    return KeptReading([], [rule(text, **fields)], WorkTree(repo.root)).directives[0]


def outcome(repo, directive):
    probes = directive.check.holds_while
    return observe_all(probes, Repo(WorkTree(repo.root))).outcome if probes else None


def facts(repo, path="AGENTS.md"):
    """The findings of the recipes, and not of the other claims."""
    tree = WorkTree(repo.root)
    view = Repo(tree, [path])
    claims = Reading([parse_document(path, tree.read(path))], [], view).stated_facts()
    return [claim.judged(view) for claim in claims]
