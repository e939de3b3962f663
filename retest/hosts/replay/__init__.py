"""Replaying transcripts through the guards, to see whether the hook was there when it mattered."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec.structs import replace

from retest.hosts.guards.live import guarded_rules
from retest.hosts.replay.checkouts import Checkouts
from retest.hosts.replay.costs import Costing
from retest.hosts.replay.dating import guard_dates
from retest.hosts.replay.drafts import drafts_from
from retest.hosts.replay.finding import named_transcripts, recent_transcripts
from retest.hosts.replay.judging import Hindsight, judged
from retest.hosts.replay.matching import Firing, Matching
from retest.hosts.replay.reconciling import Reconciling
from retest.hosts.replay.results import Counts, Excuse, HitOutcome, ReplayedHit, ReplayResult, Tally
from retest.hosts.replay.streaming import Streaming
from retest.model.directive import Directive, Kind, digest
from retest.model.errors import StorageError
from retest.operations.job import NOBODY, Listener, Location, Unread
from retest.operations.project import Project
from retest.store import handover, replays

_BROKEN = "an agent broke it, and the call succeeded"
_LESS_IS_READ = "More of the transcripts could not be read than before. `retest replay` counts it."


def replay(
    location: Location,
    paths: Sequence[Path] = (),
    only_new: bool = False,
    listener: Listener = NOBODY,
) -> ReplayResult:
    """With no `paths`, the project's recent transcripts, judged by what the hook could have known.

    `only_new` sets aside each miss that an earlier such call returned.
    """
    root, counts = location.root, Counts()
    checkouts, stored = Checkouts(root), replays.read(root)
    with location.read(listener) as project:
        costing, unread = Costing(project), Unread.of(project)
        # The hook is given no further sources, so it knows none of their guards.
        with Project(root) if location.sources else nullcontext(project) as known:
            rules, dates = guarded_rules(known), guard_dates(known, stored.since)
    if paths:
        transcripts = named_transcripts(paths, checkouts, counts)
    else:
        transcripts = recent_transcripts(checkouts, counts)

    streaming = Streaming(transcripts, str(root), counts)
    matching = Matching(rules, checkouts, counts)
    for path in transcripts:
        matching.begin(path)
        costing.begin()
        for event in streaming.events(path):
            matching.take(event)
            costing.take(event)
    firings = matching.firings()

    # The logs are read last, since a session may still be going on.
    hindsight = Hindsight(checkouts, dates, streaming.folders)
    counts.unread_log_lines = sum(log.unread for log in hindsight.logs.values())
    rows = [row for log in hindsight.logs.values() for row in log.hits]
    reconciling = Reconciling(rows, matching.turn_ids)
    hits = list(judged(firings, reconciling, None if paths else hindsight))

    left, warnings = replace(stored, since=dates), []
    if only_new:
        told = _set_aside_told(hits, stored.told, keep_all=bool(paths))
        left = replace(left, told=told, unread=counts.unread_lines + counts.unknown_transcripts)
        warnings += [_LESS_IS_READ] if left.unread > stored.unread else []
    tallies = _tallies(rules, hits, matching.quoted)
    for row in reconciling.unclaimed_refusals():
        if row.directive in tallies and (row.session, row.agent) in streaming.agents:
            tallies[row.directive].refused += 1
    try:
        if left != stored:
            replays.write(root, left)
        for id in _move_up(root, firings, rules):
            tallies[id].moved_up = True
    except StorageError as error:
        warnings.append(f"{error}.")

    is_bad_input = unread.problems or (paths and streaming.unreadable)
    return ReplayResult(
        hits=[hit for hit in hits if not hit.set_aside],
        set_aside=[hit for hit in hits if hit.set_aside],
        directives=list(tallies.values()),
        drafts=drafts_from(firings, rules),
        counts=counts,
        unreadable=streaming.unreadable,
        cost=costing.cost(),
        warnings=warnings,
        unread=unread,
        exit_code=1 if any(map(_is_miss, hits)) else 2 if is_bad_input else 0,
    )


def _is_miss(hit: ReplayedHit) -> bool:
    return not (hit.logged or hit.set_aside)


def _set_aside_told(hits: Sequence[ReplayedHit], told: Sequence[str], keep_all: bool) -> list[str]:
    """Returns what will have been told, without the misses whose transcripts are gone."""
    before, now = set(told), set(told if keep_all else ())
    for hit in filter(_is_miss, hits):
        now.add(key := digest([hit.directive, hit.session, hit.agent, hit.call or hit.line]))
        if key in before:
            hit.set_aside = Excuse.TOLD
    return sorted(now)


def _tallies(
    rules: Sequence[Directive], hits: Sequence[ReplayedHit], quoted: Counter[str]
) -> dict[str, Tally]:
    tallies = {rule.id: Tally(rule.id, quoted=quoted[rule.id]) for rule in rules}
    for hit in hits:
        if hit.set_aside is Excuse.ELSEWHERE:
            continue
        tally = tallies[hit.directive]
        tally.refused += hit.outcome is HitOutcome.REFUSED
        tally.broken += hit.outcome is HitOutcome.BROKEN and hit.set_aside is not Excuse.UNSURE
        tally.missed += _is_miss(hit)
    return tallies


def _move_up(root: Path, firings: Sequence[Firing], rules: Sequence[Directive]) -> list[str]:
    """Dated by the call, so that a test since then spends it, however often it is replayed."""
    never = {rule.id for rule in rules if rule.kind is Kind.IRREVERSIBLE}
    broken = (each for each in firings if each.is_unpunished)
    latest = {each.directive: each.where.at for each in broken if each.directive not in never}
    for id, when in latest.items():
        handover.move_up(root, [id], _BROKEN, when)
    return list(latest)
