"""A claim is some words, and the probe that holds while they are true."""

from dataclasses import dataclass

from retest.derive.claims.borrowed import NEVER_SO, may_be_borrowed
from retest.language.prose import Mention
from retest.model.evidence import Observation, Outcome
from retest.model.finding import Finding, Result
from retest.probes import Probe, Reach, Shell, observe_all
from retest.probes.base import no_shell
from retest.repo.paths import is_outside
from retest.repo.view import Repo


@dataclass(frozen=True)
class Claim:
    mention: Mention
    kind: str
    probes: tuple[Probe, ...] = ()  # none, if nothing here can speak for it
    account: str | None = None  # of its failing, where more can be said than the probes do
    doubt: str | None = None  # why its failing may be no fault of the text's

    def judged(self, repo: Repo, shell: Shell = no_shell, *, is_local: bool = False) -> Finding:
        unseen = Observation(Outcome.INCONCLUSIVE, self.doubt or "")
        seen = observe_all(self.probes, repo, shell) if self.probes else unseen
        result, detail = self._result(seen, repo)
        path = self.mention.passage.path
        is_local |= is_outside(path) or any(each.reach is Reach.MACHINE for each in self.probes)
        return Finding(
            path=path,
            line=self.mention.line,
            claim=self.mention.text.partition("\n")[0].strip(),
            kind=self.kind,
            result=result,
            detail=detail,
            portable=not is_local,
            unasked=seen.unasked,
        )

    def _result(self, seen: Observation, repo: Repo) -> tuple[Result, str]:
        if seen.outcome is not Outcome.LAPSED:
            return Result.TRUE if seen.outcome is Outcome.HOLDS else Result.UNKNOWN, seen.detail
        account = self.account or seen.detail
        if self.doubt:
            return Result.UNKNOWN, f"{account}, but {self.doubt}"
        if may_be_borrowed(self.mention.passage.path, self.mention.text, self.probes, repo):
            return Result.UNKNOWN, f"{account}, but {NEVER_SO}"
        return Result.EXPIRED if self.probes[0].reach is Reach.CLOCK else Result.FALSE, account
