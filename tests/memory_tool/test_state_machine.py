"""The same commands, given to this tool and to the SDK's own."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from retest.memory import MemoryTool
from retest.model.decision import Action
from retest.operations.decide import decide
from retest.operations.job import Location
from tests.memory_tool.support import APART, files_in, versions_in

PATHS = st.sampled_from(["a.md", "b.txt", "d", "d/a.md", "d/e", "d/e/f", "d/e/f/g.md", "é f.md"])
TEXTS = st.lists(st.sampled_from(["one", "two", "é", " ", "\n", "\n", "- ", "\t"])).map("".join)
PICKS = st.integers(0, 1000)
_SIZE_OF_A_FOLDER = re.compile(r"^\S+\t(?=.*/$)", re.MULTILINE)


def answer(tool, sent):
    try:
        return tool.call(sent).partition(APART)[0]
    except ToolError:
        return None


def comparable(reply):
    """The SDK gives a folder the size of its inode, and lists in the file system's order."""
    if reply and reply.startswith("Here're"):
        head, _, *rows = _SIZE_OF_A_FOLDER.sub("", reply).split("\n")
        return head, sorted(rows)
    return reply


class BothTools(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        top = Path(self.scratch.name).resolve()
        self.root, self.their_root = top / "ours", top / "memories"
        self.ours, self.theirs = MemoryTool(self.root), BetaLocalFilesystemMemoryTool(str(top))
        self.written = Counter()

    def teardown(self):
        self.scratch.cleanup()

    def notes(self):
        return {path: data for path, data in files_in(self.root).items() if data is not None}

    def pick(self, number, path):
        """Mostly a path that is there."""
        there = sorted(files_in(self.root))
        return there[number % len(there)] if there and number % 5 else path

    def both(self, command, path, **arguments):
        before = self.notes().get(path)
        key = "old_path" if command == "rename" else "path"
        sent = {"command": command, key: f"/memories/{path}", **arguments}
        assert comparable(answer(self.ours, sent)) == comparable(answer(self.theirs, sent))
        if (after := self.notes().get(path)) not in (None, before):
            self.written[after.decode()] += 1

    @rule(path=PATHS, text=TEXTS)
    def create(self, path, text):
        self.both("create", path, file_text=text)

    @rule(number=PICKS, path=st.just("") | PATHS)
    def view(self, number, path):
        self.both("view", self.pick(number, path))

    @precondition(notes)
    @rule(number=PICKS, start=PICKS, more=st.none() | st.integers(0, 3))
    def view_some_lines(self, number, start, more):
        """Past the end the SDK shows nothing, where this tool says what the range should be."""
        path, data = sorted(self.notes().items())[number % len(self.notes())]
        first = start % (data.count(b"\n") + 1) + 1
        self.both("view", path, view_range=[first, -1 if more is None else first + more])

    @rule(number=PICKS, path=PATHS, start=PICKS, length=st.integers(0, 9), new=TEXTS)
    def replace(self, number, path, start, length, new):
        path = self.pick(number, path)
        text = self.notes().get(path, b"absent").decode()
        old = text[start % (len(text) + 1) :][:length] + "?" * (length == 9)
        # The SDK takes two matches that overlap for one, and edits the first.
        if text.count(old) != 1 or text.find(old) == text.rfind(old):
            self.both("str_replace", path, old_str=old, new_str=new)

    @rule(number=PICKS, path=PATHS, line=st.integers(-1, 4), text=TEXTS)
    def insert(self, number, path, line, text):
        # The SDK drops a blank line that is inserted at the end.
        self.both("insert", self.pick(number, path), insert_line=line, insert_text=f"x{text}")

    @rule(number=PICKS, path=PATHS)
    def delete(self, number, path):
        self.both("delete", self.pick(number, path))

    @rule(number=PICKS, path=PATHS, new=PATHS)
    def rename(self, number, path, new):
        self.both("rename", self.pick(number, path), new_path=f"/memories/{new}")

    @precondition(lambda self: self.written.total() > len(self.notes()))
    @rule(number=PICKS)
    def reinstate(self, number):
        retired = [(text, state) for text, state in versions_in(self.root) if state.retired]
        text, state = retired[number % len(retired)]
        there, path = files_in(self.root), Path(state.directive.file.path)
        in_the_way = any(there.get(str(each)) is not None for each in path.parents)
        if not (in_the_way or there.get(str(path), b"") is None):
            done = decide(Location(self.root), Action.REINSTATE, state.directive.id, "back")
            theirs = self.their_root / done.state.directive.source.path
            theirs.parent.mkdir(parents=True, exist_ok=True)
            theirs.write_bytes(text.encode())

    @invariant()
    def the_files_are_the_same_and_no_version_is_lost(self):
        assert files_in(self.root) == files_in(self.their_root)
        versions = versions_in(self.root)
        assert Counter(text for text, _ in versions) == self.written
        current = [(s.directive.source.path, text.encode()) for text, s in versions if s.current]
        assert sorted(current) == sorted(self.notes().items())
        assert not any(each.noticed for _, state in versions for each in state.decisions)


TestBothTools = pytest.mark.slow(BothTools.TestCase)
TestBothTools.settings = settings(max_examples=15, stateful_step_count=25)
