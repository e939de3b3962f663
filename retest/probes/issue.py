"""`{ issue = "URL" }`: an issue or a pull request is not yet fixed or merged."""

from retest.model.directive import Directive
from retest.model.errors import CannotTell, NotAsked
from retest.model.evidence import Observation
from retest.model.issue import Address
from retest.model.tables import Invalid, Keys
from retest.probes.base import Probe, Reach, Shell, observed
from retest.repo.view import Repo

_NEXT_STEP = "the fix may not be in the version that you use, so try the workaround's violation"


class Issue(Probe, frozen=True):
    family = "issue"
    reach = Reach.FORGE

    issue: str

    @property
    def address(self) -> Address:
        if address := Address.of(self.issue):
            return address
        raise CannotTell("`issue` is not the address of an issue or a pull request")

    def validate(self, at: Keys) -> None:
        if not Address.of(self.issue):
            cause = "`issue` is not the address of an issue or a pull request on GitHub or GitLab"
            raise Invalid(
                (*at, "issue"), cause, "write it as https://github.com/org/repo/issues/12"
            )

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        address, ask = self.address, repo.surroundings.ask_forge
        if ask is None:
            raise NotAsked(f"{address} is asked about only by `sweep --online` or `run --online`")
        answer = ask(address)
        seen = f"{address} {answer.words}"
        return observed(not answer.is_fixed, f"{seen}; {_NEXT_STEP}" if answer.is_fixed else seen)


def asks_a_forge(directive: Directive) -> bool:
    return any(probe.reach is Reach.FORGE for probe in directive.check.probes)
