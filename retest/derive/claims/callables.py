"""Skills, subagents and slash commands that the text calls by name.

A user's home, a plugin or the host may supply any name. So one is missed only if this project had
it while the text named it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from retest.derive.claims.claim import Claim
from retest.instructions.forms import ON_DEMAND, Form, form_of, is_on_demand
from retest.instructions.installed import locked_skills
from retest.language.cues import cue
from retest.language.inline import folded
from retest.language.prose import Mention, Passage
from retest.language.stance import Stance
from retest.model.document import Document
from retest.model.errors import CannotTell
from retest.probes import InProject
from retest.repo.copies import is_ours
from retest.repo.files import CommitTree, Tree
from retest.repo.paths import is_outside
from retest.repo.settings_files import read_settings, table_at
from retest.repo.view import Repo

_CLAUDE_SETTINGS = ".claude/settings.json"
_NEAR = 40  # characters
# `/git:ship` is commands/git/ship.md, `$ship` calls a skill in Codex, and `@agent-x` a subagent.
_NAME = re.compile(
    r"(?<![^\s`*\"'(|\[])(?P<call>/(?:[\w-]++:)*+|\$|@(?:agent-)?)?+"
    r"(?P<name>[a-zA-Z][\w-]{1,63}+)(?![/:.]\w|/)"
)
# Wider than where hosts look, since one that has moved into a plugin's folder is still here.
_DEFINITION = re.compile(
    r"(?:^|/)(?:([^/]+)/SKILL\.md|(?:commands?|prompts|workflows|agents?|droids|chatmodes)/"
    r"(?:[^/]+/)*([^/.]+)(?:\.\w+)?\.(?:md|toml)|skills?/([^/.]+)(?:\.md)?)$"
)


class Callables:
    def __init__(self, documents: Sequence[Document], repo: Repo) -> None:
        self._documents = [each for each in documents if is_on_demand(each.path)]
        self._repo = repo

    def claims_in(self, passage: Passage) -> Iterator[Claim]:
        for found in _NAME.finditer(passage.text):
            name, mention = found["name"], passage.at(*found.span())
            if not _is_called(mention, found["call"]):
                continue
            if path := self._present.get(name):
                if is_on_demand(path) and not is_outside(path):
                    yield Claim(mention, str(form_of(path) or Form.SKILL), (InProject(path),))
            elif claim := self._lost(name, mention):
                yield claim

    def _lost(self, name: str, mention: Mention) -> Claim | None:
        history = self._repo.history
        endings = (f"{name}/SKILL.md", f"{name}.md", f"{name}.prompt.md", f"{name}.agent.md")
        for path in (path for ending in endings for path in history.ending_in(ending)):
            form, commit = form_of(path), history.last_seen(path)
            if not (form in ON_DEMAND and commit and is_ours(path)):
                continue
            stance = Stance(mention)
            if stance.is_absent or stance.is_past or stance.is_avoided or stance.is_disowned:
                return None
            if history.said_at(commit, mention.passage.path, mention.text):
                account = f"no {form} is named {name}; commit {commit[:8]} still had {path}"
                doubt = self._doubt(name, commit)
                return Claim(mention, str(form), (InProject(path),), account, doubt)
        return None

    def _doubt(self, name: str, commit: str) -> str | None:
        tree = self._repo.tree
        if cue("agent_setup.built_in").fullmatch(name):
            return "a host has one of its own by that name"
        if name in locked_skills("", tree):
            return "skills-lock.json lists it, so it may be yet to be installed"
        if _plugins(tree) - _plugins(CommitTree(tree.root, commit, only=[_CLAUDE_SETTINGS])):
            return "a plugin that was enabled since may have it"
        return None

    @cached_property
    def _present(self) -> dict[str, str]:
        """The path of each by its names, which a header may add to."""
        ours = (path for path in sorted(self._repo.tree.files) if is_ours(path))
        paths = (*ours, *(document.path for document in self._documents))
        by_file = {
            found[found.lastindex or 0]: path
            for path in paths
            if (found := _DEFINITION.search(path))
        }
        headers = ((each.front_matter.get("name"), each.path) for each in self._documents)
        return by_file | {name: path for name, path in headers if isinstance(name, str)}


def _is_called(mention: Mention, call: str | None) -> bool:
    """Whether the words make it the name of one."""
    passage, text = mention.passage, mention.passage.text
    if call and call.startswith("/"):
        opens_line = mention.whole_line.lstrip("> ").startswith(mention.text)
        around = " ".join((passage.heading, mention.whole_line))
        is_address = cue("agent_setup.address").search(around)
        return (opens_line or not passage.is_code) and not is_address
    if passage.is_code:
        return False
    is_compound = "-" in mention.text
    is_marked = text.endswith(("`", "*", '"', "'"), 0, mention.start)
    if not (is_marked or is_compound):
        return False
    before = folded(text[max(mention.start - _NEAR, 0) : mention.start])
    after = folded(text[mention.end : mention.end + _NEAR])
    if cue("agent_setup.noun_before").search(before) or cue("agent_setup.noun_after").match(after):
        return True
    opens_item = not before.strip("|*`[ ")
    about = f"{passage.heading} {passage.introduction}" if opens_item else mention.whole_line
    return is_compound and bool(call or (is_marked and cue("agent_setup.noun").search(about)))


def _plugins(tree: Tree) -> set[str]:
    with suppress(CannotTell):
        enabled = table_at(read_settings(tree, _CLAUDE_SETTINGS), "enabledPlugins")
        return {name for name, is_on in enabled.items() if is_on}
    return set()
