"""What instructions and memory cost in the sessions that were replayed."""

import os
import re
from collections import Counter

from retest.derive.advice.cost import BYTES_PER_TOKEN, loaded_by
from retest.derive.advice.host_files import HostFiles
from retest.hosts.guards.acts import EDIT
from retest.hosts.replay.results import Cost, HostCost
from retest.hosts.transcripts.events import (
    CLAUDE_CODE,
    CODEX,
    Compacted,
    Delivered,
    Event,
    Said,
    ToolCall,
    Usage,
)
from retest.instructions.forms import Form, form_of
from retest.instructions.memory import memory_type
from retest.operations.project import Project

HOST_NAMES = {CLAUDE_CODE: "Claude Code", CODEX: "Codex"}
_FEWEST_WORDS = 4  # a shorter line, such as a heading, may come twice and waste nothing
_FILE_NAME = re.compile(r"(?<![\w-])([\w-]++)\.(?:md|txt)|\[\[([\w-]++)\]\]")


class Costing:
    """Give it each transcript's events in turn."""

    def __init__(self, project: Project) -> None:
        self._files = HostFiles(project.instructions, project.tree)
        self._notes = [
            each.path
            for each in project.instructions.documents
            if memory_type(each) or form_of(each.path) is Form.MEMORY
        ]
        self._unnamed = set(map(_name, self._notes))
        self._calls: Counter[str] = Counter()
        self._tokens: Counter[str] = Counter()
        self._repeats: Counter[bool] = Counter()  # by whether a hook made them
        self._in_context: set[int] = set()  # the hash of each line

    def begin(self) -> None:
        self._in_context.clear()

    def take(self, event: Event) -> None:
        match event:
            case Usage():
                self._calls[event.where.host] += 1
                self._tokens[event.where.host] += event.tokens_in
            case Delivered():
                self._note_lines(event)
            case Compacted():
                self.begin()
            case Said() if self._unnamed:
                self._note_names(event.text)
            case ToolCall() if (
                self._unnamed and event.act.kind != EDIT
            ):  # to write one is no use of it
                self._note_names(event.act.raw_input())

    def cost(self) -> Cost:
        hosts = []
        for host, calls in sorted(self._calls.items()):
            each = round(sum(loaded_by(HOST_NAMES[host], self._files).values()) / BYTES_PER_TOKEN)
            hosts.append(HostCost(host, calls, self._tokens[host], each, each * calls))
        unnamed = [path for path in self._notes if _name(path) in self._unnamed]
        return Cost(
            model_calls=self._calls.total(),
            estimated_tokens=sum(host.estimated_tokens for host in hosts),
            hosts=hosts,
            repeated_lines=self._repeats.total(),
            repeated_by_hooks=self._repeats[True],
            notes=len(self._notes),
            notes_never_named=sorted(unnamed) if hosts else [],
        )

    def _note_lines(self, told: Delivered) -> None:
        for line in told.text.split("\n"):
            words = tuple(line.lstrip("-*+ \t").split())
            if sum(any(map(str.isalpha, word)) for word in words) >= _FEWEST_WORDS:
                self._repeats[told.is_from_hook] += hash(words) in self._in_context
                self._in_context.add(hash(words))

    def _note_names(self, text: str) -> None:
        if ".md" in text or ".txt" in text or "[[" in text:
            self._unnamed.difference_update(
                each[1] or each[2] for each in _FILE_NAME.finditer(text)
            )


def _name(path: str) -> str:
    """The last word of a file's name, which is all of most."""
    return re.split(r"[^\w-]", os.path.splitext(path)[0])[-1]
