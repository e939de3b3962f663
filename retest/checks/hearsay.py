"""Checks that rest on what is said of the project: by instructions, by retest.toml, or in comments.

Such text outlives the thing that it speaks of, so a check that sees it can't see the thing go.
"""

import json
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from retest.checks.in_comments import with_hits_blanked
from retest.checks.runner import Runner
from retest.instructions.forms import form_of
from retest.language.shell import commands_in
from retest.model.config import SHARED_FILE
from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.model.evidence import Method, Observation, Outcome
from retest.probes import Names, Probe, observe_all
from retest.probes.base import some_of
from retest.probes.selection import OWN_FILES, GlobProbe
from retest.repo.files import Overlay, Tree, WorkTree
from retest.repo.view import Repo
from retest.sandbox.diagnosis import quoted
from retest.system.patterns import search
from retest.system.text import decode

_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack"}
_RECURSIVE = re.compile(r"-\w*[rR]|--recursive")
_VERBS = {Outcome.HOLDS: "holds", Outcome.LAPSED: "lapses"}
_MARKER = "if the comment is what you mean, put its opening marker in the pattern"


class HearsayDoubt(Struct, frozen=True):
    words: str
    refuses: bool = True


class Hearsay:
    def __init__(
        self,
        tree: WorkTree,
        documents: Iterable[str],
        draft: Directive,
        entry: str,
        edited: Mapping[str, bytes],
    ) -> None:
        """`documents` are the instruction files that were read.

        Neither `entry` nor the `edited` files are saved yet.
        """
        self._tree = tree
        self._edited = edited
        self._edited_tree = Overlay(tree, edited) if edited else tree
        self._documents = set(documents)
        self._draft = draft
        self._source = draft.source.path if draft.source else None
        self._entry = entry
        self._file = draft.declared_in or SHARED_FILE

    def doubts(self, runner: Runner) -> Iterator[HearsayDoubt]:
        for probe in self._draft.check.leaves:
            with suppress(CannotTell):  # what can't be shown is not held against a draft
                if probe.path:
                    yield from self._of_files(probe)
        if any(map(_searches, self._draft.check.leaves)):
            yield from self._of_searches(runner)

    def _of_files(self, probe: Probe) -> Iterator[HearsayDoubt]:
        entries = f"{self._edited_tree.read(self._file) or ''}\n{self._entry}".encode()
        saved = Overlay(self._edited_tree, {self._file: entries})
        selected = probe.paths_in(saved)
        sayers = self._sayers_among(selected, probe.reads_content)
        if probe.pattern:  # so that each file is searched once, and not for every question
            others = sorted(set(selected).difference(sayers))
            saved = Overlay(saved, dict.fromkeys(_lacking(saved, others, probe.pattern)[1:]))
        real = Overlay(saved, dict.fromkeys(sayers))
        if sayers and (cause := self._through_files(probe, saved, real, sayers)):
            mendable = isinstance(probe, GlobProbe) and len(sayers) < len(selected)
            remedy = f"add `except = {_mending(probe, sayers)}`, or aim" if mendable else "aim"
            yield HearsayDoubt(f"{cause}; {remedy} it at the thing itself")
        elif probe.pattern and (bare := with_hits_blanked(real, selected, probe.pattern)):
            seen, where = _seen(probe, real), some_of(list(bare))
            if seen.outcome in _VERBS and seen.outcome != _seen(probe, Overlay(real, bare)).outcome:
                verb = _VERBS[seen.outcome]
                yield HearsayDoubt(
                    f"/{probe.pattern}/ {verb} only through comments, in {where}; {_MARKER}"
                )
            else:
                risk = "which say nothing of what the code does"
                yield HearsayDoubt(
                    f"/{probe.pattern}/ also matches comments in {where}, {risk}", False
                )

    def _through_files(
        self, probe: Probe, saved: Tree, real: Tree, sayers: list[str]
    ) -> str | None:
        def named(swaying: Callable[[Tree], bool]) -> str:
            others = ({each: None for each in sayers if each != path} for path in sayers)
            alone = (swaying(Overlay(saved, removed)) for removed in others)
            paths = [path for path, sways in zip(sayers, alone, strict=True) if sways] or sayers
            return some_of([f"its entry in {p}" if p == self._file else p for p in paths])

        # A saved entry may spoil a probe of retest.toml itself, which then held before.
        outcomes = (_seen(probe, tree).outcome for tree in (saved, self._edited_tree))
        outcome = next((each for each in outcomes if each in _VERBS), None)
        without = _seen(probe, real).outcome
        is_listing = isinstance(probe, Names) and not probe.reads_content and probe.paths_in(real)
        if outcome and outcome is not without and not (is_listing and outcome is Outcome.HOLDS):
            through = named(lambda tree: _seen(probe, tree).outcome is outcome)
            return f"its probe of {probe.path} {_VERBS[outcome]} only through {through}"
        if without is not Outcome.HOLDS:
            return None
        change = probe.undoing(Repo(real))

        def outlasts(tree: Tree) -> bool:
            return _seen(probe, Overlay(tree, change.files)).outcome is Outcome.HOLDS

        if outlasts(saved) and not outlasts(real):
            return f"after {change.words}, it would go on holding through {named(outlasts)}"
        return None

    def _of_searches(self, runner: Runner) -> Iterator[HearsayDoubt]:
        """What a command reads can't be told from its text, so it is run with and without them."""
        check = self._draft.check
        searches = tuple(p for p in check.holds_while if any(map(_searches, p.leaves)))
        command = quoted(next(filter(None, map(_searches, check.leaves))))

        def after(first: str, probes: tuple[Probe, ...] = searches) -> Outcome | None:
            trial = replace(check, holds_while=probes, only_if=(), lapses_after=first)
            seen = runner.prove(replace(self._draft, check=trial), Method.PREDICATE)
            return seen.outcome if seen and seen.outcome in _VERBS else None

        sayers = [p for p in self._tree.files if self._says(p, True) and not self._is_meant(p)]
        saving = self._saving()
        emptying = f'for file in {shlex.join(sorted(sayers))}; do true >"./$file"; done'
        remedy = "search only where the thing itself is, or use a probe of files"
        saved, without = after(saving), after(emptying)
        if saved and without and saved is not without:
            through = f"instruction files or {self._file}"
            yield HearsayDoubt(f"{command} {_VERBS[saved]} only through {through}; {remedy}")
        elif check.lapses_after and not check.violation and saved is Outcome.HOLDS:
            proofs = (f"{saving}\n{check.lapses_after}", check.lapses_after)
            outcomes = (after(first, check.holds_while) for first in proofs)
            if next(outcomes) is Outcome.HOLDS and next(outcomes) is Outcome.LAPSED:
                through = f"its entry in {self._file}"
                yield HearsayDoubt(
                    f"after `lapses_after`, it would go on holding through {through}; {remedy}"
                )

    def _saving(self) -> str:
        """A command that adds what saving would. Whole files could be too long for one."""
        added = {
            path: set(decode(data).splitlines()) - set((self._tree.read(path) or "").splitlines())
            for path, data in self._edited.items()
        }
        texts = {path: "\n".join(sorted(lines)) for path, lines in added.items()}
        return "\n".join(
            f"printf '\\n%s' {shlex.quote(text)} >>{shlex.quote(path)}"
            for path, text in (texts | {self._file: self._entry}).items()
        )

    def _sayers_among(self, paths: list[str], by_content: bool) -> list[str]:
        """A probe of nothing but other instruction files may well be about those very files."""
        sayers = [path for path in paths if self._says(path, by_content)]
        if len(sayers) < len(paths):
            return sayers
        if by_content:
            return [path for path in sayers if not self._is_meant(path)]
        own = [path for path in sayers if path in (self._source, *OWN_FILES)]
        return own if len(own) == len(sayers) else []

    def _says(self, path: str, by_content: bool) -> bool:
        if posixpath.basename(path) in OWN_FILES or form_of(path) or path in self._documents:
            return True
        return by_content and path.endswith(".md") and self._tree.shown(path) in self._documents

    def _is_meant(self, path: str) -> bool:
        """Whether the line itself names this other file, or a folder such as .cursor/rules."""
        folder, name = posixpath.split(path)
        if name in OWN_FILES or self._tree.shown(path) == self._source:
            return False
        words = self._draft.text or self._draft.rule
        return posixpath.splitext(name)[0] in words or (folder.startswith(".") and folder in words)


