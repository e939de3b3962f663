"""Turning a rule that was found in a file into an entry that a check can be attached to."""

import os
import re
from contextlib import suppress
from typing import Any

from retest.instructions.fragments import Searchable
from retest.instructions.rewording import own_words, words_at
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.operations.project import Project

_BULLET = re.compile(r"\A[\s>]*(?:(?:[-+*•]|\d+[.)])\s+)?")


def quoting_keys(project: Project, directive: Directive) -> dict[str, Any]:
    """The `source`, `rule` and `reason` of an entry that would take this rule's place."""
    if directive.source is None:
        return {"rule": directive.rule}
    document = project.rulebook.documents[directive.source.path]
    file, written = Searchable(document), _BULLET.sub("", directive.text)
    fragments = [directive.rule, written.split("\n")[0], written]
    with suppress(RetestError):  # where a link was read as its label, all of the rule as written
        fragments.insert(
            1, words_at(document.text, own_words(document, directive, directive.source))
        )
    for fragment in fragments:
        if fragment.strip() and len(file.find(fragment)) == 1:
            keys = {"source": directive.source.path, "rule": fragment, "reason": directive.reason}
            return {key: value for key, value in keys.items() if value}
    cause = f"the words of {directive.id} stand more than once in {directive.source.path}"
    raise RetestError(f"{cause}, so no entry can quote them; remove the copy first")


def file_for(project: Project, keys: dict[str, Any]) -> str:
    """An entry about a personal file goes where git will not take it."""
    source = keys.get("source")
    if project.memory.holds(source) or (project.is_notes_only and not source):
        return f"{project.memory.folder}/{LOCAL_FILE}"
    personal = source and project.tree.local([os.path.expanduser(source)])
    return LOCAL_FILE if personal else SHARED_FILE
