"""How a shell script ends, where that is sure without running it."""

import posixpath
from collections.abc import Iterator

from retest.language.shell import Command, read_script

DO_NO_WORK = {":", "true", "false", "exit", "return", "echo", "printf"}

_Pipeline = list[Command | str]

_JOINTS = ("&&", "||", ";", "&")
_IN_A_PIPELINE = ("!", "|", "=")
_SUCCEEDS = ("true", ":", "echo", "printf", "sleep", "pwd")
_FILTERS = ("cat", "head", "tail", "tee", "wc", "sort", "uniq", "tr", "cut")
_EDITORS = ("sed", "awk", "column", "nl", "tac", "less", "more")  # filters, unless told to `exit`
_FEEDERS = ("echo", "printf", "yes")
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


def hiding_filters(script: str) -> str | None:
    """Such as `| tail -5`: the end of a pipeline, whose exit status stands in for its work's."""
    text, outline = _unwrapped(script)
    if "pipefail" in script:
        return None
    later: list[Command] = []
    for pipeline, joint in reversed(list(_pipelines(outline))):
        filters = _filters_ending(pipeline)
        if filters and _should_decide(filters, joint, later):
            ends = [*filters[-1].words, *(each.target for each in filters[-1].redirections)]
            return text[text.rfind("|", 0, filters[0].words[0].start) : max(w.end for w in ends)]
        later += (part for part in pipeline if isinstance(part, Command))
    return None


def hides_failure(script: str) -> bool:
    """Whether its last command exits 0 when the work in it fails."""
    is_negated = [pipeline[0] == "!" for pipeline, _ in _pipelines(_outline(script))][-1:]
    return any(is_negated) or hiding_filters(script) is not None


def _filters_ending(pipeline: _Pipeline) -> list[Command]:
    work = [part for part in pipeline if part not in ("|", "!")]
    filters: list[Command] = []
    while len(work) > 1 and isinstance(last := work[-1], Command) and _is_filter(last):
        filters.insert(0, last)
        work.pop()
    return [] if all(isinstance(p, Command) and p.program in _FEEDERS for p in work) else filters


def _should_decide(filters: list[Command], joint: str, later: list[Command]) -> bool:
    """Whether the pipeline is meant to pass or fail, and not only to serve the later commands."""
    if all(command.program in DO_NO_WORK for command in later):
        return True
    is_saved = any(each.operator in (">", ">>") for each in filters[-1].redirections)
    copies = {word.value for each in filters if each.program == "tee" for word in each.words[1:]}
    is_read = any(word.value in copies for command in later for word in command.words)
    return joint in ("&&", "||") and not (is_saved or is_read)


def _is_filter(command: Command) -> bool:
    arguments = [word.value for word in command.words[1:]]
    if command.program == "grep":  # any other `grep` is the test itself
        return arguments[:1] == ["-v"] and "-q" not in arguments
    is_editor = command.program in _EDITORS and not any("exit" in each for each in arguments)
    return is_editor or posixpath.basename(command.program) in _FILTERS


def _outline(text: str) -> list[Command | str]:
    return _unwrapped(text)[1]


def _unwrapped(text: str) -> tuple[str, list[Command | str]]:
    """Without the brackets or `sh -c` around all of it. Empty if it does not parse."""
    script = read_script(text)
    match script.outline if script.parses else []:
        case ["(", *inside, ")"]:
            return text, inside
        case [Command((_, flag, inner), (), ()) as shell] if shell.inner_script:
            is_known = flag.value == "-c" and not inner.is_expanded
            return _unwrapped(inner.value) if is_known else (text, [])
        case outline:
            return text, outline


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
