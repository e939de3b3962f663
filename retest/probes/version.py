"""`{ version = "CMD", is = "RANGE" }`: a program prints a version in the range."""

import re

from msgspec import field

from retest.language.banners import numbers_by_line, versions_printed
from retest.model.directive import Directive
from retest.model.evidence import Outcome
from retest.model.tables import Keys, ensure
from retest.model.versions import in_range, validate_range
from retest.probes.base import Shell, some_of
from retest.probes.command import CommandProbe
from retest.sandbox.diagnosis import failure, last_words, quoted
from retest.sandbox.protocol import Ran

_UNLIKE_VERSIONS = ("0.0.1", "3.7.2", "9999.0.0")


class Version(CommandProbe, frozen=True):
    family = "version"

    version: str
    range: str = field(name="is")

    @property
    def command(self) -> str:
        return self.version

    def judge(self, ran: Ran, shell: Shell) -> tuple[Outcome, str]:
        if ran.exit_code != 0:
            return Outcome.INCONCLUSIVE, failure(ran)
        versions = versions_printed(ran.output, self.command)
        if len(numbers_by_line(ran.output)) > 1:  # which of them were on stderr may now matter
            stdout = shell(f"exec 2>/dev/null; {self.command}")
            if stdout.exit_code != 0 or stdout.hit:
                return Outcome.INCONCLUSIVE, failure(stdout)
            versions = versions_printed(stdout.output, self.command) or versions
        if not versions:
            return Outcome.INCONCLUSIVE, f"prints no version{last_words(ran)}"
        if len({in_range(version, self.range) for version in versions}) > 1:
            remedy = "make it print only the one that is meant"
            return Outcome.INCONCLUSIVE, f"prints several versions ({some_of(versions)}); {remedy}"
        if in_range(versions[0], self.range):
            return Outcome.HOLDS, f"prints {versions[0]}, which is {self.range}"
        return Outcome.LAPSED, f"prints {versions[0]}, which is not {self.range}"

    def validate(self, at: Keys) -> None:
        ensure(validate_range, self.range, (*at, "is"))

    def why_foregone(self, rule: Directive) -> str | None:
        if re.fullmatch(r"\s*(?:echo|printf) [^$`|;&]*", self.command):
            return f"{quoted(self.command)} always prints the same, so it can't fail"
        if all(in_range(each, self.range) for each in _UNLIKE_VERSIONS):
            return f"every version is {self.range}, so it can't fail"
        return None
