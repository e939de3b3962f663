"""What a change broke and what was left out, in words and as JSON."""

from retest.model.units import counted
from retest.operations.since import Since
from retest.operations.since.rules import Age
from retest.reports.objects import Json
from retest.reports.wording import how_many


def since_object(since: Since | None) -> Json | None:
    if since is None:
        return None
    rules = [
        {"directive": each.state.directive.id, "age": each.age.value, "details": each.details}
        for each in since.troubles
    ]
    return {
        "ref": since.ref,
        "base": since.base,
        "old_findings": since.old_findings,
        "rules": rules,
    }


def since_in_words(since: Since) -> str:
    new, untold, old = ([each.state for each in since.aged(age)] for age in Age)
    broken = [counted(len(since.findings), "claim") + " became false"] * bool(since.findings)
    broken += [f"{how_many(new)} lapsed or could not be tested"] * bool(new)
    broken += [f"{how_many(untold)} may have lapsed before"] * bool(untold)
    words = f"Since {since.ref} ({since.base[:8]}): {', '.join(broken) or 'nothing became false'}."
    left_out = [counted(since.old_findings, "false claim")] * bool(since.old_findings)
    left_out += [f"{how_many(old)} that had lapsed or could not be tested"] * bool(old)
    if left_out:
        words += f" Left out as older: {', and '.join(left_out)}."
    if ran := sum(each.ran_at_base for each in since.troubles):
        words += (
            f" {counted(ran, 'check')} ran at that commit with today's tools and ignored files, "
            "so a change to those is not seen."
        )
    return words
