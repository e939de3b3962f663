"""The census's figures, as lines of text."""

from collections import Counter
from math import exp
from statistics import median

from benchmarks.census.history import Ending
from benchmarks.census.rates import YEAR, by_family, lapses_in, rate_of
from retest.scheduling.scenario import RATE_SPREAD


def of_counts(counts, labels):
    ruled = [each for each in counts.values() if each.rules]
    rules = sum(each.rules for each in ruled)
    typical = median(each.rules for each in ruled)
    yield f"rules: {rules} in {len(counts)} repositories, {typical:g} in the median one"
    for field in ("with_reason", "checkable", "with_check", "holding"):
        total = sum(getattr(each, field) for each in ruled)
        typical = median(getattr(each, field) / each.rules for each in ruled)
        yield f"{field}: {total}, {total / rules:.1%}; median repository {typical:.1%}"
    loose = [each.false_claims for each in counts.values() if each.false_claims]
    yield f"false claims outside rules: {sum(loose)} in {len(loose)} repositories"

    flags = [
        (labels[name].get(f"{rule.path}:{rule.line}", "unlabelled"), name, rule)
        for name, each in counts.items()
        for rule in each.stale
    ]
    yield f"flagged: {len(flags)} in {len({name for _, name, _ in flags})} repositories"
    for verdict, name, rule in flags:
        age = rule.answer if rule.days is None else f"{rule.days} days"
        yield f"  {verdict}: {name} {rule.path}:{rule.line}, {age}"
    right = [(name, rule) for verdict, name, rule in flags if verdict == "right"]
    yield f"rightly flagged: {len(right)} in {len({name for name, _ in right})} repositories"
    yield f"their days stale: {_spread(rule.days for _, rule in right if rule.days is not None)}"


def of_spells(by_name, labels):
    repositories = [*by_name.values()]
    spells = [spell for each in repositories for spell in each]
    yield _rate("all", rate_of(repositories))
    yield _rate("derived checks", rate_of(repositories, lambda spell: not spell.is_claim))
    yield _rate("claims in rules", rate_of(repositories, lambda spell: spell.is_claim))
    for family, rate in by_family(repositories).items():
        yield _rate(f"family {family}", rate)
    for family in sorted({spell.family for spell in spells}):
        rate = rate_of(repositories, lambda spell, family=family: spell.family == family)
        yield f"  {family}: {rate.lapses} in {rate.years:.1f} years"
    endings = Counter(spell.ending for spell in spells)
    yield "endings: " + ", ".join(f"{endings[each]} {each}" for each in Ending)

    lapses = lapses_in(spells)
    yield f"signalled: {sum(spell.signalled for spell in lapses)} of {len(lapses)}"
    idle, days = sum(spell.idle_changes for spell in spells), sum(spell.days for spell in spells)
    yield f"changes that meant nothing: {idle} in {days} days"
    for mended, label in ((True, "mended after"), (False, "still stale after")):
        yield f"{label}: {_spread(spell.stale_days for spell in lapses if spell.mended is mended)}"
    for name, each in by_name.items():
        for spell in lapses_in(each):
            verdict = labels[name].get(spell.commit[:12], "unlabelled")
            yield f"  {verdict}: {name} {spell.commit[:12]} {spell.family}, {spell.detail}"


def _rate(name, rate):
    line = f"{name}: {rate.conditions} conditions, {rate.lapses} lapses in {rate.years:.1f} years"
    if not rate.lapses:
        return line
    low, high = rate.interval
    # A scenario gives the median rule's lifetime, and its rates are lognormal about that.
    lifetime = YEAR / rate.a_year * exp(RATE_SPREAD**2 / 2)
    return f"{line}; {rate.a_year:.3f} a year ({low:.3f} to {high:.3f}); lifetime {lifetime:.0f}"


def _spread(days):
    days = sorted(days)
    return f"{len(days)}, median {median(days):g} days, {days[0]} to {days[-1]}" if days else "none"
