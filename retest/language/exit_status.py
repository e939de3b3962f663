"""How a shell script ends, where that is sure without running it."""

import posixpath
from collections.abc import Iterator

from retest.language.shell import Command, read_script

_Pipeline = list[Command | str]

_JOINTS = ("&&", "||", ";", "&")
_IN_A_PIPELINE = ("!", "|", "=")
_SUCCEEDS = ("true", ":", "echo", "printf", "sleep", "pwd")
_FILTERS = ("cat", "head", "tail", "tee", "wc", "sort", "uniq", "tr", "cut")
# With any of these, the last command no longer tells how the script ends.
_CONTROL = {"set", "trap", "exec", "eval", ".", "source"}


def succeeds(script: str) -> bool | None:
    """Whether it exits 0; None if that depends on anything."""
    pipelines = list(_pipelines(_outline(script)))
    status: bool | None = None
    joint = ";"
    for number, (pipeline, next_joint) in enumerate(pipelines, 1):
        if any(_takes_control(part, is_last=number == len(pipelines)) for part in pipeline):
            return None
        own = _pipeline_status(pipeline)
        if joint not in ("&&", "||") or status is (joint == "&&"):
            status = own
        elif status is None and own is (joint == "||"):
            status = own  # `x || true`, and `x && false`
        status, joint = True if next_joint == "&" else status, next_joint
    return status


def _outline(text: str) -> list[Command | str]:
    """Without the brackets or `sh -c` around all of it. Empty if it does not parse."""
    script = read_script(text)
    match script.outline if script.parses else []:
        case ["(", *inside, ")"]:
            return inside
        case [Command((_, flag, inner), (), ()) as shell] if shell.inner_script:
            is_expanded = not inner.text.startswith("'") and set(inner.text) & set("$`")
            return _outline(inner.value) if flag.value == "-c" and not is_expanded else []
        case outline:
            return outline


def _pipelines(outline: list[Command | str]) -> Iterator[tuple[_Pipeline, str]]:
    """Each with the operator after it."""
    pipeline: _Pipeline = []
    for part in (*outline, ";"):
        is_on_a_new_line = part != "|" and pipeline and pipeline[-1] not in ("|", "!")
        if part in _JOINTS or is_on_a_new_line:
            if pipeline:
                yield pipeline, str(part) if part in _JOINTS else ";"
            pipeline = []
        if part not in _JOINTS:
            pipeline.append(part)


def _takes_control(part: Command | str, is_last: bool) -> bool:
    if isinstance(part, str):
        return part not in _IN_A_PIPELINE
    called = {word.value for word in (*part.prefix, part.words[0])}
    return bool(called & _CONTROL) or ("exit" in called and not is_last)


def _pipeline_status(pipeline: _Pipeline) -> bool | None:
    last = pipeline[-1]
    status = _command_status(last, "|" in pipeline) if isinstance(last, Command) else None
    return status if status is None or pipeline[0] != "!" else not status


def _command_status(command: Command, is_piped: bool) -> bool | None:
    if command.prefix or _may_fail_to_start(command):
        return None
    match [posixpath.basename(command.program), *(word.value for word in command.words[1:])]:
        case ["exit", code] if code.isdigit():
            return not code.strip("0")
        case ["false", *_]:
            return False
        case ["test", "-d" | "-e", "." | "/"] | ["[", "-d" | "-e", "." | "/", "]"]:
            return True
        case ["test", one, "=" | "-eq", other] | ["[", one, "=" | "-eq", other, "]"]:
            return one == other if one.isalnum() and other.isalnum() else None
        case [name, *_] if name in _SUCCEEDS or (is_piped and name in _FILTERS):
            return True
    return None


def _may_fail_to_start(command: Command) -> bool:
    """For a variable that must be set, or a file that must be opened."""
    files = (each for each in command.redirections if not each.operator.endswith("&"))
    opens_a_file = any(file.target.value != "/dev/null" for file in files)
    return opens_a_file or any("${" in word.text for word in command.words)
