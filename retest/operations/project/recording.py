"""Stamping what was seen with its time and place, and storing it."""

from functools import cached_property

from retest.model.directive import Directive
from retest.model.evidence import Evidence, Method, Observation
from retest.operations.project import Project
from retest.operations.project.roll_call import RollCall
from retest.probes import Reach
from retest.system.git import head
from retest.system.stamps import machine_name, new_id, now


class Recorder:
    def __init__(self, project: Project, at_use: bool = False) -> None:
        self._at_use = at_use
        self._project = project
        self._machine = machine_name()
        self._commit = head(project.root)
        project.ledger.open()
        project.ledger.of(project.root).open()  # by which the hook knows that retest is in use
        if not at_use:  # a check that is only being tried out must not be missed later
            RollCall(project).save()

    def record(
        self,
        directive: Directive,
        method: Method,
        seen: Observation,
        *,
        picked: str,
        duration: float = 0,
        watched: str | None = None,
        claim: str | None = None,
        portable: bool | None = None,
        proof: bool = False,
        by_name: bool = False,
    ) -> Evidence:
        if portable is None:
            portable = method is Method.PREDICATE and self._is_same_in_every_clone(directive)
        time = now()
        evidence = Evidence(
            id=new_id(),
            time=time,
            placed=self._project.placed(directive, time),
            directive=directive.id,
            fingerprint=directive.fingerprint,
            method=method,
            outcome=seen.outcome,
            detail=seen.detail,
            machine=self._machine,
            portable=portable,
            claim=claim,
            proof=proof,
            runs=seen.runs,
            duration=round(duration, 4),
            backend=seen.backend,
            unenforced=seen.unenforced,
            commit=self._commit,
            picked=picked,
            watched=watched,
            by_name=by_name,
            at_use=self._at_use,
        )
        # That a check can't be run from here must not outrank what its own project saw.
        if claim or directive.id not in self._project.rulebook.adrift:
            self._project.ledger_for(directive).append(evidence)
        return evidence

    def _is_same_in_every_clone(self, directive: Directive) -> bool:
        return all(
            probe.reach in (Reach.REPOSITORY, Reach.CLOCK, Reach.FORGE)
            and probe.path not in self._local_paths
            for probe in directive.check.leaves
        )

    @cached_property
    def _local_paths(self) -> set[str]:
        probes = (probe for each in self._project.directives for probe in each.check.leaves)
        return self._project.tree.local(probe.path for probe in probes if probe.path)
