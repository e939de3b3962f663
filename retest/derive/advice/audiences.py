"""Which files speak to the same work, so that what they say should agree."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from retest.derive.advice.host_files import HostFile, HostFiles
from retest.instructions.forms import ON_DEMAND, Form, is_on_demand
from retest.model.document import Document

# A host's one file for a folder. Any other is named for its topic.
MAIN_FORMS = (Form.CLAUDE, Form.AGENTS, Form.GEMINI, Form.COPILOT, Form.CURSOR, Form.WINDSURF)


def audiences(hosts: HostFiles) -> Iterable[list[Document]]:
    """A deeper folder, a rule for some globs, and a personal file may each differ on purpose."""
    groups: dict[object, dict[str, Document]] = defaultdict(dict)
    for file in hosts.files:
        if audience := _audience(file):
            loaded = hosts.hops_from([file]) if file.form in MAIN_FORMS else [file.document.path]
            groups[audience] |= {p: hosts.documents[p] for p in loaded if p in hosts.documents}
    return (
        list(group.values())
        for group in groups.values()
        if len(group) > 1 or not all(map(is_on_demand, group))
    )


def _audience(file: HostFile) -> object:
    folder, name = posixpath.split(file.name)
    if file.form in ON_DEMAND:  # each host may have its own copy of one
        called = posixpath.basename(folder) if file.form is Form.SKILL else name.partition(".")[0]
        return file.scope, file.form, called
    is_personal = posixpath.isabs(file.name) or name.endswith((".local.md", ".override.md"))
    if is_personal or file.form is Form.MEMORY_INDEX or is_on_demand(file.name):
        return None
    if file.always_on:
        return (file.scope,)
    return file.globs and (file.scope, frozenset(file.globs))
