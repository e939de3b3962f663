"""Printing results as they arrive."""

from collections import Counter
from collections.abc import Iterable, Sequence

from retest.cli.terminal import coloured, dim, paragraph, progress, say, shortened, width
from retest.model.evidence import Evidence, Method, Outcome
from retest.operations.sweep import NotApplicable, Result

_OUTCOME_WIDTH = len(Outcome.INCONCLUSIVE) + 2


def follow(
    results: Iterable[Result], total: int, as_json: bool, quiet: bool = False
) -> list[Result]:
    """Collect the results, printing each as it comes unless they are wanted another way."""
    collected = []
    with progress("Testing", total, hidden=quiet) as advance:
        for result in results:
            collected.append(result)
            if not (as_json or quiet):
                print_result(result)
            if isinstance(result, NotApplicable) or result.method is not Method.CLAIM:
                advance()
    return collected


def print_result(result: Result) -> None:
    if isinstance(result, NotApplicable):
        say(dim("skipped".ljust(_OUTCOME_WIDTH)), result.directive, dim("  (`only_if` is false)"))
        return
    outcome = coloured(result.outcome, result.outcome.ljust(_OUTCOME_WIDTH))
    how = ", ".join(filter(None, (result.method, result.backend)))
    headline = (outcome, result.directive, dim(f"  ({how})"))
    if result.outcome is Outcome.HOLDS:
        detail = dim(shortened(result.detail, width() - _OUTCOME_WIDTH))
        say(*headline, "\n" + " " * _OUTCOME_WIDTH, detail)
    else:
        say(*headline)
        paragraph(result.detail, indent=_OUTCOME_WIDTH)


def tally_results(results: Sequence[Result]) -> str:
    """Such as `2 holds, 1 lapsed`."""
    counts = Counter(r.outcome if isinstance(r, Evidence) else "not applicable" for r in results)
    return ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
