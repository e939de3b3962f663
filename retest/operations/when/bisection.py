"""Searching a history for the point at which a condition last turned false.

A commit is named by its age: 0 is the latest, where the condition is known to be false.
"""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from retest.model.evidence import Outcome

MOST_SKIPS = 8  # untestable commits to step round before settling for a range


class Boundary(Struct, frozen=True):
    lapsed: int  # the oldest commit of the present lapse
    held: int | None  # the latest at which the condition held, if any was found


def scan(ages: Iterable[int], outcome_at: Callable[[int], Outcome]) -> Boundary:
    """Try these commits, latest first, up to the first that holds."""
    lapsed = 0
    for age in ages:
        outcome = outcome_at(age)
        if outcome is Outcome.HOLDS:
            return Boundary(lapsed, age)
        if outcome is Outcome.LAPSED:
            lapsed = age
    return Boundary(lapsed, None)


def bisect(count: int, outcome_at: Callable[[int], Outcome], hints: Iterable[int] = ()) -> Boundary:
    """Step back ever further, then halve. A condition can return, so its latest lapse is wanted."""
    boundary = scan(sorted({*_strides(count), *hints}), outcome_at)
    lapsed, held = boundary.lapsed, boundary.held
    untestable: set[int] = set()
    while held is not None and len(untestable) < MOST_SKIPS:
        between = [age for age in range(lapsed + 1, held) if age not in untestable]
        if not between:
            break
        age = between[len(between) // 2]
        match outcome_at(age):
            case Outcome.HOLDS:
                held = age
            case Outcome.LAPSED:
                lapsed = age
            case Outcome.INCONCLUSIVE:
                untestable.add(age)
    return Boundary(lapsed, held)


def _strides(count: int) -> Iterator[int]:
    age = 1
    while age < count:
        yield age
        age += 1 + age // 4
    if count > 1:
        yield count - 1
