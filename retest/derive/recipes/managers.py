"""Statements of which package manager a project uses."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from retest.derive.recipes.condition import Condition, Probes
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.language.stance import Stance, stance_at
from retest.probes import Exists, Lacks, Matches
from retest.repo.dependencies.node import declared_manager
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.view import Repo

_NODE, _PYTHON = ECOSYSTEMS["node"].managers, ECOSYSTEMS["python"].managers
_LOCKS = _NODE | _PYTHON
_NAMED = re.compile(rf"(?i)(?<![\w/.@-])((?a:{'|'.join(_LOCKS)}))(?![\w/-]|\.\w)")
_ALSO_RUNNERS = ("uv", "bun", "npm")  # useful in a project that another manager installs


def package_manager(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    for found in _NAMED.finditer(sentence.text):
        name = found[1].lower()
        is_reason = _is_chosen(found, sentence)
        is_meant = is_reason or _is_needed(found, sentence)
        if is_meant and stance_at(sentence, *found.span()).is_asserted:
            if standing := _standing(name, sentence, repo):
                yield Condition(found[1], f"the project uses {name}", *standing, is_reason)
            return
    yield from _left_behind(sentence, repo)


def _left_behind(sentence: Passage, repo: Repo) -> Iterator[Condition]:
    """`npm run` works in any project, so it is stale only if npm managed this one at the time."""
    for span in sentence.code_spans:
        if cue("managers.npm_script").match(span.text) and Stance(span).is_asserted:
            look = partial(_in_use, "npm", sentence.folder)
            homes = (posixpath.dirname(lock) for lock in repo.paths.named("package-lock.json"))
            if look(repo) or any(_in_use("npm", home, repo) for home in homes):
                return
            ousted = _ousted("npm", sentence, repo, used_elsewhere=True)
            if ousted and repo.earlier(span.text, look):
                yield Condition("npm", "the project uses npm", *ousted, is_reason=False)
            return


def _is_chosen(found: re.Match[str], sentence: Passage) -> bool:
    """Whether the sentence is about the choice of manager, rather than one of its commands."""
    text = sentence.text
    if not (
        cue("managers.chosen_before").search(text, 0, found.start())
        or cue("managers.chosen_after").match(text, found.end())
    ):
        return False
    is_command = sentence.in_code(found.start()) and cue("managers.subcommand").match(
        text, found.end()
    )
    return not is_command or _names_a_rival(found[1].lower(), text)


def _is_needed(found: re.Match[str], sentence: Passage) -> bool:
    """Whether it starts a command that makes sense only in a project that it manages."""
    runs = (
        cue("managers.runs").match(sentence.text, found.end())
        and found[1].lower() not in _ALSO_RUNNERS
    )
    return sentence.in_code(found.start()) and bool(
        runs or cue("managers.installs").match(sentence.text, found.end())
    )


def _standing(name: str, sentence: Passage, repo: Repo) -> tuple[Probes, str | None] | None:
    """The probes for a manager, and what contradicts them if they fail."""
    if probes := _in_use(name, sentence.folder, repo):
        return probes, None
    homes = [posixpath.dirname(path) for lock in _LOCKS[name] for path in repo.paths.named(lock)]
    homes = [home for home in homes if home and _in_use(name, home, repo)]
    said = sentence.context + sentence.titles
    meant = [home for home in homes if posixpath.basename(home).lower() in said.lower()]
    if not meant and (ousted := _ousted(name, sentence, repo, used_elsewhere=bool(homes))):
        return ousted
    probes = _in_use(name, (meant or homes)[0], repo) if homes else None
    return (probes, None) if probes else None


def _rivals(name: str) -> list[str]:
    return [each for each in (_NODE if name in _NODE else _PYTHON) if each != name]


def _names_a_rival(name: str, text: str) -> bool:
    rivals = (*_rivals(name), "node" if name in _NODE else "pip")
    return re.search(rf"(?i)\b(?:{'|'.join(rivals)})\b", text) is not None


def _in_use(name: str, folder: str, repo: Repo) -> Probes | None:
    for lock in repo.paths.nearest(folder, *_LOCKS[name]):
        home = posixpath.dirname(lock)
        if name in _PYTHON or declared_manager(repo.tree, home) in (name, None):
            return _probes(name, lock, repo)
    for manifest in repo.paths.nearest(folder, "package.json"):
        if declared_manager(repo.tree, posixpath.dirname(manifest)) == name:
            return (
                Matches(manifest, rf'"packageManager":\s*"{name}@', f"{name} as `packageManager`"),
            )
    return None


def _probes(name: str, lock: str, repo: Repo) -> Probes:
    manifest = posixpath.join(posixpath.dirname(lock), "package.json")
    exists = Exists(re.sub(r"bun\.lockb?$", "bun.lock*", lock))
    if name in _PYTHON or manifest not in repo.tree.files:
        return (exists,)
    # Old lock files linger, so `packageManager` outranks them.
    return exists, Lacks(manifest, rf'"packageManager":\s*"(?!{name}@)', "another `packageManager`")


def _ousted(
    name: str, sentence: Passage, repo: Repo, *, used_elsewhere: bool
) -> tuple[Probes, str] | None:
    """The probes that fail, and why, where a rival has this manager's place."""
    signs = ((rival, _in_use(rival, sentence.folder, repo)) for rival in _rivals(name))
    rival, sign = next(((rival, p[0].path) for rival, p in signs if p), ("", None))
    if not sign or _offers_a_choice(name, sentence):
        return None
    probes = repo.earlier(name, partial(_in_use, name, sentence.folder))
    # Projects that never had a lock file for uv still run tools through it.
    is_excused = used_elsewhere or name == "uv" or sentence.says("managers.condition")
    if not (probes or is_excused or repo.tooling.naming(name)):
        probes = _probes(name, posixpath.join(posixpath.dirname(sign), _LOCKS[name][0]), repo)
    return (probes, f"the project uses {rival}, going by {sign}") if probes else None


def _offers_a_choice(name: str, sentence: Passage) -> bool:
    """As in "npm or yarn", or the same command written once for each."""
    around = sentence.surroundings
    return any(
        found[1].lower() in _rivals(name) and not stance_at(around, *found.span()).is_banned
        for found in _NAMED.finditer(around.text)
    )
