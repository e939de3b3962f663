"""The claim that the build has the package, feature, extra or task that a command picks."""

import re

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import doubt_of_command
from retest.derive.claims.tasks import closest, why_it_may_be_elsewhere
from retest.language.cues import cue
from retest.language.prose import Mention
from retest.language.stance import Stance
from retest.model.evidence import Outcome
from retest.probes import observe_all
from retest.probes.declares import Declares
from retest.repo.parts.kinds import PART_KINDS
from retest.repo.tools import KNOWN
from retest.repo.view import Repo


def is_a_name(kind: str, name: str) -> bool:
    """Not a placeholder, a pattern or a path, nor a thing that the tool itself provides."""
    stands_in = cue("command_words.stand_in_for_part").fullmatch
    return bool(
        cue("command_words.part_name").fullmatch(name)
        and not any(map(stands_in, re.split("[:/]", name.lstrip("@"))))
        and not any(re.fullmatch(each, name) for each in KNOWN.parts.provided.get(kind, ()))
    )


def part_claim(words: Mention, probe: Declares, repo: Repo, doubt: str | None) -> Claim | None:
    kind = PART_KINDS[probe.kind]
    seen = observe_all([probe], repo)
    if seen.outcome is not Outcome.HOLDS and Stance(words).is_absent:
        return None
    if seen.outcome is not Outcome.LAPSED:
        return Claim(words, kind.kind, (probe,))
    doubt = doubt or doubt_of_command(words) or _why_unsure(words, probe, repo)
    names = {name for found in repo.parts.in_reach(kind, probe.folders) for name in found.names}
    account = seen.detail + ("" if doubt else closest(probe.name, names))
    return Claim(words, kind.kind, (probe,), account, doubt)


def _why_unsure(words: Mention, probe: Declares, repo: Repo) -> str | None:
    kind, name = PART_KINDS[probe.kind], probe.name
    if kind.is_task and repo.parts.mention(kind, name):
        return "the build has that word, and may define it in some other way"
    doubt = why_it_may_be_elsewhere(words, repo)
    if any(found.plugins for found in repo.parts.in_reach(kind, probe.folders)):
        doubt = "a plugin or a library may define it"
    if doubt is None:
        return None
    then = repo.earlier(words.text, lambda t: t if t.parts.declaring(kind, name) else None)
    return _why_it_may_have_moved(probe, then, repo) if then else doubt


def _why_it_may_have_moved(probe: Declares, then: Repo, repo: Repo) -> str | None:
    kind, name = PART_KINDS[probe.kind], probe.name
    if gained := repo.parts.plugins(kind) - then.parts.plugins(kind):
        return f"it may have moved into the plugin {min(gained).strip()}"
    if kind.is_task and not repo.symbols.is_absent(re.findall(r"\w+", name)[-1]):
        return "it may have moved into the project's code"
    return None
