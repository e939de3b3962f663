"""What the fleet's page says of all its projects together."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from retest.model.status import Status
from retest.model.units import counted, percent
from retest.operations.census import Census, Row
from retest.operations.fleet.results import FleetResult
from retest.reports.fleet.groups import Occurrence, SameWords, by_urgency, grouped
from retest.reports.fleet.projects import ShownProject, shown
from retest.reports.wording import DISPLAY_ORDER, rules_and_claims


class FleetOverview(Struct, frozen=True, kw_only=True):
    time: datetime
    projects: list[ShownProject]  # in the order in which they want attention
    to_review: list[SameWords]
    false_claims: list[SameWords]
    inconclusive: list[SameWords]
    unchecked: list[SameWords]  # rules that have no check in two projects or more
    census: Census

    def having(self, trait: str) -> list[ShownProject]:
        return [project for project in self.projects if trait in project.traits]

    @property
    def headline(self) -> str:
        if self.to_review:
            verb = "needs" if len(self.to_review) == 1 else "need"
            return f"{_how_many(self.to_review)} {verb} review, in {self._share('needs-review')}"
        if self.false_claims:
            claims = counted(len(self.false_claims), "claim is", "claims are")
            return f"{claims} false, in {self._share('false')}"
        if self.having("not-swept"):
            return f"{self._share('not-swept')} could not be swept"
        if self.inconclusive:
            return f"{_how_many(self.inconclusive)} could not be tested"
        if self.having("bad-input"):
            return f"{self._share('bad-input')} could not be read in full"
        if not any(project.statements for project in self.projects):
            return "No rules to report"
        is_tested = self.census.tested or any(project.tested for project in self.projects)
        return "No rule needs review" if is_tested else "No rule has been tested yet"

    @property
    def statuses(self) -> list[Row]:
        """Every rule is in exactly one of these."""
        counts = sum((project.rules for project in self.projects), Counter[Status]())
        return [
            Row(counts[status], percent(counts[status], counts.total()), status.label)
            for status in DISPLAY_ORDER
            if counts[status]
        ]

    @property
    def uncounted(self) -> list[str]:
        """What the census leaves out."""
        summaries = [project.summary for project in self.projects if project.summary]
        claims = sum(each.is_claim for summary in summaries for each in summary.statements)
        counts = {
            ("repository that was not swept", "repositories that were not swept"): (
                len(self.projects) - len(summaries)
            ),
            ("written claim", "written claims"): claims,
            ("personal rule", "personal rules"): sum(each.personal_rules for each in summaries),
            ("personal false claim", "personal false claims"): (
                sum(each.personal_claims for each in summaries)
            ),
        }
        return [counted(count, *nouns) for nouns, count in counts.items() if count]

    def _share(self, trait: str) -> str:
        total = counted(len(self.projects), "repository", "repositories")
        return f"{len(self.having(trait)):,} of {total}"


def overview(fleet: FleetResult) -> FleetOverview:
    projects = sorted(map(shown, fleet.projects), key=lambda project: project.name)
    groups = grouped(Occurrence(each, said) for each in projects for said in each.statements)
    false = grouped(Occurrence(each, said) for each in projects for said in each.false_claims)
    shared = (group for group in groups if group.spread.get(Status.NO_CHECK, 0) > 1)
    return FleetOverview(
        time=fleet.time,
        projects=sorted(projects, key=_urgency, reverse=True),
        to_review=by_urgency(groups, Status.NEEDS_REVIEW),
        false_claims=by_urgency(false, Status.NEEDS_REVIEW),
        inconclusive=by_urgency(groups, Status.INCONCLUSIVE),
        unchecked=by_urgency(shared, Status.NO_CHECK),
        census=_pooled([each.summary.census for each in projects if each.summary]),
    )


def _urgency(project: ShownProject) -> tuple[int, ...]:
    return (
        project.statuses[Status.NEEDS_REVIEW],
        len(project.false_claims),
        bool(project.errors),
        project.statuses[Status.INCONCLUSIVE],
    )


def _how_many(groups: Sequence[SameWords]) -> str:
    return rules_and_claims("claim" if group.is_claim else "rule" for group in groups)


def _pooled(censuses: Sequence[Census]) -> Census:
    counts = {
        name: sum(getattr(census, name) for census in censuses)
        for name in Census.__struct_fields__
        if name != "lapses"
    }
    lapses = (lapse for census in censuses for lapse in census.lapses)
    return Census(**counts, lapses=tuple(sorted(lapses, key=lambda lapse: lapse.since)))
