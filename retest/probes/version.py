"""`{ version = "CMD", is = "RANGE" }`: a program prints a version in the range."""

import re

from msgspec import field

from retest.model.directive import Directive
from retest.model.evidence import Outcome
from retest.model.tables import Keys, ensure
from retest.model.versions import in_range, validate_range, version_in
from retest.probes.command import CommandProbe
from retest.sandbox.diagnosis import failure, last_words, quoted
from retest.sandbox.protocol import Ran

_UNLIKE_VERSIONS = ("0.0.1", "3.7.2", "9999.0.0")


class Version(CommandProbe, frozen=True):
    version: str
    range: str = field(name="is")

    @property
    def command(self) -> str:
        return self.version

    def judge(self, ran: Ran) -> tuple[Outcome, str]:
        if ran.exit_code != 0:
            return Outcome.INCONCLUSIVE, failure(ran)
        version = version_in(ran.output)
        if version is None:
            return Outcome.INCONCLUSIVE, f"prints no version{last_words(ran)}"
        if in_range(version, self.range):
            return Outcome.HOLDS, f"prints {version}, which is {self.range}"
        return Outcome.LAPSED, f"prints {version}, which is not {self.range}"

    def validate(self, at: Keys) -> None:
        ensure(validate_range, self.range, (*at, "is"))

    def why_foregone(self, rule: Directive) -> str | None:
        if re.fullmatch(r"\s*(?:echo|printf) [^$`|;&]*", self.command):
            return f"{quoted(self.command)} always prints the same, so it can't fail"
        if all(in_range(each, self.range) for each in _UNLIKE_VERSIONS):
            return f"every version is {self.range}, so it can't fail"
        return None
