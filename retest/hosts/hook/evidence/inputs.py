"""The files and folders by which the results of a project's checks can change."""

import os
from collections.abc import Iterator

from retest.hosts.hook.cache.watch import listings
from retest.instructions.discovery import is_host_folder
from retest.instructions.personal import is_personal
from retest.operations.project import Project
from retest.store.folder import FOLDER
from retest.system.git import GitError, git

_MOST_FILES = 50_000  # past this, looking at each one's times saves little
_GIT_STATE = ("index", "HEAD", "packed-refs", "reftable", "shallow", "config", "info/exclude")


def files_of_world(project: Project, asked: set[str]) -> set[str] | None:
    """All that a claim, or a check that runs no command, has looked at. None if it can't be listed.

    `asked` has the paths that were looked at by name, which git may ignore.
    """
    tree, root = project.tree, str(project.root)
    asked = asked - {f"{root}/{FOLDER}"}  # it changes whenever the ledger is opened
    is_of_machine = project.memory.places or any(map(is_personal, project.instructions.documents))
    if is_of_machine or project.git_failure or tree.submodules() or len(tree.files) > _MOST_FILES:
        return None
    # Git lists a folder as ignored if all its files are, but a new one there would count.
    ignored = tree.ignored(f"{path}/" for path in (tree.index.ignored if tree.index else ()))
    closed = (path.removesuffix("/") for path in ignored)
    passed_over = {f"{root}/{path}" for path in closed if not is_host_folder(project.root, path)}
    paths = {f"{root}/{path}" for path in tree.files}
    paths.update(folder for folder, _ in listings([root], passed_over))
    for path in asked - paths:
        paths.add(path)
        if not (os.path.isfile(path) and os.path.getsize(path)):  # empty and absent stamp alike
            paths.add(os.path.dirname(path))
    programs = {probe.program for each in project.directives for probe in each.check.probes}
    paths.update(
        f"{folder}/{name or ''}" for folder in os.get_exec_path() for name in {None, *programs}
    )
    try:
        return {*paths, *(_git_state(project) if tree.index else ())}
    except GitError:
        return None


def _git_state(project: Project) -> Iterator[str]:
    branch = git(project.root, "symbolic-ref", "--quiet", "HEAD", no=[1])
    asked = (word for name in (*_GIT_STATE, branch) if name for word in ("--git-path", name))
    for path in git(project.root, "rev-parse", *asked).splitlines():
        yield os.path.join(project.root, path)
    own = git(project.root, "config", "--path", "core.excludesFile", no=[1])
    yield own or os.path.expanduser(
        f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/git/ignore"
    )
