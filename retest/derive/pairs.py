"""The experiment that a "use X, not Y" rule suggests. It is only offered, never run on a guess."""

import re

from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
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
# "Never run `deploy` without `check`" forbids neither command.
_ONLY_SOMETIMES = re.compile(r"`* (?:without|before|after|until|unless|while|instead)\b")


def pair_for(directive: Directive) -> Violation | None:
    if directive.kind is Kind.IRREVERSIBLE:
        return None
    spans = [s for s in Passage(directive.rule[:2000]).code_spans if not _UNFIT.search(s.text)]
    ordered = [span.text for span in spans if Stance(span).is_ordered]
    forbidden = [span.text for span in spans if _is_forbidden(span) and span.text not in ordered]
    pairs = [(obey, violate) for obey in ordered for violate in forbidden]
    runnable = [pair for pair in pairs if all(map(_PROGRAM.match, pair)) or _are_variants(*pair)]
    return Violation(*max(runnable, key=_words_in_common)) if runnable else None


def _is_forbidden(span: Mention) -> bool:
    only_sometimes = _ONLY_SOMETIMES.match(span.after) or span.before.endswith("without `")
    return Stance(span).is_avoided and not only_sometimes


def _are_variants(one: str, other: str) -> bool:
    """The same unknown program, with different flags."""
    same = one.partition(" ")[0] == other.partition(" ")[0]
    return same and re.search(r" --?[a-z]", f"{one} {other}") is not None


def _words_in_common(pair: tuple[str, str]) -> int:
    obey, violate = (set(re.findall(r"\w+", command)) for command in pair)
    return len(obey & violate)
