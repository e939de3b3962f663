"""The tools with which `author`'s agent reads the project."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from retest.hosts.server.errors import as_tool_errors
from retest.operations import browse

Number = Annotated[int, Field(ge=1, le=10**9)]


class ReadingTools:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read_file(self, path: str, start: Number = 1, count: Number = browse.MOST_LINES) -> str:
        """Read numbered lines of a file, by its path from the project's root.

        Whatever looks like a secret shows as [masked], here and in search.
        """
        with as_tool_errors():
            return browse.read_file(self._root, path, start, count)

    def search(self, pattern: str, glob: str = "**") -> str:
        """Find the lines that match a regular expression, in a file, a folder or a glob."""
        with as_tool_errors():
            return browse.search_files(self._root, pattern, glob)

    def list_files(self, glob: str = "*") -> str:
        """List the files and folders that match a glob, such as src/* or **/*.toml."""
        with as_tool_errors():
            return browse.list_files(self._root, glob)
