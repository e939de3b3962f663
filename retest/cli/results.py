"""Printing what a job has to tell, as it arrives."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from retest.cli.terminal import (
    coloured,
    dim,
    in_one_write,
    paragraph,
    progress,
    say,
    shortened,
    width,
)
from retest.model.config import Problem
from retest.model.evidence import Evidence, Method, NotApplicable, Outcome, Tested, Unasked
from retest.model.units import counted
from retest.operations.job import Listener, Unread
from retest.operations.losses import Losses
from retest.reports.losses import losses_in_words

_OUTCOME_WIDTH = len(Outcome.INCONCLUSIVE) + 2
_UNTESTED = {NotApplicable: "not applicable", Unasked: "not asked"}


class Printer(Listener, ExitStack):
    """Prints problems on stderr. One with an `activity` shows a bar until its `with` block ends."""

    def __init__(
        self, activity: str | None = None, show: Callable[[Tested], None] | None = None
    ) -> None:
        super().__init__()
        self._activity = activity
        self._show = show
        self._said: set[object] = set()
        self._advance: Callable[[], None] = lambda: None

    def problem(self, problem: Problem) -> None:
        print_problem(problem)

    def starting(self, steps: int | None) -> None:
        if self._activity:
            self._advance = self.enter_context(progress(self._activity, steps))

    def step(self) -> None:
        self._advance()

    def result(self, result: Tested) -> None:
        if self._show and _gist(result) not in self._said:
            self._said.add(_gist(result))
            self._show(result)

    def results(self, results: Sequence[Tested]) -> None:
        with in_one_write():
            super().results(results)


def _gist(result: Tested) -> object:
    """A rule's check and a claim in it may find the very same thing, which is told once."""
    if not isinstance(result, Evidence):
        return result
    is_a_look = result.method in (Method.CLAIM, Method.PREDICATE)
    return (result.directive, result.outcome, result.detail) if is_a_look else result.id


def print_problem(problem: Problem) -> None:
    say(coloured("false", "error: "), str(problem), err=True)


def print_notes(unread: Unread, indent: int = 0) -> None:
    """Say what was left unread, since nothing is skipped without being counted."""
    if unread.skipped:
        why = ", ".join(sorted({copy.why for copy in unread.skipped}))
        files = counted(len(unread.skipped), "instruction file")
        paragraph(dim(f"Skipped {files} ({why})."), indent)
    for note in unread.notes:
        paragraph(note, indent)


def print_losses(losses: Losses, indent: int = 0) -> None:
    for words in losses_in_words(losses):
        paragraph(coloured(Outcome.INCONCLUSIVE, words), indent)


def print_result(result: Tested) -> None:
    if isinstance(result, NotApplicable):
        say(dim("skipped".ljust(_OUTCOME_WIDTH)), result.directive, dim("  (`only_if` is false)"))
        return
    if isinstance(result, Unasked):
        why = dim("  (its issue needs --online)")
        say(dim("not asked".ljust(_OUTCOME_WIDTH)), result.directive, why)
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


def tally_results(results: Sequence[Tested]) -> str:
    """Such as `2 holds, 1 lapsed`."""
    distinct = {_gist(result): result for result in results}.values()
    counts = Counter(r.outcome if isinstance(r, Evidence) else _UNTESTED[type(r)] for r in distinct)
    return ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
