"""Checks whose result is plain from their text, whatever the world. It errs towards silence."""

from collections.abc import Iterator

from retest.checks.runner import proof_method
from retest.language.exit_status import hiding_filters, succeeds
from retest.model.check import Violation
from retest.model.directive import Directive
from retest.probes.command import why_it_ends_one_way
from retest.probes.patterns import why_indiscriminate
from retest.sandbox.diagnosis import quoted


def why_foregone(directive: Directive) -> str | None:
    return next(filter(None, _causes(directive)), None)


def _causes(directive: Directive) -> Iterator[str | None]:
    check = directive.check
    yield from (probe.why_foregone(directive) for probe in check.holds_while)
    if check.violation:
        yield from _of_violation(check.violation)
    elif check.lapses_after and proof_method(directive) is None:
        yield "its check reads no file and runs no command, so leave out `lapses_after`"


def _of_violation(violation: Violation) -> Iterator[str | None]:
    if violation.obey.split() == violation.violate.split():
        yield "`obey` and `violate` are the same command, so the rule is never broken"
    for key in ("obey", "violate", "verify"):
        if filters := hiding_filters(getattr(violation, key) or ""):
            yield (
                f"{quoted(filters)} hides the exit status of `{key}`; leave it out, since retest "
                "keeps the end of the output, or use `bash -o pipefail -c '…'`"
            )
    # One that always succeeds can still do harm, for `verify` or the clock to find.
    if not (succeeds(violation.violate) and (violation.verify or violation.slower_than)):
        yield why_it_ends_one_way(violation.violate)
    yield why_indiscriminate(violation.harm)
