"""A project's rules, and what is stored about them."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from retest.checks.permissions import Permissions
from retest.config.loading import load_config
from retest.derive.kept import KeptReading
from retest.derive.silence import silenced
from retest.instructions.forms import TEXT_ENDINGS
from retest.instructions.loading import Instructions, read_instructions
from retest.instructions.personal import is_personal, notes_folder_of
from retest.instructions.rulebook import Rulebook
from retest.model.config import LOCAL_FILE, SHARED_FILE, Problem
from retest.model.decision import Decision
from retest.model.directive import Directive
from retest.model.document import Document
from retest.model.errors import RetestError
from retest.model.evidence import Evidence
from retest.model.finding import Finding, claim_key, in_order
from retest.model.ordering import placed_after
from retest.model.status import State, assess, assess_past
from retest.operations.project.lookup import find_rule
from retest.operations.project.memory import Memory
from retest.operations.project.note_history import NoteHistory
from retest.operations.project.notes import (
    as_it_was,
    as_notes,
    following_renames,
    with_earlier_versions,
)
from retest.operations.project.retired import with_retired
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from retest.store.decisions import Logs
from retest.store.joined import JoinedLedger
from retest.store.ledger import Ledger
from retest.store.trust import Trust
from retest.store.versions import keeps_versions
from retest.system.git import GitError
from retest.system.root import is_kept_for_notes, project_root


class Project:
    """The files as they were when first asked for. To see an edit, load it again."""

    is_notes_only = False  # it was opened from its memory folder

    def __init__(
        self, root: Path, sources: Sequence[Path] = (), trust: Trust | None = None
    ) -> None:
        self.root = root
        self.tree = WorkTree(root)
        self.repo = Repo(self.tree)
        self.trust = trust or Trust(root)
        self.memory = Memory(root, self.trust)
        self.ledger = JoinedLedger(root, notes) if (notes := self.memory.folder) else Ledger(root)
        self.config = load_config(self.tree, self.trust.allows_file, notes)
        self.permissions = Permissions(self.tree, self.config, self.trust)
        self.runs_commands = True  # to find out whether a claim is true
        self.focus: set[str] | None = None  # the only files whose claims and derived checks count
        self._sources = sources

    @classmethod
    def load(cls, folder: Path, sources: Sequence[Path] = ()) -> Self:
        """The project that a folder is in. `sources` are further files, trusted as given."""
        return cls(Path(project_root(str(folder))), sources)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.ledger.close()

    @cached_property
    def instructions(self) -> Instructions:
        settings, trusted = self.config.settings, self.trust.allows_file
        notes = self.note_history.listing.notes if self.note_history else ()
        sources = [
            *self._sources,
            *(self.root / path for path in notes if not path.endswith(TEXT_ENDINGS)),
        ]
        return read_instructions(self.tree, settings, sources, trusted, self.memory.places)

    @cached_property
    def rulebook(self) -> Rulebook:
        entries, services = self.config.entries, self.config.services
        if self.note_history:
            entries = following_renames(entries, self.note_history)
        return Rulebook(self.tree, self.instructions, entries, self.trust.allows_file, services)

    @cached_property
    def directives(self) -> list[Directive]:
        """Every rule and written claim, with the retired ones whose text is in no file any more."""
        if history := self.note_history:
            others = [each for each in self.decisions if each.directive not in history.versions]
            rules = with_retired(self._reading.directives, self.config, others)
            return with_earlier_versions(rules, history)
        return with_retired(self._reading.directives, self.config, self.decisions)

    @cached_property
    def findings(self) -> list[Finding]:
        """Each claim on each line, true and silenced ones included."""
        audit = self.config.audit
        may_resolve = audit.resolve_credential and self.runs_commands
        resolve = self._credential_resolver() if may_resolve else None
        findings = in_order([*self.machine_findings, *self._reading.findings(resolve)])
        return silenced(findings, audit.silence)

    @cached_property
    def machine_findings(self) -> list[Finding]:
        """What personal notes claim of this machine. It is looked at afresh, and never cached."""
        return self.claims_of_machine([*filter(is_personal, self.rulebook.documents.values())])

    def claims_of_machine(self, notes: Sequence[Document]) -> list[Finding]:
        if not notes:
            return []
        from retest.checks.fixed_commands import mirror_shell, not_asked
        from retest.derive.machine import machine_findings  # slow to import

        with mirror_shell(self.root) as shell:
            return machine_findings(notes, self.tree, shell if self.runs_commands else not_asked)

    @cached_property
    def _reading(self) -> KeptReading:
        documents, directives = self.rulebook.documents, self.rulebook.directives
        if self.note_history:
            directives = as_notes(directives, documents, self.note_history)
        return KeptReading([*documents.values()], directives, self.tree, self.focus)

    @cached_property
    def note_history(self) -> NoteHistory | None:
        """Only in the memory tool's folder, and never on the word of a clone alone."""
        is_tools = keeps_versions(self.root) and is_kept_for_notes(str(self.root))
        return NoteHistory(self.root, self.logs.decisions) if is_tools else None

    @cached_property
    def logs(self) -> Logs:
        return Logs(self.root, self.memory.folder)

    @cached_property
    def decisions(self) -> list[Decision]:
        return self.logs.decisions + (self.note_history.noticed if self.note_history else [])

    @property
    def problems(self) -> list[Problem]:
        """Input that could not be used."""
        readers = (self.config, self.instructions, self.rulebook, self.logs)
        return [problem for reader in readers for problem in reader.problems]

    @property
    def notes(self) -> list[str]:
        """What was left unread, though nothing is wrong."""
        notes = []
        for path in self.untrusted:
            remedy = f"to read it, run `retest trust {shlex.quote(path)}`"
            notes.append(f"{path} {self.tree.why_out_of_reach(path)}; {remedy}.")
        for folder in self.memory.set_aside():
            cause = f"the project's memory is now {self.memory.folder}"
            notes.append(f"The checks and decisions in {folder} are not used, since {cause}.")
        if keeps_versions(self.root) and not self.note_history:
            remedy = "if its notes are yours, open it once with `retest.memory.MemoryTool`"
            notes.append(f"This is a clone of the memory tool's folder; {remedy}.")
        if self.git_failure:
            notes.append(f"Whatever rests on git's history can't be told: {self.git_failure}")
        return [*self.instructions.notes, *notes]

    @property
    def untrusted(self) -> list[str]:
        """The real paths that were left unread for want of trust. A folder stands for its notes."""
        folders = {path: notes_folder_of(Path(path)) for path in self.rulebook.untrusted}
        apart = {each for each in folders.values() if each and not self.root.is_relative_to(each)}
        return sorted({str(each) if each in apart else path for path, each in folders.items()})

    @property
    def own_files(self) -> list[str]:
        """Those from which its entries, grants and decisions are read, if they exist."""
        folders = filter(None, (self.root, self.memory.folder))
        entries = (f"{folder}/{name}" for folder in folders for name in (SHARED_FILE, LOCAL_FILE))
        return [*entries, *self.trust.files, *(str(log.path) for log in self.logs.all)]

    @property
    def git_failure(self) -> GitError | None:
        """Why some derived checks and claims may be lacking, of those asked for so far."""
        return self.tree.refusal or self._reading.failure

    def find(self, prefix: str) -> Directive:
        """The rule with this id, the only one whose id starts with it, or the one at FILE:LINE."""
        return find_rule(self.directives, prefix)

    def ensure_config_is_sound(self) -> None:
        if self.config.problems:
            raise RetestError(f"mend this first: {self.config.problems[0]}")

    def states(self, as_of: datetime | None = None) -> list[State]:
        """What is believed of every rule, or was believed of it at some time."""
        decisions = defaultdict(list)
        for decision in self.decisions:
            if as_of is None or decision.time <= as_of:
                decisions[decision.directive].append(decision)
        current = self.ledger.current(as_of)
        judge = assess_past if as_of else assess
        return [
            judge(each, self._unsilenced(each, current.get(each.id, [])), decisions[each.id])
            for each in (
                as_it_was(self.root, self.directives, decisions) if as_of else self.directives
            )
        ]

    def states_of(self, directives: Iterable[Directive]) -> list[State]:
        """The states of these rules, in this order and each once."""
        states = {state.directive.id: state for state in self.states()}
        return [states[id] for id in dict.fromkeys(directive.id for directive in directives)]

    def state_of(self, prefix: str) -> State:
        """That of the rule which `find` gives."""
        return self.states_of([self.find(prefix)])[0]

    def is_of_notes(self, directive: Directive) -> bool:
        """Whether it is the memory folder's, which then keeps all that is known of it."""
        if directive.source:
            return self.memory.holds(directive.source.path)
        return self.memory.holds(directive.declared_in) or directive.id in self._once_in_notes

    def ledger_for(self, directive: Directive) -> Ledger:
        """An agent's own sandbox may let it write in the project, and nowhere else."""
        notes = self.memory.folder
        if notes and self.is_of_notes(directive) and os.access(notes, os.W_OK):
            return self.ledger.of(notes)
        return self.ledger.of(self.root)

    def placed(self, directive: Directive, time: datetime) -> datetime | None:
        """Where a new record or decision goes, if this time is not after all that came before."""
        decided = self.logs.last_places.get(directive.id)
        return placed_after([decided, self.ledger.last_place(directive.id)], time)

    @cached_property
    def _once_in_notes(self) -> set[str]:
        """The ids of the rules whose words were in a note, and may be in none now."""
        holds, logs = self.memory.holds, self.logs
        return {
            *(entry.directive.id for entry in self.config.entries if holds(entry.source)),
            *(each.directive for each in self.decisions if any(holds(c.path) for c in each.cuts)),
            *(each.directive for log in logs.of_notes for each in log.decisions.values()),
        }

    def _credential_resolver(self) -> Callable[[str], bool | None] | None:
        from retest.checks.credentials import resolver

        return resolver(self.root, self.permissions)

    def _unsilenced(self, directive: Directive, records: list[Evidence]) -> Iterable[Evidence]:
        path = directive.source.path if directive.source else None
        silenced = {claim_key(s.claim) for s in self.config.audit.silence if s.path in (None, path)}
        return (
            record
            for record in records
            if not record.claim or claim_key(record.claim) not in silenced
        )
