"""`"CMD"` and `{ fails = "CMD" }`: a command still succeeds, or still fails."""

from retest.language.exit_status import succeeds
from retest.model.directive import Directive
from retest.model.evidence import Observation, Outcome
from retest.model.tables import Keys
from retest.probes.base import Probe, Reach, Shell
from retest.probes.change import Change, NoProof
from retest.probes.command_paths import why_unseen
from retest.probes.patterns import ensure_pattern, why_indiscriminate
from retest.repo.view import Repo
from retest.sandbox.diagnosis import failure, last_words, mishap, quoted, spoilt, stopped
from retest.sandbox.protocol import Ran
from retest.system.patterns import is_printed


class CommandProbe(Probe, frozen=True):
    """Runs one command, and judges how it ended."""

    reach = Reach.COMMAND

    @property
    def command(self) -> str:
        raise NotImplementedError

    @property
    def expected(self) -> str | None:
        """The pattern of the failure that it asks for."""
        return None

    def judge(self, ran: Ran, shell: Shell) -> tuple[Outcome, str]:
        """The outcome of a command that ran to its end, and words to follow the command's."""
        raise NotImplementedError

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        ran = shell(self.command)
        cause = stopped(ran) or spoilt(ran, self.expected)
        outcome, detail = (Outcome.INCONCLUSIVE, cause) if cause else self.judge(ran, shell)
        if not cause and (unseen := why_unseen(ran, repo.tree)):
            outcome, detail = Outcome.INCONCLUSIVE, f"exits {ran.exit_code}, but {unseen}"
        return Observation(outcome, f"{quoted(self.command)} {detail}")

    def undoing(self, repo: Repo) -> Change:
        raise NoProof(f"only `lapses_after` can sway {quoted(self.command)}")


class Succeeds(CommandProbe, frozen=True):
    family = "command"

    succeeds: str

    @property
    def command(self) -> str:
        return self.succeeds

    def judge(self, ran: Ran, shell: Shell) -> tuple[Outcome, str]:
        if ran.exit_code == 0:
            return Outcome.HOLDS, "exits 0"
        if cause := mishap(ran):
            return Outcome.INCONCLUSIVE, cause
        if ran.exit_code == 1:
            return Outcome.LAPSED, failure(ran)
        return Outcome.INCONCLUSIVE, f"{failure(ran)}, and only exit 1 means lapsed"

    def why_foregone(self, rule: Directive) -> str | None:
        return why_it_ends_one_way(self.command)

    def written(self) -> str:
        return self.succeeds


class Fails(CommandProbe, frozen=True):
    family = "fails"

    fails: str
    saying: str | None = None

    @property
    def command(self) -> str:
        return self.fails

    @property
    def expected(self) -> str | None:
        return self.saying

    def judge(self, ran: Ran, shell: Shell) -> tuple[Outcome, str]:
        if ran.exit_code == 0:
            return Outcome.LAPSED, "now succeeds"
        if self.saying and is_printed(self.saying, ran.output):
            return Outcome.HOLDS, f"still fails, saying /{self.saying}/"
        if cause := mishap(ran):
            return Outcome.INCONCLUSIVE, cause
        if self.saying:
            return Outcome.INCONCLUSIVE, f"{failure(ran)} without saying /{self.saying}/"
        return Outcome.HOLDS, f"still fails{last_words(ran)}"

    def validate(self, at: Keys) -> None:
        ensure_pattern(self.saying, (*at, "saying"))

    def why_foregone(self, rule: Directive) -> str | None:
        return why_it_ends_one_way(self.command) or why_indiscriminate(self.saying)


def why_it_ends_one_way(command: str) -> str | None:
    if (ends_well := succeeds(command)) is None:
        return None
    how = "succeeds" if ends_well else "fails"
    return f"{quoted(command)} always {how}, so its result can't change when the world does"
