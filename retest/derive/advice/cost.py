"""What the text that a host loads into every session costs."""

import os
from collections.abc import Iterator

from retest.derive.advice.host_files import HostFile, HostFiles
from retest.derive.advice.limits import CLAUDE_HOPS, codex_budget, loaded_by_codex, loaded_index
from retest.instructions.forms import Form
from retest.model.finding import Finding
from retest.model.units import counted

BYTES_PER_TOKEN = 4  # the usual estimate; no host's tokenizer is at hand

# The forms that are a host's own, then those of others that it loads too.
_HOSTS = {
    "Claude Code": ((Form.CLAUDE, Form.CLAUDE_RULE, Form.MEMORY_INDEX), ()),
    "Cursor": ((Form.CURSOR_RULE, Form.CURSOR), (Form.AGENTS, Form.CLAUDE)),
    "Copilot": ((Form.COPILOT, Form.COPILOT_RULE), (Form.AGENTS, Form.CLAUDE, Form.GEMINI)),
    "Gemini CLI": ((Form.GEMINI,), ()),
    "Windsurf": ((Form.WINDSURF_RULE, Form.WINDSURF), (Form.AGENTS,)),
    "Cline": ((Form.CLINE_RULE,), (Form.AGENTS, Form.CURSOR, Form.WINDSURF)),
    "Kiro": ((Form.KIRO_RULE,), (Form.AGENTS,)),
}
_FOLLOW_IMPORTS = ("Claude Code", "Gemini CLI", "Kiro")


def token_costs(hosts: HostFiles) -> Iterator[Finding]:
    """One finding for all hosts, at the largest file that any of them loads."""
    loads = {host: sizes for host, sizes in _loads(hosts) if any(sizes.values())}
    if not loads:
        return
    totals = sorted(((sum(sizes.values()), host) for host, sizes in loads.items()), reverse=True)
    costs = ", ".join(f"{counted(_tokens(size), 'token')} in {host}" for size, host in totals)
    files = {path for sizes in loads.values() for path in sizes if path in hosts.documents}
    largest = max(sorted(files), key=lambda path: len(hosts.documents[path].text))
    yield hosts.advice("cost", largest, None, f"the always-loaded text costs about {costs}")


def loaded_by(host: str, hosts: HostFiles) -> dict[str, int]:
    """The bytes that a host loads from each path, into a session that starts at the root."""
    if host == "Codex":
        file, most = loaded_by_codex(hosts).get(""), codex_budget(hosts.tree)
        return {file.document.path: min(_loaded_size(file), most)} if file else {}
    own, shared = _HOSTS[host]
    if host == "Claude Code" and all(file.scope for file in hosts.having(Form.CLAUDE)):
        shared = (Form.AGENTS,)
    files = [file for file in hosts.having(*own, *shared) if file.always_on and not file.scope]
    hops = hosts.hops_from(files) if host in _FOLLOW_IMPORTS else {}
    sizes = {path: _size_of(path, hosts) for path in hops if hops[path] <= CLAUDE_HOPS}
    return sizes | {file.document.path: _loaded_size(file) for file in files}


def _loads(hosts: HostFiles) -> Iterator[tuple[str, dict[str, int]]]:
    """Of each host that the project has files for."""
    used = [host for host, (own, _) in _HOSTS.items() if hosts.having(*own)]
    return ((host, loaded_by(host, hosts)) for host in (*used, "Codex"))


def _loaded_size(file: HostFile) -> int:
    text = loaded_index(file)[0] if file.form is Form.MEMORY_INDEX else file.document.text
    return len(text.encode())


def _size_of(path: str, hosts: HostFiles) -> int:
    if path in hosts.documents:
        return len(hosts.documents[path].text.encode())
    return 0 if hosts.tree.why_out_of_reach(path) else os.path.getsize(hosts.tree.root / path)


def _tokens(size: int) -> int:
    """To two figures, which is already more than the estimate knows."""
    return int(float(f"{max(size / BYTES_PER_TOKEN, 1):.2g}"))
