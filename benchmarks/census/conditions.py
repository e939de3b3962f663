"""What the rules of a checkout rest on: their derived checks, and the claims in their words."""

from typing import NamedTuple

from retest.derive.reading import Reading
from retest.model.directive import plain
from retest.model.evidence import Outcome
from retest.model.finding import Result
from retest.operations.project import Project
from retest.operations.sweep.track_record import family_of
from retest.probes import Reach, observe_all
from retest.repo.view import Repo

_OUTCOMES = {Result.TRUE: Outcome.HOLDS, Result.FALSE: Outcome.LAPSED}


class Wording(NamedTuple):
    path: str
    rule: str  # its lines, as `plain` gives them
    claim: str  # empty for the rule's own check


class Condition(NamedTuple):
    family: str
    probes: tuple
    wording: Wording
    outcome: Outcome

    @property
    def key(self):
        """The same for all the rules that rest on one thing, which would lapse as one."""
        return bool(self.wording.claim), repr(self.probes)


def conditions_in(root, focus=None):
    """Those that only a commit can sway. With a `focus`, only those of these files."""
    with Project(root) as project:
        documents, rules = project.rulebook.documents, project.rulebook.directives
        repo = Repo(project.tree, documents)
        reading = Reading([*documents.values()], rules, repo, focus)
        found = [*_checks(reading, rules, repo), *_claims(reading, rules, repo)]
    return [each for each in found if _reads_only_files(each.probes)]


def _checks(reading, rules, repo):
    for rule in rules:
        if (derived := reading.derivations.get(rule.id)) and derived.check and rule.source:
            rule = derived.given_to(rule)
            probes = rule.check.holds_while
            outcome = observe_all(probes, repo).outcome
            yield Condition(family_of(rule), probes, _wording(rule, ""), outcome)


def _claims(reading, rules, repo):
    on_line = {
        (span.path, line): rule
        for rule in rules
        if (span := rule.source)
        for line in range(span.line, span.end_line + 1)
    }
    for claim in reading.claims():
        rule = on_line.get((claim.mention.passage.path, claim.mention.line))
        if rule and claim.probes:
            finding = claim.judged(repo)
            outcome = _OUTCOMES.get(finding.result, Outcome.INCONCLUSIVE)
            # As a written check it would be of its probe's family. Some are only the audit's.
            family = getattr(claim.probes[0], "family", claim.kind)
            yield Condition(family, claim.probes, _wording(rule, finding.claim), outcome)


def _wording(rule, claim):
    return Wording(rule.source.path, plain(rule.text), claim)


def _reads_only_files(probes):
    return all(leaf.reach is Reach.REPOSITORY for probe in probes for leaf in probe.leaves)
