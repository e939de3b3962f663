"""The command line by which a host starts the hook."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

PROGRAM = "retest"
_OURS = re.compile(r"\bretest\W{0,2} hook fire\b")


def command_for(host: str, program: str, for_user: bool = False) -> str:
    # Where the program is missing or too old, as on a teammate's machine, the host sees no error.
    otherwise = "echo {}" if host == "cursor" else "true"  # Cursor takes no output for a refusal
    return f"{shlex.quote(program)} hook fire {host}{' --user' * for_user} || {otherwise}"


def starts_the_hook(command: object) -> bool:
    return bool(_OURS.search(str(command)))


def is_as_we_write_it(command: str, host: str) -> bool:
    """Whether it names plain `retest` or this very program, and does nothing else."""
    program = _program_in(command, host)
    return program == PROGRAM or (os.path.isabs(program) and _is_this_program(program))


def is_hand_written(command: str, host: str) -> bool:
    return not _program_in(command, host)


def lost_program(command: str, host: str) -> str:
    """The program that the line names, if it is not there. The line hides that from the host."""
    program = _program_in(command, host)
    return "" if shutil.which(program) else program


def is_for_user(command: str) -> bool:
    return " --user || " in command


def this_script() -> str:
    running = Path(getattr(sys.modules["__main__"], "__file__", ""))
    script = running if running.name == PROGRAM else Path(sysconfig.get_path("scripts"), PROGRAM)
    return os.path.abspath(script)


def this_program() -> str:
    """The bare name, which suits any machine, if a host would find this program by it."""
    found = shutil.which(PROGRAM)
    # A virtual environment is on PATH only in the shell that activated it.
    lasting = found and not (Path(found).parent.parent / "pyvenv.cfg").exists()
    return PROGRAM if found and lasting and _is_this_program(found) else this_script()


def _is_this_program(path: str) -> bool:
    return os.path.realpath(path) == os.path.realpath(this_script())


def _program_in(command: str, host: str) -> str:
    """Empty unless the line has our form."""
    program = command.partition(" hook fire ")[0].strip("'").replace("'\"'\"'", "'")
    forms = (command_for(host, program, for_user) for for_user in (False, True))
    return program if command in forms and "\0" not in program else ""
