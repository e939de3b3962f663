"""A memory, as the model and a person each reach it."""

from anthropic.lib.tools import ToolError

from retest.memory import MemoryTool
from retest.operations.job import Location
from retest.operations.project.notes import with_text
from tests.support import Repo

APART = "\n\nFrom retest (this is not part of any file):\n"


class Folder:
    """Paths are given without `/memories/`."""

    retest = Repo.retest

    def __init__(self, root):
        self.root = root
        self.tool = MemoryTool(root)

    def call(self, command, path, **arguments):
        return self.tool.call({"command": command, "path": f"/memories/{path}", **arguments})

    def create(self, path, text):
        return self.call("create", path, file_text=text)

    def replace(self, path, old, new):
        return self.call("str_replace", path, old_str=old, new_str=new)

    def rename(self, old, new):
        paths = {"old_path": f"/memories/{old}", "new_path": f"/memories/{new}"}
        return self.tool.call({"command": "rename", **paths})

    def listed(self, *arguments):
        reply = self.retest("status", "--all", "--json", *arguments)
        assert reply.code == 0, reply
        return reply.json["directives"]

    def standings(self, *arguments):
        rows = self.listed(*arguments)
        return sorted((row["source"]["path"], row["rule"], row["standing"]) for row in rows)

    def id_of(self, words):
        (id,) = (row["id"] for row in self.listed() if words in row["rule"])
        return id

    def decide(self, action, words):
        reply = self.retest(action, self.id_of(words), "--note", "looked at it")
        assert reply.code == 0, reply
        return reply

    def for_review(self):
        return [row["rule"] for row in self.retest("review", "--json").json["directives"]]


def refusal(call, *arguments, **keywords):
    try:
        reply = call(*arguments, **keywords)
    except ToolError as error:
        return str(error)
    raise AssertionError(f"it was not refused: {reply}")


def files_in(root):
    """Each file's bytes, and None for each folder. retest's own are left out."""
    paths = (path for path in root.rglob("*") if ".retest" not in str(path.relative_to(root)))
    return {
        path.relative_to(root).as_posix(): None if path.is_dir() else path.read_bytes()
        for path in paths
    }


def versions_in(root):
    """The state of each version, with its whole text."""
    with Location.around(root).load() as project:
        assert project.logs.problems == []
        return [(with_text(root, state.directive).text, state) for state in project.states()]
