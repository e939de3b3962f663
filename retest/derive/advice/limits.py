"""How much each host loads."""

import posixpath
import tomllib

from retest.derive.advice.host_files import HostFile, HostFiles
from retest.instructions.forms import Form
from retest.model.errors import CannotTell
from retest.repo.files import WorkTree

CODEX_BYTES = 32 * 1024
WINDSURF_CHARACTERS = 12_000
INDEX_LINES = 200
INDEX_BYTES = 25 * 1024  # documented as "25KB"; the larger reading never warns too soon
CLAUDE_HOPS = 4


def loaded_by_codex(hosts: HostFiles) -> dict[str, HostFile]:
    """The one file that Codex takes from each folder."""
    return {
        file.scope: file
        for name in ("AGENTS.md", "AGENTS.override.md")  # the later wins
        for file in hosts.having(Form.AGENTS)
        if file.name == posixpath.join(file.scope, name)
    }


def codex_budget(tree: WorkTree) -> int:
    try:
        budget = tomllib.loads(tree.read(".codex/config.toml") or "").get("project_doc_max_bytes")
    except (CannotTell, tomllib.TOMLDecodeError):
        return CODEX_BYTES
    return budget if isinstance(budget, int) else CODEX_BYTES


def loaded_index(file: HostFile) -> tuple[str, int | None]:
    """What Claude Code loads of a memory index, and the first line that it does not."""
    document = file.document
    hidden = {n for each in document.comments for n in range(each.line, each.end_line + 1)}
    start = document.blocks[0].line if document.front_matter and document.blocks else 1
    lines = enumerate(document.text.rstrip().split("\n"), 1)
    kept: list[str] = []
    size = 0
    for number, text in (each for each in lines if each[0] >= start and each[0] not in hidden):
        size += len(text.encode()) + 1
        if len(kept) == INDEX_LINES or size > INDEX_BYTES:
            return "\n".join(kept), number
        kept.append(text)
    return "\n".join(kept), None
