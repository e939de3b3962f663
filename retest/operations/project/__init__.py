"""A project's rules, and what is stored about them."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Self

from retest.checks.permissions import Permissions
from retest.config.loading import load_config
from retest.derive.kept import KeptReading
from retest.derive.silence import silenced
from retest.instructions.loading import Instructions, read_instructions
from retest.instructions.rulebook import Rulebook
from retest.model.config import Problem
from retest.model.decision import Decision
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Evidence
from retest.model.finding import Finding, claim_key
from retest.model.ordering import placed_after
from retest.model.status import State, assess, assess_past
from retest.operations.project.retired import with_retired
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from retest.store.decisions import Logs
from retest.store.ledger import Ledger
from retest.store.trust import Trust
from retest.system.git import GitError
from retest.system.root import project_root


class Project:
    """The files as they were when first asked for. To see an edit, load it again."""

    def __init__(
        self, root: Path, sources: Sequence[Path] = (), trust: Trust | None = None
    ) -> None:
        self.root = root
        self.tree = WorkTree(root)
        self.repo = Repo(self.tree)
        self.trust = trust or Trust(root)
        self.ledger = Ledger(root)
        self.config = load_config(self.tree, self.trust.allows_file)
        self.permissions = Permissions(self.tree, self.config, self.trust)
        self.runs_commands = True  # to find out whether a claim is true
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
        settings = self.config.settings
        return read_instructions(self.tree, settings, self._sources, self.trust.allows_file)

    @cached_property
    def rulebook(self) -> Rulebook:
        entries, services = self.config.entries, self.config.services
        return Rulebook(self.tree, self.instructions, entries, self.trust.allows_file, services)

    @cached_property
    def directives(self) -> list[Directive]:
        """Every rule and written claim, with the retired ones whose text is in no file any more."""
        return with_retired(self._reading.directives, self.config, self.decisions)

    @cached_property
    def findings(self) -> list[Finding]:
        """Each claim on each line, true and silenced ones included."""
        audit = self.config.audit
        may_resolve = audit.resolve_credential and self.runs_commands
        resolve = self._credential_resolver() if may_resolve else None
        return silenced(self._reading.findings(resolve), audit.silence)

    @cached_property
    def _reading(self) -> KeptReading:
        return KeptReading([*self.rulebook.documents.values()], self.rulebook.directives, self.tree)

    @cached_property
    def logs(self) -> Logs:
        return Logs(self.root)

    @cached_property
    def decisions(self) -> list[Decision]:
        return self.logs.decisions

    @property
    def problems(self) -> list[Problem]:
        """Input that could not be used."""
        readers = (self.config, self.instructions, self.rulebook, self.logs)
        return [problem for reader in readers for problem in reader.problems]

    @property
    def notes(self) -> list[str]:
        """What was left unread, though nothing is wrong."""
        notes = []
        for path in sorted(self.rulebook.untrusted):
            remedy = f"to read it, run `retest trust {shlex.quote(path)}`"
            notes.append(f"{path} {self.tree.why_out_of_reach(path)}; {remedy}.")
        if self.git_failure:
            notes.append(f"Whatever rests on git's history can't be told: {self.git_failure}")
        return [*self.instructions.notes, *notes]

    @property
    def git_failure(self) -> GitError | None:
        """Why some derived checks and claims may be lacking, of those asked for so far."""
        return self.tree.refusal or self._reading.failure

    def find(self, prefix: str) -> Directive:
        """The rule with this id, or the only one whose id starts with it."""
        by_id = {directive.id: directive for directive in self.directives}
        ids = [prefix] if prefix in by_id else [id for id in by_id if id.startswith(prefix)]
        if len(ids) == 1 and prefix:
            return by_id[ids[0]]
        if len(ids) > 1:
            listed = ", ".join(ids[:5]) + (", …" if len(ids) > 5 else "")
            raise RetestError(f'"{prefix}" starts {len(ids)} ids ({listed}); type more of it')
        close = get_close_matches(prefix[:100], by_id, n=1)
        hint = f"did you mean {close[0]}?" if close else "`retest status` lists the ids"
        raise RetestError(f'no rule has the id "{prefix}"; {hint}')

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
            for each in self.directives
        ]

    def states_of(self, directives: Iterable[Directive]) -> list[State]:
        """The states of these rules, in this order and each once."""
        states = {state.directive.id: state for state in self.states()}
        return [states[id] for id in dict.fromkeys(directive.id for directive in directives)]

    def placed(self, directive: Directive, time: datetime) -> datetime | None:
        """Where a new record or decision goes, if this time is not after all that came before."""
        decided = self.logs.last_places.get(directive.id)
        return placed_after([decided, self.ledger.last_place(directive.id)], time)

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
