"""The experiment that a "use X, not Y" rule suggests. It is only offered, never run on a guess."""

import re

from retest.derive.derived.statement import Mention, Statement
from retest.model.check import Violation
from retest.model.directive import Directive, Kind

_PROGRAM = re.compile(
    r"(?:[A-Z_][A-Z0-9_]*=\S+ )*(?:(?:\./|\.?venv/|bin/|scripts/)[\w./-]+|npm|npx|pnpm|yarn|bunx?"
    r"|node|deno|tsc|jest|vitest|eslint|prettier|biome|uvx?|pip3?|poetry|pdm|python[\d.]*|pytest|tox"
    r"|nox|ruff|black|mypy|pyright|make|just|task|mise|go|gofmt|golangci-lint|cargo|bundle|rake"
    r"|rspec|rubocop|mvn|gradle|dotnet|swift|mix|composer|bazel|cmake|ctest)(?: |$)"
)
_UNFIT = re.compile(
    r"[<>{}\[\]\n\u2026]|(?<!/)\.\.\.|path/to"  # a placeholder
    r"|\b(?:publish|deploy|release|push|upload|destroy|drop|delete|rm|sudo|prod\w*)\b"
)
_ORDERED = re.compile(
    r"(?i)\b(?:use|run|prefer|always|via|with|through|using)(?: only| the)?[\s*_:]+$"
)
_FORBIDDEN = re.compile(
    r"(?i)(?:\b(?:never|not|avoid|instead of|rather than|over)|n['\u2019]t)"
    r"(?:[\s*_:]+(?:us(?:e|ing)|run(?:ning)?|call|invoke|with|via|a|the|bare|plain|raw))*[\s*_:]+$"
)
# "Never run `deploy` without `check`" forbids neither command.
_ONLY_SOMETIMES = re.compile(r"(?i)\s+(?:without|before|after|until|unless|while|instead)\b")


def pair_for(directive: Directive) -> Violation | None:
    if directive.kind is Kind.IRREVERSIBLE:
        return None
    rule = Statement(directive.rule[:2000], "", "")
    spans = [span for span in rule.spans if not _UNFIT.search(span.text)]
    ordered = [s.text for s in spans if _is_ordered(s, rule)]
    forbidden = [s.text for s in spans if _is_forbidden(s, rule) and s.text not in ordered]
    pairs = [(obey, violate) for obey in ordered for violate in forbidden]
    runnable = [pair for pair in pairs if all(map(_PROGRAM.match, pair)) or _are_variants(*pair)]
    return Violation(*max(runnable, key=_words_in_common)) if runnable else None


def _is_ordered(span: Mention, rule: Statement) -> bool:
    return bool(_ORDERED.search(rule.prose, 0, span.start)) and not rule.forbids(span.start)


def _is_forbidden(span: Mention, rule: Statement) -> bool:
    cue = _FORBIDDEN.search(rule.prose, 0, span.start)
    if not cue or _ONLY_SOMETIMES.match(rule.prose, span.end):
        return False
    # "Never use `a` instead of `b`" orders `b`.
    return not (re.match(r"(?i)instead|rather|over", cue[0]) and rule.forbids(cue.start()))


def _are_variants(one: str, other: str) -> bool:
    """The same unknown program, with different flags."""
    same = one.partition(" ")[0] == other.partition(" ")[0]
    return same and re.search(r" --?[a-z]", f"{one} {other}") is not None


def _words_in_common(pair: tuple[str, str]) -> int:
    obey, violate = (set(re.findall(r"\w+", command)) for command in pair)
    return len(obey & violate)
