"""A lock between processes, for the hook, which can't wait for `filelock` to be imported."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager


def lock_in(folder: str) -> "AbstractContextManager[object]":
    """For a `with`. It makes the folder, and is freed however the holder dies."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if sys.platform == "win32":
        from filelock import FileLock

        return FileLock(f"{folder}/lock")
    import fcntl

    file = open(f"{folder}/lock", "wb")  # noqa: SIM115
    fcntl.flock(file, fcntl.LOCK_EX)
    return file
