"""A tool call, in the same terms whichever host made it, live or in a transcript."""

import os

SHELL, EDIT, READ = "shell", "edit", "read"

# One table for all hosts, since some run the hooks that were installed for another.
_NAMES = {
    SHELL: "shell bash powershell monitor exec_command shell_command local_shell run_shell_command",
    EDIT: "edit write multiedit notebookedit apply_patch delete write_file replace",
    READ: "read notebookread read_file read_many_files view_image",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_COMMAND_KEYS = ("command", "cmd")
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_PATH_KEYS = ("file_path", "notebook_path", "path", "absolute_path", "target_file", "paths")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Act:
    """`given` is the tool's input, and `folder` is where the host says that the agent is."""

    def __init__(self, tool: str, given: object, folder: str) -> None:
        self.tool, self.given = tool, given
        fields = given if isinstance(given, dict) else {"command": given}
        command = next(filter(None, (_command(fields.get(key)) for key in _COMMAND_KEYS)), "")
        # A host may rename its shell tool. What is given a command is taken for one.
        self.kind = kind_of(tool) or (SHELL if command and not is_mcp(tool) else "")
        self.command = _usable(command) if self.kind == SHELL else ""
        inner = _strings([fields.get(key) for key in _FOLDER_KEYS]) if self.command else []
        self.folder = _usable(os.path.join(folder, *inner[:1]))
        named = _strings([fields.get(key) for key in _PATH_KEYS])
        written = [*named, *patched_paths(command)] if self.kind in (EDIT, READ) else []
        self.paths = [os.path.join(folder, os.path.expanduser(_usable(p))) for p in written]

    def raw_input(self) -> str:
        """A shell's command. For another tool, each text in its input, then all of it as JSON."""
        if self.kind == SHELL:
            return self.command
        import json

        return "\n".join([*_strings(self.given), json.dumps(self.given, ensure_ascii=False)])

    def is_call_of(self, name: str) -> bool:
        """`name` is a kind, or a tool's name as any host spells it."""
        if kind := kind_of(name):
            return kind == self.kind
        ours, theirs = _bare(self.tool), _bare(name)
        # Cursor leaves out the server's name, and so may a guard.
        return (
            ours == theirs
            or (is_mcp(self.tool) and not is_mcp(name) and ours.endswith(f"_{theirs}"))
            or (self.tool.startswith("MCP:") and theirs.endswith(f"_{ours}"))
        )


def kind_of(tool: str) -> str:
    """Empty for a tool that is no shell, editor or reader."""
    return _KINDS.get(tool.lower(), "")


def is_mcp(tool: str) -> bool:
    return tool.startswith(("mcp_", "MCP:"))


def patched_paths(patch: str) -> list[str]:
    """As typed in a patch of Codex's."""
    lines = map(str.strip, patch.split("\n")) if "*** " in patch else ()
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_HEADS)]


def _usable(text: str) -> str:
    """Without what no path can hold, at which asking the system about one would raise."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _bare(tool: str) -> str:
    name = tool[4:] if is_mcp(tool) else tool
    return "_".join(filter(None, name.lower().replace("-", "_").split("_")))


def _command(value: object) -> str:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        import shlex

        is_script = len(value) == 3 and value[0].endswith("sh") and value[1] in ("-c", "-lc")
        return str(value[2]) if is_script else shlex.join(value)
    return value if isinstance(value, str) else ""


def _strings(value: object) -> list[str]:
    found, waiting = [], [value]
    while waiting:
        if isinstance(each := waiting.pop(), str):
            found.append(each)
        elif isinstance(each, dict | list):
            waiting += reversed(each.values() if isinstance(each, dict) else each)
    return [each for each in found if each]
