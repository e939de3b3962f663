"""Ids of credentials, which only the user's own command can look up."""

from collections.abc import Callable, Iterator

from retest.derive.claims.claim import Claim
from retest.derive.claims.path_names import is_file_name
from retest.language.cues import cue
from retest.language.prose import Passage
from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.model.output import masked
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.view import Repo

Resolver = Callable[[str], bool | None]


class _Resolves(Probe, frozen=True):
    reach = Reach.MACHINE

    credential: str
    resolve: Resolver | None

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        found = self.resolve(self.credential) if self.resolve else None
        if found is None:
            raise CannotTell("no trusted resolve_credential command could look it up")
        return observed(
            found, f"the resolve_credential command {'finds' if found else 'does not find'} it"
        )


def credential_claims(passage: Passage, resolve: Resolver | None) -> Iterator[Claim]:
    for found in cue("credentials.named").finditer(passage.text):
        mention = passage.at(*found.span(found.lastindex or 0))
        is_secret = masked(mention.text) != mention.text  # neither shown nor passed on
        if not (is_secret or is_file_name(mention.text)):
            yield Claim(mention, "credential", (_Resolves(mention.text, resolve),))
