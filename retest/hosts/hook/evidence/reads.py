"""Which instruction files a call is about to read, as far as can be told with nothing parsed."""

import os

from retest.hosts.guards.acts import READ, Act


def instructions_read(act: Act, files: list[str]) -> list[str]:
    """A command counts if it names the file, a glob that fits it, or its folder of memory."""
    if act.kind == READ:
        return sorted({os.path.realpath(path) for path in act.paths}.intersection(files))
    words = {word.strip("'\";|&()/") for word in act.command.split()}
    names = {word.rpartition("/")[2] for word in words}
    found = {path for path in files if path.rpartition("/")[2] in names}
    for word in words:
        folder, _, name = word.rpartition("/") if "*" in word else (word, "", "*")
        if folder.endswith(("memory", "memories")):
            from fnmatch import filter as fitting

            found.update(fitting(files, f"*{folder.lstrip('~./')}/{name}"))
    return sorted(found)
