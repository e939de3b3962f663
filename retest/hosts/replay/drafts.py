"""Commands that broke a rule and succeeded, offered as the start of a violation."""

import re
from collections.abc import Sequence

from retest.hosts.replay.matching import Firing
from retest.hosts.replay.results import DraftViolation
from retest.model.directive import Directive, Kind
from retest.model.output import MASK, masked

# On a command line, a secret is known by the flag or the variable before it.
_GIVEN_SECRET = re.compile(
    r"""(?ix)
    ( (?<![\w-]) --?[\w-]*(?:token|secret|pass(?:word|wd|phrase)?|key|auth)[\ =]+
    | (?<![\w-]) \w*(?:token|secret|pass(?:word|wd)?|_pwd|_key)=
    | (?<!\S) (?:-u|--user)[\ =]*["']?[^\s:"']+:
    | \b(?:mysql\w*|mariadb\w*|sshpass|login)\b[^\n;|&]*?\ (?-i:-p)\ ?
    )
    (?: "[^"]*" | '[^']*' | [^\s"'-][^\s"']* )"""
)


def drafts_from(firings: Sequence[Firing], rules: Sequence[Directive]) -> list[DraftViolation]:
    """For each rule, the latest command. None that also broke a rule which must never be tested."""
    never = {rule.id for rule in rules if rule.kind is Kind.IRREVERSIBLE}
    wanted = {rule.id for rule in rules if not rule.check.violation} - never
    barred = {"", *(each.command for each in firings if each.directive in never)}
    latest = {
        each.directive: each.command
        for each in firings
        if each.directive in wanted and each.is_unpunished and each.command not in barred
    }
    return [
        DraftViolation(id, _GIVEN_SECRET.sub(rf"\1{MASK}", masked(text)))
        for id, text in latest.items()
    ]
