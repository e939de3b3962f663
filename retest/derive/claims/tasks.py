"""Is the script or target that a command names defined where the command would run?"""

import posixpath
from collections.abc import Sequence

from retest.derive.claims import wording
from retest.derive.claims.catalogues import Catalogue
from retest.derive.claims.layout import Layout, is_outside, joined, shown, upwards
from retest.derive.claims.packages import Packages
from retest.derive.claims.passages import Mention, Verdict
from retest.derive.claims.runners import JUST, MAKE, MISE, PACKAGE, Call, Runner
from retest.model.finding import Result

MOST_MANIFESTS = 2000
_MAKEFILE_MAKERS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.*", "config.m4")


class Tasks:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._packages = Packages(layout)
        self._catalogues: dict[tuple[Runner, str], Catalogue] = {}
        self._owners: dict[Runner, dict[str, str]] = {}

    def judge(
        self, call: Call, claim: Mention, name: str, folders: Sequence[str], *, sure: bool
    ) -> Verdict | None:
        """`folders`: where it may run, likeliest first. `sure`: the text says where."""
        runner = call.runner
        if call.workspace:
            folders, sure = self._packages.selected(call.workspace, folders), True
            if not folders:
                return Result.UNKNOWN, f"no package here is named {call.workspace}"
        tried = [found for folder in folders for found in self._in_reach(runner, folder)]
        for found in tried:
            if found.defines(name):
                return Result.TRUE, f"{found.files[0]} defines it"
        if self._needs_no_definition(call, name, folders[0]) or wording.said_absent(claim):
            return None

        if tried:
            files = list(dict.fromkeys(found.files[0] for found in tried))
            missing = f"no {runner.noun} {name} in {' or '.join(files[:3])}"
            doubt = next((found.incomplete for found in tried if found.incomplete), None)
        else:
            missing = f"no {runner.files[0]} in {shown(folders[0])}"
            doubt = self._why_no_file(runner, folders[0], claim)
        owner = self._owner(runner, name)
        if owner and not sure and not (tried and self._was_removed(claim, name, tried[0])):
            doubt = doubt or f"{owner} has one"
        if doubt := doubt or wording.doubt_of_command(claim):
            return Result.UNKNOWN, f"{missing}, but {doubt}"
        if owner:
            return Result.FALSE, f"{missing}; {owner} has one"
        return Result.FALSE, missing + (_closest(name, tried[0]) if tried else "")

    def _in_reach(self, runner: Runner, folder: str) -> list[Catalogue]:
        """Make looks in one folder. The others look upwards, and some go on past the nearest."""
        folders = [folder] if runner is MAKE else upwards(folder)
        found = [each for above in folders if (each := self._catalogue(runner, above)).files]
        return found if runner in (MISE, JUST) else found[:1]

    def _catalogue(self, runner: Runner, folder: str) -> Catalogue:
        if (runner, folder) not in self._catalogues:
            found = self._catalogues[runner, folder] = Catalogue(self._layout)
            present = self._layout.tree.folders.get(folder, ())
            # mise merges many files, so its reader takes the folder.
            for name in [""] if runner is MISE else (n for n in runner.files if n in present):
                runner.read(found, joined(folder, name))
        return self._catalogues[runner, folder]

    def _owner(self, runner: Runner, name: str) -> str | None:
        """Some file, anywhere in the project, that defines the name."""
        if runner not in self._owners:
            manifests = [path for file in runner.files for path in self._layout.ending_in(file)]
            self._owners[runner] = {
                each: path
                for path in reversed(manifests[:MOST_MANIFESTS])
                for each in self._catalogue(runner, posixpath.dirname(path)).names
            }
        return self._owners[runner].get(name)

    def _was_removed(self, claim: Mention, name: str, catalogue: Catalogue) -> bool:
        """Whether this very file had it when the words were written."""
        history, file = self._layout.history, catalogue.files[0]
        definition = f'"{name}":' if file.endswith(".json") else f"\n{name}:"
        commits = history.commits_writing(claim.passage.document.path, claim.text)
        return any(definition in f"\n{history.read(commit, file)}" for commit in commits)

    def _why_no_file(self, runner: Runner, folder: str, claim: Mention) -> str | None:
        layout = self._layout
        makers = (joined(above, name) for above in upwards(folder) for name in _MAKEFILE_MAKERS)
        if runner is MAKE and any(map(layout.has, makers)):
            return "a build may write one"
        if any(layout.history.last_seen(joined(folder, name)) for name in runner.files):
            return None
        if runner in (MAKE, PACKAGE) and not is_outside(claim.passage.document.path):
            return layout.unknowable(joined(folder, runner.files[0]))
        return "it may be meant for another project, or be another program"

    def _needs_no_definition(self, call: Call, name: str, folder: str) -> bool:
        if call.runner is MAKE:
            return "." in name  # a file, which a built-in rule may make
        if call.runner is PACKAGE and name == "start":
            return self._layout.has(joined(folder, "server.js"))
        return call.or_program and self._packages.may_install(name)


def _closest(name: str, catalogue: Catalogue) -> str:
    from rapidfuzz import fuzz, process

    best = process.extractOne(name, sorted(catalogue.names), scorer=fuzz.ratio, score_cutoff=70)
    return f"; the closest is {best[0]}" if best else ""
