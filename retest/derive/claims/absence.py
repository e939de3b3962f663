"""Claims that the project lacks something, which turn false when it arrives."""

import re
from collections.abc import Iterator

from retest.derive.claims import path_names
from retest.derive.claims.layout import Layout, joined, shown
from retest.derive.claims.passages import Mention, Passage
from retest.model.finding import Finding, Result

# What is said to be lacking, and the files that would show otherwise.
_THINGS = {
    r"(?:automated |unit )?tests|test suite": (
        r"(?:.*/)?(?:test_[^/]+\.py|[^/]+(?:_test\.(?:py|go|exs|rb|dart)|_spec\.rb"
        r"|\.(?:test|spec)\.[cm]?[jt]sx?|Tests?\.(?:java|kt|cs|swift|php))|tests/[^/]+\.rs)"
    ),
    r"CI(?:/CD)?(?: pipeline| workflows?)?": (
        r"\.github/workflows/(?:ci|tests?|build|checks?|main)\b[^/]*\.ya?ml|\.gitlab-ci\.yml"
        r"|\.circleci/config\.yml"
    ),
    r"linter|linting": (
        r"\.eslintrc.*|eslint\.config\..*|biome\.jsonc?|\.?ruff\.toml|\.golangci\..*|\.rubocop\.yml"
    ),
    r"lock ?file": r"[^/]+\.lock|package-lock\.json|pnpm-lock\.yaml",
    r"Makefile": r"Makefile",
    r"Dockerfile": r"Dockerfile",
    r"pre-commit hooks": r"\.pre-commit-config\.yaml|\.husky/pre-commit",
}
_THING = rf"(?P<thing>{'|'.join(_THINGS)}|`·+`)"
_SUBJECT = r"(?:(?:this|the) (?:repo|repository|project|codebase|package)|we)"
# Anything else after it, as in "no tests for the parser", narrows the claim.
_UNQUALIFIED = (
    r"(?=(?: (?:yet|here|configured|set up|at all|currently|any ?more|exists?"
    r"|in (?:this|the) (?:repo|repository|project|codebase)))*"
    r"[*_]*(?:\s*(?:[.,;:!(—\u2013]|$)| - | so\b))"
)
_LACKS = re.compile(
    rf"(?:\b{_SUBJECT} (?:currently |still )?"
    r"(?:ha(?:s|ve) no|do(?:es)?(?: not|n['\u2019]t) have(?: any| an?)?)"
    r"|\bthere(?: is| are|['\u2019]s) (?:currently |still )?no"
    r"|^no(?= [^.]{1,30} (?:yet|exist|in this)))"
    rf" {_THING}{_UNQUALIFIED}",
    re.IGNORECASE,
)
_NARROWED = re.compile(r"\b(?:if|when|where|unless|whether|until|ensure|sure|for|in)\b|[`\"]")
_NOT_OURS = re.compile(
    r"(?:^|/)(?:vendor|third[_-]party|fixtures?|testdata|examples?|templates?|\.\w+/skills)/"
)


class Absences:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._found: dict[tuple[str, str], str | None] = {}

    def claims(self, passage: Passage) -> Iterator[Finding]:
        home = passage.homes[0]
        for mention, found in passage.find(_LACKS):
            if not _is_outright(mention):
                continue
            thing = passage.at(*found.span("thing")).text.strip("`")
            files = next(
                (f for name, f in _THINGS.items() if re.fullmatch(name, thing, re.I)), None
            )
            if files:
                present = self._first(home, files)
            elif path_names.could_be_path(thing):
                place = joined(home, thing)
                present = place if self._layout.tracks(place) else None
            else:
                continue
            if present:
                yield mention.finding("absence", Result.FALSE, f"{present} is there")
            else:
                yield mention.finding("absence", Result.TRUE, f"found none under {shown(home)}")

    def _first(self, home: str, files: str) -> str | None:
        if (home, files) not in self._found:
            pattern = re.compile(re.escape(f"{home}/" if home else "") + f"({files})")
            matches = filter(None, map(pattern.fullmatch, self._layout.tree.files))
            self._found[home, files] = min(
                (m[0] for m in matches if not _NOT_OURS.search(m[1])), default=None
            )
        return self._found[home, files]


def _is_outright(mention: Mention) -> bool:
    """Not "if there are no tests", nor a remark on one of the folders that the block names."""
    under_a_path = mention.passage.block.lead.rstrip("*: ").endswith(("`", "/"))
    return not (under_a_path or _NARROWED.search(mention.before))
