"""Breaking a rule on purpose, as a controlled experiment."""

from msgspec import Struct

from retest.checks.attempt import Attempt
from retest.language.exit_status import hiding_filters
from retest.model.check import Violation, slowness
from retest.model.errors import CannotTell
from retest.model.evidence import Observation, Outcome
from retest.model.units import counted, format_duration
from retest.sandbox.diagnosis import failure, mishap, quoted, spoilt, stopped
from retest.sandbox.protocol import Cap, Ran
from retest.system.patterns import is_printed


class _Arm(Struct):
    """One fresh sandbox's worth: the arm's command, then `verify` if that passed."""

    command: Ran
    last: Ran
    culprit: str  # the command that `last` is of
    shows_harm: bool

    @property
    def passed(self) -> bool:
        return self.last.exit_code == 0 and self.last.hit is None


def violate(violation: Violation, attempt: Attempt) -> Observation:
    """Raises CannotTell for each way in which the experiment can be spoilt."""
    with attempt.fetching(violation.fetch):
        limit = _control(violation, attempt)
        _ensure_no_hidden_failure("obey", violation, attempt)
        for _ in range(violation.trials):
            arm = _run_arm("violate", violation, attempt, limit)
            if harm := _harm_done(arm, violation, attempt, limit):
                return Observation(Outcome.HOLDS, f"breaking the rule still does harm: {harm}")
        _ensure_no_hidden_failure("violate", violation, attempt)
    trials = counted(violation.trials, "trial")
    detail = f"breaking the rule did no harm: {_quoted_arm('violate', violation)} passed {trials}"
    return Observation(Outcome.LAPSED, f"{detail}, as did the control")


def _control(violation: Violation, attempt: Attempt) -> float | None:
    """Obey the rule, and return the seconds at which a violation would be too slow."""
    arm = _run_arm("obey", violation, attempt)
    if not arm.passed:
        cause = f"{arm.culprit} {failure(arm.last)}"
        raise CannotTell(f"obeying the rule fails here too: in the control, {cause}")
    if arm.shows_harm:
        raise CannotTell(f"the control itself shows the harm, /{violation.harm}/")
    if violation.slower_than is None:
        return None
    limit = slowness(violation.slower_than, arm.command.seconds)
    if arm.command.seconds >= limit:
        raise CannotTell(f"the control itself is slower than {violation.slower_than}")
    return limit


def _harm_done(
    arm: _Arm, violation: Violation, attempt: Attempt, limit: float | None
) -> str | None:
    """The harm that this trial shows, or None if it passed."""
    if limit is not None and _too_slow(arm.command, limit, attempt.timeout):
        allowed = f"{format_duration(limit)} (slower_than {violation.slower_than})"
        return f"{_quoted_arm('violate', violation)} was still running after {allowed}"
    if arm.passed and arm.shows_harm:
        cause = f"{_quoted_arm('violate', violation)} prints /{violation.harm}/ but passes"
        raise CannotTell(f"{cause}; narrow `harm`, or add a `verify` that fails on it")
    if arm.passed:
        return None
    if arm.shows_harm and not stopped(arm.last):
        return f"{arm.culprit} fails, printing /{violation.harm}/"
    _ensure_own_failure(arm)
    if violation.harm:
        cause = f"{arm.culprit} {failure(arm.last)}"
        raise CannotTell(f"the violation fails, but not with the harm /{violation.harm}/: {cause}")

    # With no harm to recognise, only repetition tells the violation from a flaky world.
    _control(violation, attempt)
    again = _run_arm("violate", violation, attempt, limit)
    if again.passed:
        raise CannotTell(f"{arm.culprit} failed once and then passed, so it may be flaky")
    _ensure_own_failure(again)
    return f"{again.culprit} {failure(again.last)}, twice, with a passing control between"


def _too_slow(ran: Ran, limit: float, timeout: float) -> bool:
    return ran.seconds >= limit or (ran.hit is Cap.TIME and limit <= timeout)


def _ensure_own_failure(arm: _Arm) -> None:
    if cause := stopped(arm.last) or mishap(arm.last):
        raise CannotTell(f"the violation says nothing about the rule: {arm.culprit} {cause}")


def _ensure_no_hidden_failure(name: str, violation: Violation, attempt: Attempt) -> None:
    """A pipeline that ends in a filter passes whatever happens, so try it once without."""
    command = getattr(violation, name)
    filters = None if violation.verify else hiding_filters(command)
    if not filters or filters not in command:
        return
    before, _, after = command.rpartition(filters)
    goes_on_anyway = after.lstrip(" ").startswith((";", "\n"))
    unfiltered = before + "|| exit" * goes_on_anyway + after
    steps = {f"{name}: setup": violation.setup, f"{name}: unfiltered": unfiltered}
    last = attempt.run({label: step for label, step in steps.items() if step})[-1]
    if last.exit_code != 0:
        raise CannotTell(f"{quoted(filters)} hides that `{name}` {failure(last)}; leave it out")


def _quoted_arm(name: str, violation: Violation) -> str:
    other = violation.violate if name == "obey" else violation.obey
    return quoted(getattr(violation, name), beside=other)


def _run_arm(name: str, violation: Violation, attempt: Attempt, limit: float | None = None) -> _Arm:
    setup, verify = f"{name}: setup", f"{name}: verify"
    steps = {setup: violation.setup, name: getattr(violation, name), verify: violation.verify}
    commands = {label: command for label, command in steps.items() if command}
    results = dict(
        zip(commands, attempt.run(commands, {name: limit} if limit else {}), strict=False)
    )
    if name not in results or (setup in results and spoilt(results[setup])):
        raise CannotTell(f"`setup` failed: {quoted(commands[setup])} {failure(results[setup])}")
    culprits = {name: _quoted_arm(name, violation)}
    if verify in results:
        culprits[verify] = f"its `verify`, {quoted(commands[verify])}"
    for label, culprit in culprits.items():
        if cause := spoilt(results[label], violation.harm):
            arm = "control" if name == "obey" else "violation"
            raise CannotTell(f"the {arm} says nothing about the rule: {culprit} {cause}")
    last = verify if verify in results else name
    output = "\n".join(results[label].output for label in culprits)
    return _Arm(
        command=results[name],
        last=results[last],
        culprit=culprits[last],
        shows_harm=bool(violation.harm and is_printed(violation.harm, output)),
    )
