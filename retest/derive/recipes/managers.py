"""Statements of which package manager a project uses."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from retest.derive.derived.statement import Condition, Statement
from retest.derive.derived.survey import Survey
from retest.probes import Exists, Lacks, Matches, Probe
from retest.repo.dependencies.node import LOCK_FILES, declared_manager

_PYTHON = {
    "uv": ("uv.lock",),
    "poetry": ("poetry.lock",),
    "pdm": ("pdm.lock",),
    "pipenv": ("Pipfile.lock",),
}
_LOCKS: dict[str, tuple[str, ...]] = {**LOCK_FILES, **_PYTHON}
_NAMED = re.compile(rf"(?i)(?<![\w/.@-])({'|'.join(_LOCKS)})(?![\w/-]|\.\w)")
_CHOSEN_BEFORE = re.compile(
    r"(?i)(?:\b(?:uses?|using|prefer|only|managed (?:with|by|via)|(?:runtime|manager) is)"
    r"|\b(?:package|dependency) manage(?:r|ment)(?: with| via)?)[\s*_`:|(\[]+$"
)
_CHOSEN_AFTER = re.compile(
    r"(?i)[`*]*[\s:(-]+(?:only\b|workspaces?\b|monorepo|package manager"
    r"|(?:for|(?:as|is)(?: the| our)?) (?:package|dependenc))"
)
_INSTALLS = re.compile(r" (?:install|ci|i|sync)(?: --[\w-]+)*\s*(?:`|$|&&)")
_RUNS = re.compile(r" (?:run|add|exec|test|build|dev|lint|shell|--filter)\b")
_ALSO_RUNNERS = ("uv", "bun", "npm")  # useful in a project that another manager installs


def package_manager(statement: Statement, survey: Survey) -> Iterator[Condition]:
    for found in _NAMED.finditer(statement.text):
        name = found[1].lower()
        is_reason = _is_chosen(found, statement)
        if (is_reason or _is_needed(found, statement)) and statement.asserts(*found.span()):
            if standing := _standing(name, statement, survey):
                yield Condition(found[1], f"the project uses {name}", *standing, is_reason)
            return
    yield from _left_behind(statement, survey)


def _left_behind(statement: Statement, survey: Survey) -> Iterator[Condition]:
    """`npm run` works in any project, so it is stale only if npm managed this one at the time."""
    for span in statement.spans:
        if re.match(r"npm (?:run|test)\b", span.text) and statement.asserts(span.start, span.end):
            look = partial(_in_use, "npm", statement.folder)
            homes = (posixpath.dirname(lock) for lock in survey.named("package-lock.json"))
            if look(survey) or any(_in_use("npm", home, survey) for home in homes):
                return
            ousted = _ousted("npm", statement, survey, used_elsewhere=True)
            if ousted and survey.earlier(span.text, look):
                yield Condition("npm", "the project uses npm", *ousted, is_reason=False)
            return


def _is_chosen(found: re.Match[str], statement: Statement) -> bool:
    """Whether the statement is about the choice of manager, rather than one of its commands."""
    text = statement.text
    if not (
        _CHOSEN_BEFORE.search(text, 0, found.start()) or _CHOSEN_AFTER.match(text, found.end())
    ):
        return False
    is_command = statement.in_code(found.start()) and re.match(r" [a-z-]", text[found.end() :])
    return not is_command or _names_a_rival(found[1].lower(), text)


def _is_needed(found: re.Match[str], statement: Statement) -> bool:
    """Whether it starts a command that makes sense only in a project that it manages."""
    runs = _RUNS.match(statement.text, found.end()) and found[1].lower() not in _ALSO_RUNNERS
    return statement.in_code(found.start()) and bool(
        runs or _INSTALLS.match(statement.text, found.end())
    )


def _standing(
    name: str, statement: Statement, survey: Survey
) -> tuple[tuple[Probe, ...], str | None] | None:
    """The probes for a manager, and what contradicts them if they fail."""
    if probes := _in_use(name, statement.folder, survey):
        return probes, None
    homes = [posixpath.dirname(path) for lock in _LOCKS[name] for path in survey.named(lock)]
    homes = [home for home in homes if home and _in_use(name, home, survey)]
    said = statement.context + statement.headings
    meant = [home for home in homes if posixpath.basename(home).lower() in said.lower()]
    if not meant and (ousted := _ousted(name, statement, survey, used_elsewhere=bool(homes))):
        return ousted
    probes = _in_use(name, (meant or homes)[0], survey) if homes else None
    return (probes, None) if probes else None


def _rivals(name: str) -> list[str]:
    return [each for each in (LOCK_FILES if name in LOCK_FILES else _PYTHON) if each != name]


def _names_a_rival(name: str, text: str) -> bool:
    rivals = (*_rivals(name), "node" if name in LOCK_FILES else "pip")
    return re.search(rf"(?i)\b(?:{'|'.join(rivals)})\b", text) is not None


def _in_use(name: str, folder: str, survey: Survey) -> tuple[Probe, ...] | None:
    for lock in survey.nearest(folder, *_LOCKS[name]):
        home = posixpath.dirname(lock)
        if name in _PYTHON or declared_manager(survey.tree, home) in (name, None):
            return _probes(name, lock, survey)
    for manifest in survey.nearest(folder, "package.json"):
        if declared_manager(survey.tree, posixpath.dirname(manifest)) == name:
            return (Matches(manifest, rf'"packageManager":\s*"{name}@'),)
    return None


def _probes(name: str, lock: str, survey: Survey) -> tuple[Probe, ...]:
    manifest = posixpath.join(posixpath.dirname(lock), "package.json")
    exists = Exists(re.sub(r"bun\.lockb?$", "bun.lock*", lock))
    if name in _PYTHON or manifest not in survey.tree.files:
        return (exists,)
    # Old lock files linger, so `packageManager` outranks them.
    return exists, Lacks(manifest, rf'"packageManager":\s*"(?!{name}@)')


def _ousted(
    name: str, statement: Statement, survey: Survey, *, used_elsewhere: bool
) -> tuple[tuple[Probe, ...], str] | None:
    """The probes that fail, and why, where a rival has this manager's place."""
    signs = ((rival, _in_use(rival, statement.folder, survey)) for rival in _rivals(name))
    rival, sign = next(((rival, p[0].path) for rival, p in signs if p), ("", None))
    if not sign or _offers_a_choice(name, statement):
        return None
    probes = survey.earlier(name, partial(_in_use, name, statement.folder))
    # Projects that never had a lock file for uv still run tools through it.
    if not (probes or used_elsewhere or name == "uv" or survey.tooling_with(name)):
        probes = _probes(name, posixpath.join(posixpath.dirname(sign), _LOCKS[name][0]), survey)
    return (probes, f"the project uses {rival}, going by {sign}") if probes else None


def _offers_a_choice(name: str, statement: Statement) -> bool:
    """As in "npm or yarn", or the same command written once for each."""
    around = statement.passage
    return any(
        found[1].lower() in _rivals(name) and not around.forbids(found.start())
        for found in _NAMED.finditer(around.text)
    )
