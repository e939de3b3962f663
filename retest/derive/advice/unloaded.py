"""Rules that are written down, but that a host never puts before its agent."""

import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate

from retest.derive.advice.host_files import HostFile, HostFiles, folders_above
from retest.derive.advice.limits import (
    CLAUDE_HOPS,
    INDEX_LINES,
    WINDSURF_CHARACTERS,
    codex_budget,
    loaded_by_codex,
    loaded_index,
)
from retest.instructions.forms import Form
from retest.language.inline import readable
from retest.language.orders import Force, force_of
from retest.model.errors import CannotTell
from retest.model.finding import Finding
from retest.model.units import counted, format_size
from retest.repo.files import WorkTree
from retest.repo.files.globs import alternatives

_ENDINGS = {
    Form.CURSOR_RULE: ("Cursor", ".mdc"),
    Form.COPILOT_RULE: ("Copilot", ".instructions.md"),
}
_NAMES = {
    Form.CLAUDE: ("CLAUDE.md", "CLAUDE.local.md"),
    Form.AGENTS: ("AGENTS.md", "AGENTS.override.md"),
}

# A file, the line from which it is lost (None for all of it), and why.
Loss = tuple[str, int | None, str]


def unloaded(hosts: HostFiles) -> Iterator[Finding]:
    for find in (_misnamed, _never_triggered, _lost_by_codex, _cut_short, _lost_by_claude):
        for path, line, why in find(hosts):
            spans = (rule.source for rule in hosts.rules[path] if rule.source)
            lost = sum(span.end_line >= (line or 1) for span in spans)
            tally = f" ({counted(lost, 'rule')})" if lost else ""
            yield hosts.advice("unloaded", path, line, why + tally)
    yield from _commented_out(hosts)


def _misnamed(hosts: HostFiles) -> Iterator[Loss]:
    reached = hosts.hops_from(file for file in hosts.files if not _fault_in_name(file))
    for file in hosts.files:
        if (fault := _fault_in_name(file)) and file.document.path not in reached:
            yield file.document.path, None, fault


def _fault_in_name(file: HostFile) -> str | None:
    name = posixpath.basename(file.name)
    if file.form in _ENDINGS and not name.endswith(_ENDINGS[file.form][1]):
        host, ending = _ENDINGS[file.form]
        return f"{host} never loads this: in this folder it reads only *{ending} files"
    if file.form in _NAMES and name not in _NAMES[file.form]:
        return f"hosts look for {_NAMES[file.form][0]}, so this never loads where case matters"
    return None


def _never_triggered(hosts: HostFiles) -> Iterator[Loss]:
    for file in hosts.files:
        header, path = file.document.front_matter, file.document.path
        on_request = file.form is Form.CURSOR_RULE and header.get("description")
        if file.always_on or on_request or posixpath.isabs(file.name):
            continue
        if file.globs and not any(_may_match(glob, hosts.tree) for glob in file.globs):
            globs = ", ".join(file.globs)
            yield path, None, f"it loads only for files that match {globs}, and there are none"
        elif not file.globs and file.name.endswith(".mdc"):
            why = "it has no alwaysApply, globs or description"
            yield path, None, f"Cursor loads this only when it is @-mentioned: {why}"


def _may_match(glob: str, tree: WorkTree) -> bool:
    """Lenient, since hosts differ on where a glob is anchored and can open ignored files."""
    from pathspec import GitIgnoreSpec

    try:
        patterns = alternatives(glob.removeprefix("./"))
        spec = GitIgnoreSpec.from_lines(f"**/{each.lstrip('/')}" for each in patterns)
    except (ValueError, CannotTell):
        return True
    literal = max(re.split(r"\{.*\}|\[.*\]|[*?/\\]", glob), key=len)
    candidates = (path for path in tree.files if literal in path)
    return any(map(spec.match_file, candidates)) or bool(tree.ignored([glob]))


def _lost_by_codex(hosts: HostFiles) -> Iterator[Loss]:
    loaded, budget = loaded_by_codex(hosts), codex_budget(hosts.tree)
    limit = f"it reads {format_size(budget)} of AGENTS.md files, from the root down"
    for file in hosts.having(Form.AGENTS):
        path, winner = file.document.path, loaded.get(file.scope)
        if winner is None or _fault_in_name(file) or posixpath.isabs(file.name):
            continue
        if winner.document is not file.document:
            yield path, None, f"Codex never loads this: it takes {winner.name} instead"
            continue
        above = (loaded[each] for each in folders_above(file.scope)[:-1] if each in loaded)
        left = budget - sum(len(each.document.text.encode()) for each in above)
        sizes = (len(line.encode()) + 1 for line in file.document.text.rstrip().split("\n"))
        if line := _first_past(left + 1, sizes):
            yield path, line, f"Codex never loads the text from here on: {limit}"


def _cut_short(hosts: HostFiles) -> Iterator[Loss]:
    for file in hosts.having(Form.WINDSURF_RULE):
        sizes = (len(line) + 1 for line in file.document.text.rstrip().split("\n"))
        if line := _first_past(WINDSURF_CHARACTERS + 1, sizes):
            limit = f"it reads {WINDSURF_CHARACTERS:,} characters of a rule file"
            yield file.document.path, line, f"Windsurf never loads the text from here on: {limit}"
    for file in hosts.having(Form.MEMORY_INDEX):
        if line := loaded_index(file)[1]:
            limit = f"it reads {INDEX_LINES} lines or 25 KB of the index"
            why = f"Claude Code never loads the text from here on: {limit}"
            yield file.document.path, line, why


def _first_past(limit: int, sizes: Iterator[int]) -> int | None:
    return next((line for line, total in enumerate(accumulate(sizes), 1) if total > limit), None)


def _lost_by_claude(hosts: HostFiles) -> Iterator[Loss]:
    hops = hosts.hops_from(hosts.having(Form.CLAUDE, Form.CLAUDE_RULE))
    for path, distance in hops.items():
        if distance > CLAUDE_HOPS and path in hosts.documents:
            why = f"it follows {CLAUDE_HOPS} imports in a row, and this is {distance} away"
            yield path, None, f"Claude Code never loads this: {why}"
    own = {file.scope: file for file in hosts.having(Form.CLAUDE) if not posixpath.isabs(file.name)}
    known = {rule.rule for path in hops for rule in hosts.rules[path]}
    for scope, file in loaded_by_codex(hosts).items():
        nearest = next((own[each] for each in reversed(folders_above(scope)) if each in own), None)
        if nearest and any(rule.rule not in known for rule in hosts.rules[file.document.path]):
            why = f"{nearest.name} turns AGENTS.md off; import it from a CLAUDE.md with @AGENTS.md"
            yield file.document.path, None, f"Claude Code never loads this: {why}"


def _commented_out(hosts: HostFiles) -> Iterator[Finding]:
    for file in hosts.having(Form.CLAUDE, Form.MEMORY_INDEX):
        for comment in file.document.comments:
            is_a_banner = "generated" in comment.text.lower()
            if not is_a_banner and force_of(readable(comment.text)) is Force.DEMAND:
                why = "Claude Code never loads this rule: it strips HTML comments"
                yield hosts.advice("unloaded", file.document.path, comment.line, why)
