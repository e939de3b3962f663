"""The faults that a user is told about in words, never with a traceback."""


class RetestError(Exception):
    """Bad usage or configuration. The message names the cause and, if it can, the remedy."""

    exit_code = 2


class StorageError(RetestError):
    """Evidence could not be read or saved, or another sweep holds the lock."""

    exit_code = 3


class MissingExtra(RetestError):
    """A command needs packages that are installed only when they are asked for."""

    def __init__(self, extra: str) -> None:
        install = f"pipx install --force '.[{extra}]'"
        remedy = f"install retest with it, as with `{install}` in its checkout"
        super().__init__(f"this command needs the `{extra}` extra; {remedy}")


class CannotTell(Exception):
    """A test could not be carried out. The message becomes an inconclusive result's detail."""


class NotAsked(CannotTell):
    """Only a forge could tell, and the user has not let retest ask one."""


class Unseen(CannotTell):
    """Something may be there that can't be seen from here, so its absence shows nothing."""
