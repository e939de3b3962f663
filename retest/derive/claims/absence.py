"""Claims that the project lacks something, which turn false when it arrives."""

import re
from collections.abc import Iterator

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.scope import Scope
from retest.language.prose import Mention
from retest.model.evidence import Observation
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.copies import copy_kind
from retest.repo.ecosystems import LOCK_FILES
from retest.repo.paths import joined, shown
from retest.repo.view import Repo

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
    r"lock ?file": "|".join(map(re.escape, LOCK_FILES)),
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


class _NoSuchFile(Probe, frozen=True):
    reach = Reach.REPOSITORY

    home: str
    pattern: str  # for a whole path from there

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        pattern = re.compile(re.escape(f"{self.home}/" if self.home else "") + f"({self.pattern})")
        matches = filter(None, map(pattern.fullmatch, repo.tree.files))
        present = min((each[0] for each in matches if not copy_kind(each[1])), default=None)
        seen = f"{present} is there" if present else f"found none under {shown(self.home)}"
        return observed(present is None, seen)


def absence_claims(scope: Scope) -> Iterator[Claim]:
    for mention, found in scope.passage.find(_LACKS):
        thing = scope.passage.at(*found.span("thing")).text.strip("`")
        files = next((f for name, f in _THINGS.items() if re.fullmatch(name, thing, re.I)), None)
        if files is None and path_names.could_be_path(thing):
            files = f"{re.escape(joined('', thing))}(?:/.*)?"
        if files and _is_outright(mention):
            yield Claim(mention, "absence", (_NoSuchFile(scope.homes[0], files),))


def _is_outright(mention: Mention) -> bool:
    """Not "if there are no tests", nor a remark on one of the folders that the block names."""
    under_a_path = mention.passage.lead.rstrip("*: ").endswith(("`", "/"))
    return not (under_a_path or _NARROWED.search(mention.before))
