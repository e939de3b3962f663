"""The claim that a script or target is defined where its command would run."""

import shlex
from collections.abc import Iterable, Sequence

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import doubt_of_command
from retest.instructions.forms import is_on_demand
from retest.language.cues import cue
from retest.language.prose import Mention
from retest.language.shell import Word
from retest.language.stance import Stance
from retest.probes import Task
from retest.repo.copies import copy_kind, is_ours
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.paths import is_outside, joined, upwards
from retest.repo.tasks.catalogues import Catalogue
from retest.repo.tasks.runners import MAKE, PACKAGE, TaskCall, TaskRunner
from retest.repo.view import Repo

_MAKEFILE_MAKERS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.*", "config.m4")


def task_names(call: TaskCall) -> list[Word]:
    """Not those of "make sure it works", nor placeholders."""
    if any(cue("command_words.plain_english").fullmatch(name.text) for name in call.names):
        return []
    names = (name for name in call.names if cue("command_words.task_name").fullmatch(name.text))
    return [name for name in names if not cue("command_words.stand_in").fullmatch(name.text)]


def task_claim(
    words: Mention, call: TaskCall, name: str, folders: Sequence[str], repo: Repo, *, sure: bool
) -> Claim | None:
    """`folders`: where it may run, likeliest first. `sure`: the text says where."""
    runner, tasks = call.runner, repo.tasks
    if call.workspace:
        selected = tasks.workspace.selected(call.workspace, folders)
        folders, sure = [*selected, *(folders if call.may_hand_on else ())], True
        if not folders:
            return Claim(words, runner.kind, doubt=f"no package here is named {call.workspace}")
    tried = [found for folder in folders for found in tasks.in_reach(runner, folder)]
    # The file that has it, or else one that may have it, speaks for them all.
    likeliest = max(tried, key=lambda f: (f.defines(name), bool(f.incomplete)), default=None)
    folder = likeliest.folder if likeliest else folders[0]
    probes = (Task.inside(folder, f"{runner.command} {shlex.quote(name)}"),)
    if likeliest and likeliest.defines(name):
        return Claim(words, runner.kind, probes)
    if tasks.needs_no_definition(call, name, folders[0]) or Stance(words).is_absent:
        return None

    doubt = None if tried else _why_no_file(runner, folder, words, repo)
    owner = tasks.owner(runner, name)
    if owner and not sure and not (tried and _was_removed(words, runner, name, tried[0], repo)):
        doubt = doubt or f"{owner} has one"
    doubt = doubt or doubt_of_command(words)
    if not doubt and (elsewhere := why_it_may_be_elsewhere(words, repo, sure=sure and bool(tried))):
        had_it = repo.earlier(words.text, lambda then: then.tasks.owner(runner, name))
        doubt = None if had_it else elsewhere
    files = list(dict.fromkeys(found.files[0] for found in tried))
    missing = f"no {runner.noun} {name} in {' or '.join(files[:3])}" if tried else None
    if missing and not doubt:
        missing += f"; {owner} has one" if owner else closest(name, tried[0].names)
    return Claim(words, runner.kind, probes, missing, doubt)


def why_it_may_be_elsewhere(words: Mention, repo: Repo, *, sure: bool = False) -> str | None:
    """For a name that this project never had. `sure`: the text says which folder should have it."""
    if is_on_demand(words.passage.path):
        return "this project never had it, and the file may be written for any project"
    submodule = None if sure else next(filter(is_ours, repo.tree.submodules()), None)
    return submodule and f"its project may be in the submodule {submodule}"


def _was_removed(words: Mention, runner: TaskRunner, name: str, now: Catalogue, repo: Repo) -> bool:
    """Whether this very file had it when the words were written."""
    return bool(
        repo.earlier(words.text, lambda t: t.tasks.catalogue(runner, now.folder).defines(name))
    )


def _why_no_file(runner: TaskRunner, folder: str, words: Mention, repo: Repo) -> str | None:
    makers = (joined(above, name) for above in upwards(folder) for name in _MAKEFILE_MAKERS)
    if runner is MAKE and any(map(repo.paths.has, makers)):
        return "a build may write one"
    had_one = any(repo.history.last_seen(joined(folder, name)) for name in runner.files)
    fits_project = runner is MAKE or (runner is PACKAGE and _has_javascript(repo))
    if had_one or (fits_project and not is_outside(words.passage.path)):
        return None
    return "it may be meant for another project, or be another program"


def _has_javascript(repo: Repo) -> bool:
    """A guide for any language lists `npm test` too."""
    own = (path for path in repo.tree.files if not copy_kind(path))
    return any(path.endswith((*ECOSYSTEMS["node"].sources, "package.json")) for path in own)


def closest(name: str, names: Iterable[str]) -> str:
    from rapidfuzz import fuzz, process

    best = process.extractOne(name, sorted(names), scorer=fuzz.ratio, score_cutoff=70)
    return f"; the closest is {best[0]}" if best else ""
