"""Statements that name a linter, formatter, type checker, test runner or hook manager."""

import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, Probes, still_has
from retest.language.prose import Passage
from retest.language.stance import stance_at
from retest.probes import Dependency, Exists
from retest.repo.view import Repo
from retest.system.patterns import word

# Tools that a project has to set up, grouped with those that do the same job.
_JOBS = (
    ("ruff", "black", "yapf"),
    ("ruff", "flake8", "pylint"),
    ("ruff", "isort"),
    ("mypy", "pyright", "basedpyright", "pyrefly", "ty"),
    ("eslint", "biome", "oxlint", "tslint"),
    ("prettier", "biome", "oxfmt", "dprint"),
    ("jest", "vitest", "mocha"),
    ("playwright", "cypress"),
    ("husky", "lefthook", "simple-git-hooks"),
    ("tsup", "tsdown", "unbuild"),
    ("turborepo", "nx", "lerna"),
    ("tox", "nox"),
    ("rspec", "minitest"),
    ("phpstan", "psalm"),
    *((alone,) for alone in ("pytest", "bandit", "rubocop", "golangci-lint", "swiftlint")),
    *((alone,) for alone in ("swiftformat", "stylelint", "commitlint", "lint-staged", "phpcs")),
    *((alone,) for alone in ("staticcheck", "gofumpt", "checkstyle", "spotless", "codespell")),
    *((alone,) for alone in ("markdownlint", "shellcheck", "zizmor", "ktlint", "detekt", "knip")),
)
_PACKAGES = {"biome": "@biomejs/biome", "playwright": "@playwright/test", "turborepo": "turbo"}
# Another word in the tooling that shows a tool to be there, or to be wrapped by another.
_ALIASES = {
    "turborepo": ("turbo",),
    "pyright": ("basedpyright",),
    "biome": ("ultracite",),
    "eslint": ("next lint", "xo", "react-scripts", "expo lint"),
    "jest": ("react-scripts", "wp-scripts"),
    "prettier": ("wp-scripts",),
    "vitest": ("vite-plus",),
    "oxlint": ("vite-plus", "ultracite"),
    "oxfmt": ("vite-plus", "ultracite"),
    "tsdown": ("vite-plus",),
    "minitest": ("rails",),
    "staticcheck": ("golangci",),
    "gofumpt": ("golangci",),
}
TOOLS = sorted({tool for job in _JOBS for tool in job})
_NAMED = re.compile(rf"(?i)(?<![\w/.@#:-])({'|'.join(TOOLS)})(?![\w/-]|\.\w|:\w)")
_ALSO_A_WORD = ("black", "ty", "nx", "mocha", "biome", "bandit", "husky", "psalm", "prettier")
_OF_TOOLING = (
    r"format|lint|typ(?:e|ing)|test|check|style|hook|enforc|config|warning|pass\b|import"
    r"|build|bundl|\brun\b"
)
_RESTS_ON = (
    r"enforc|reject|\bfails?\b|complain|must pass|warning|\bflags\b|will (?:catch|flag|error)"
    r"|\bnot\b|\bnever\b|instead|configured|\buses? (?:\W*\w+\W* (?:for|to)\b)"
)
_IN_THE_MANNER_OF = re.compile(
    r"(?i)[`*]*[ -](?:style|box|compatible|like|profile|conventions?|rules?)"
    r"|['\u2019]s(?! (?:\S+ ){0,3}(?:warning|error|bug|cache))"
)


def tool(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in _NAMED.finditer(sentence.text):
        name = found[1].lower()
        if not _is_the_tool(found, sentence) or not stance_at(sentence, *found.span()).is_asserted:
            continue
        probes, seen = _in_use(name, repo), None
        if not probes and (gone := _gone(name, sentence, repo)):
            probes, seen = gone
        if probes:
            in_prose = not sentence.in_code(found.start()) or f"`{found[1]}`" in sentence.text
            is_reason = in_prose and sentence.says(_RESTS_ON)
            yield Condition(found[1], f"the project uses {name}", probes, seen, is_reason)


def tools_named(sentence: Passage) -> list[str]:
    return [found[1] for found in _NAMED.finditer(sentence.text) if _is_the_tool(found, sentence)]


def _is_the_tool(found: re.Match[str], sentence: Passage) -> bool:
    if _IN_THE_MANNER_OF.match(sentence.text, found.end()):
        return False
    before = sentence.text[: found.start()]
    if sentence.in_code(found.start()):  # in code, it has to be the program that is run
        return re.search(r"(?:`|\b(?:run|exec|-m|pnpm|yarn|&&) )$", before) is not None
    if found[1].lower() not in _ALSO_A_WORD or found[1] == "Prettier":
        return True
    introduced = re.search(r"(?i)(?:\b(?:with|by|via|uses?|run|and|pass)|[:+(,])[\s*]*$", before)
    return bool(found[1].istitle() or introduced) and sentence.says(_OF_TOOLING)


def _in_use(name: str, repo: Repo) -> Probes | None:
    for package in (_PACKAGES.get(name, name), name):
        if repo.dependencies.named(package):
            return (Dependency(package),)
    files = repo.tooling.naming(name)
    if not files:
        return None
    if own := [file for file in files if name in file.lower()]:
        return (Exists(own[0]),)
    return still_has(files[0], f"(?i){word(name)}", f"`{name}`")


def _gone(name: str, sentence: Passage, repo: Repo) -> tuple[Probes, str] | None:
    """The probes that fail, and why, for a tool that was dropped or that a rival stands in for."""
    if any(map(repo.tooling.naming, _ALIASES.get(name, ()))):
        return None
    rivals = sorted({each for job in _JOBS if name in job for each in job} - {name})
    rivals = [each for each in rivals if repo.dependencies.named(_PACKAGES.get(each, each))]
    # "Ruff, with the rules of isort" and "Jest or Vitest" don't say that both are there.
    if any(re.search(f"(?i){word(each)}", sentence.context) for each in rivals):
        return None
    probes = repo.earlier(name, partial(_in_use, name))
    if not probes and rivals and sentence.says(rf"{_OF_TOOLING}|^`"):
        probes = (Dependency(_PACKAGES.get(name, name)),)
    seen = f"no manifest, settings file, script or workflow names {name}"
    seen += f"; the project uses {rivals[0]}" if rivals else ", though one did"
    return (probes, seen) if probes else None
