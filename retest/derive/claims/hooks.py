"""Statements that leave a job to an agent's hook.

A user's own settings or a plugin may supply one. So it is missed only if this project's settings
had it when the words were written.
"""

import posixpath
from collections.abc import Iterator

from retest.derive.claims.claim import Claim
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
from retest.model.evidence import Observation
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.agent_hooks import COPILOT_FOLDER, SETTINGS, Hook, all_hooks, hooks_in
from retest.repo.files import CommitTree
from retest.repo.view import Repo


class _HasHook(Probe, frozen=True):
    reach = Reach.REPOSITORY

    event: str = ""
    script: str = ""

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        hook = self.first_of(all_hooks(repo.paths))
        return observed(bool(hook), f"{hook.file} has one" if hook else self.lack)

    def first_of(self, hooks: list[Hook]) -> Hook | None:
        timely = (hook for hook in hooks if self.event.lower() in ("", hook.event.lower()))
        return next((hook for hook in timely if self.script in hook.entry), None)

    @property
    def lack(self) -> str:
        which = f"that runs {self.script}" if self.script else f"for {self.event or 'an agent'}"
        return f"the project's settings have no hook {which}"


def hook_claims(passage: Passage, repo: Repo) -> Iterator[Claim]:
    if passage.is_code or "hook" not in f"{passage.heading} {passage.text}".lower():
        return
    for mention, probe in _named(passage, repo):
        stance = Stance(mention)
        if stance.is_absent or stance.is_past or stance.is_supposed or stance.is_disowned:
            continue
        if probe.first_of(all_hooks(repo.paths)):
            yield Claim(mention, "hook", (probe,))
        elif witness := _as_it_was(mention, probe, repo):
            doubt = _other_caller(probe.script, repo) if probe.script else None
            yield Claim(mention, "hook", (probe,), f"{probe.lack}; {witness}", doubt)


def _named(passage: Passage, repo: Repo) -> Iterator[tuple[Mention, _HasHook]]:
    for found in cue("agent_setup.hook").finditer(passage.text):
        span = found.span(found.lastgroup or 0)
        yield passage.at(*span), _HasHook(event=found["before"] or found["after"] or "")
    for found in cue("agent_setup.script").finditer(passage.text):
        if repo.paths.named(found[0]):  # one that has gone is a missing path
            yield passage.at(*found.span()), _HasHook(script=found[0])


def _as_it_was(mention: Mention, probe: _HasHook, repo: Repo) -> str | None:
    for commit in repo.history.commits_saying(mention.whole_line):
        then = CommitTree(repo.tree.root, commit, only=(*SETTINGS, COPILOT_FOLDER))
        hook = probe.first_of(hooks_in(then))
        # Settings that were taken out of git live on in each person's clone.
        if hook and (repo.paths.tracks(hook.file) or not repo.paths.is_ignored(hook.file)):
            return f"at commit {commit[:8]}, {hook.file} had one"
    return None


def _other_caller(script: str, repo: Repo) -> str | None:
    """Several hooks are often put behind one, which runs them in turn."""
    entries = " ".join(hook.entry for hook in all_hooks(repo.paths))
    for name in cue("agent_setup.script").findall(entries):
        for path in repo.paths.named(name):
            if posixpath.splitext(script)[0] in (repo.paths.read(path) or ""):
                return f"{path} may run it"
    return None
