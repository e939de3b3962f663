"""What asks for a person's attention, where it stands, and the commands that answer it."""

import shlex
from enum import StrEnum

from msgspec import Struct

from retest.config.toml_file import TomlFile
from retest.model.directive import Directive, Span
from retest.model.finding import Finding
from retest.model.status import State, Status
from retest.model.tables import Invalid
from retest.operations.project import Project
from retest.probes.issue import asks_a_forge
from retest.reports.contents import Report
from retest.reports.wording import authorship
from retest.system.text import decode


class Cause(StrEnum):
    """Why a rule or a line is flagged. These are SARIF's rule ids, so they never change."""

    LAPSED = "lapsed"
    FALSE_CLAIM = "false-claim"
    STILL_PRESENT = "withdrawn-but-present"
    INCONCLUSIVE = "inconclusive"


MEND_OR_SILENCE = (
    "Correct the line. If the finding is wrong, add to retest.toml an `[[audit.silence]]` table "
    "with its `claim` and a `reason`."
)


class Remedy(Struct, frozen=True):
    purpose: str
    command: str


class Flag(Struct, frozen=True):
    cause: Cause
    place: Span | None
    title: str
    message: str
    directive: str | None = None  # None for a false claim outside any rule


def flags(report: Report) -> list[Flag]:
    locate = _Locator(report.project)
    of_rules = [
        _of_rule(state, cause, locate(state.directive))
        for state in report.states
        if (cause := cause_of(state))
    ]
    return [*of_rules, *map(_of_claim, report.false_claims)]


def _of_rule(state: State, cause: Cause, place: Span | None) -> Flag:
    directive = state.directive
    seen = (state.detail, *(lapse.evidence.detail for lapse in state.lapses if not lapse.answered))
    lines = [f"{directive.noun.capitalize()}: {' '.join(directive.wording.split())}"]
    lines += (f"Seen: {detail}" for detail in dict.fromkeys(seen))
    if supplied := authorship(state):
        lines.append(f"Note: {supplied}")
    lines += (f"{each.purpose}: {each.command}" for each in remedies(state))
    title = f"{directive.id}: {state.status.label}"
    return Flag(cause, place, title, "\n".join(lines), directive.id)


def _of_claim(finding: Finding) -> Flag:
    place = Span(finding.path, finding.line, finding.line)
    message = f"Claim: {finding.claim}\nSeen: {finding.detail}\n{MEND_OR_SILENCE}"
    return Flag(Cause.FALSE_CLAIM, place, f"{finding.result} claim", message)


def cause_of(state: State) -> Cause | None:
    if state.status is Status.INCONCLUSIVE:
        return Cause.INCONCLUSIVE
    if state.status is not Status.NEEDS_REVIEW:
        return None
    if state.retired:
        return Cause.STILL_PRESENT
    only_claims = all(lapse.evidence.claim for lapse in state.lapses if not lapse.answered)
    return Cause.FALSE_CLAIM if only_claims else Cause.LAPSED


def remedies(state: State) -> list[Remedy]:
    """The ways to answer a flag; none if the rule has no flag."""
    id = shlex.quote(state.directive.id)
    keep = Remedy("Keep it", f'retest confirm {id} --note "why"')
    mend = f'retest amend {id} --text "new words" --note "why"'
    withdraw = Remedy("Withdraw it", f'retest withdraw {id} --note "why"')
    match cause_of(state):
        case Cause.LAPSED:
            amend = Remedy("Correct it and its check", f'{mend} --holds-while "new check"')
            if state.directive.is_claim:
                return [amend, keep, withdraw]
            if state.directive.check.violation and asks_a_forge(state.directive):
                return [
                    Remedy("Try breaking it", f"retest run {id} --violate"),
                    keep,
                    amend,
                    withdraw,
                ]
            return [keep, amend, withdraw]
        case Cause.FALSE_CLAIM:
            return [Remedy("Correct it", mend), keep, withdraw]
        case Cause.STILL_PRESENT:
            return [withdraw, Remedy("Restore it", f'retest reinstate {id} --note "why"')]
        case Cause.INCONCLUSIVE:
            return [Remedy("Mend the cause, then", f"retest run {id}")]
        case None:
            return []


class _Locator:
    """Finds a rule's own lines or, if it is in no instruction file, its entry."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._files: dict[str, TomlFile] = {}

    def __call__(self, directive: Directive) -> Span | None:
        path = directive.declared_in
        if directive.source or not path:
            return directive.source
        if path not in self._files:
            self._files[path] = TomlFile(path, decode((self._root / path).read_bytes()))
        line = self._files[path].problem(Invalid((directive.section, directive.id), "")).line or 1
        return Span(path, line, line)