def _seen(probe: Probe, tree: Tree) -> Observation:
    return observe_all([probe], Repo(tree))


def _lacking(tree: Tree, paths: list[str], pattern: str) -> list[str]:
    lacking = []
    for path in paths:
        with suppress(CannotTell):
            if (text := tree.read(path)) is not None and not search(pattern, text):
                lacking.append(path)
    return lacking


def _searches(probe: Probe) -> str | None:
    """Its command, if that searches files, and not just what some program prints."""
    for command in commands_in(probe.command or ""):
        words = [word.value for word in command.words]
        operands = [word for word in words[1:] if not word.startswith("-")]
        is_filter = command.program.endswith("grep") and len(operands) < 2
        if not _SEARCHERS.isdisjoint(words) and (
            not is_filter or any(map(_RECURSIVE.match, words))
        ):
            return probe.command
    return None


def _mending(probe: Probe, sayers: list[str]) -> str:
    """The value of an `except` that leaves them all out."""
    times = Counter(map(posixpath.basename, sayers))
    names = ((path, posixpath.basename(path)) for path in sayers)
    globs = [f"**/{name}" if times[name] > 1 else path for path, name in names]
    already = probe.exceptions if isinstance(probe, GlobProbe) else ()
    return json.dumps(list(dict.fromkeys([*already, *globs])), ensure_ascii=False)
