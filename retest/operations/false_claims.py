"""Every claim that is false or expired, whether or not it stands inside a rule."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from retest.instructions.personal import is_personal
from retest.model.directive import digest
from retest.model.finding import Finding, Result, claim_key
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.project.claims import claims_by_rule


class FalseClaims(Struct, frozen=True):
    all: list[Finding]
    loose: list[Finding]  # those that no rule shows as a lapse of its own
    unanswered: list[Finding]  # those that nobody confirmed along with their rule
    true: int = 0  # how many others were found true


def false_claims(
    project: Project, states: Sequence[State], among: Sequence[Finding] | None = None
) -> FalseClaims:
    findings = project.findings if among is None else among
    false = _sorted_out(project, states, [each for each in findings if each.fails])
    return replace(false, true=sum(each.result is Result.TRUE for each in findings))


def _sorted_out(project: Project, states: Sequence[State], failing: list[Finding]) -> FalseClaims:
    shown, kept = set(), set()
    owned = claims_by_rule(project, [state.directive for state in states]) if failing else {}
    for state in (state for state in states if not state.retired):
        lapsed = {lapse.evidence.claim for lapse in state.lapses}
        answered = (lapse.evidence.claim for lapse in state.lapses if lapse.answered)
        excused = set(map(claim_key, (*state.excused, *filter(None, answered))))
        own = owned.get(state.directive.id, ())
        shown |= {finding for finding in own if finding.claim in lapsed}
        kept |= {finding for finding in own if claim_key(finding.claim) in excused}
    return FalseClaims(
        all=failing,
        loose=[each for each in failing if each not in shown and each not in kept],
        unanswered=[each for each in failing if each not in kept],
    )


def false_in_notes(project: Project, states: Sequence[State]) -> list[Finding]:
    """The false claims of personal notes that no rule shows as a lapse. No command is run.

    Most notes only describe, and so have no status that could show it.
    """
    notes = {path for path, each in project.rulebook.documents.items() if is_personal(each)}
    if not notes:
        return []
    project.runs_commands = False
    found = [each for each in project.findings if each.path in notes]
    unasked = _keys(each for each in found if each.unasked and not each.silenced)
    told = project.ledger.told_claims() if unasked else set()
    remembered = {
        each: replace(each, result=Result.FALSE, detail="the last sweep found it false")
        for each, key in unasked.items()
        if key in told
    }
    false = [each for each in found if each.fails or each in remembered]
    return [remembered.get(each, each) for each in _sorted_out(project, states, false).loose]


def tell_false_claims(project: Project, claims: FalseClaims) -> list[Finding]:
    """The loose ones that no earlier sweep has told of, after which they are no news.

    One is forgotten once it is mended, and not while it is only out of sight.
    """
    told = project.ledger.told_claims()
    read = set(map(digest, project.rulebook.documents))
    in_doubt = _keys(each for each in project.findings if each.result is Result.UNKNOWN).values()
    unseen = {key for key in told if key[0] not in read} | told.intersection(in_doubt)
    keys = _keys(claims.all)
    if (known := unseen.union(keys.values())) != told:
        project.ledger.tell_claims(known)
    return [finding for finding in claims.loose if keys[finding] not in told]


def _keys(findings: Iterable[Finding]) -> dict[Finding, tuple[str, str]]:
    """With no line, since lines move. The same words may make two claims, as "4 files" does."""
    earlier: Counter[tuple[str, str]] = Counter()
    keys = {}
    for finding in findings:
        words = finding.path, claim_key(finding.claim)
        keys[finding] = digest(finding.path), digest([words[1], earlier[words]])
        earlier[words] += 1
    return keys
