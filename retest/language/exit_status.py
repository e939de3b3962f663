"""How a shell script ends, where that is sure without running it."""

import posixpath
import re

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)|&&|\|\||[;|&\n()]"""
    r"""|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^\s;&|()'"\\])+|(?P<stray>\S)""",
    re.DOTALL,
)
_WRAPPED = re.compile(r"""(?:ba)?sh -c (?:'([^']*)'|"([^"$`\\]*)")|\(([^()]*)\)""")
_JOINTS = ("&&", "||", ";", "\n", "&")
_SUCCEEDS = ("true", ":", "echo", "printf", "sleep", "pwd")
_FILTERS = ("cat", "head", "tail", "tee", "wc", "sort", "uniq", "tr", "cut")
# With any of these, the last command no longer tells how the script ends.
_CONTROL = {"if", "for", "while", "until", "case", "set", "trap", "exec", "eval", ".", "source"}
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""")
_NESTING = re.compile(r"[(){`]|<<")
_MAY_FAIL = re.compile(r"\$\{|[<>](?!&| ?/dev/null)")  # an unset variable, or a redirection


def succeeds(script: str) -> bool | None:
    """Whether it exits 0; None if that depends on anything."""
    if wrapped := _WRAPPED.fullmatch(script.strip()):
        return succeeds(wrapped[wrapped.lastindex or 0])
    pipelines = _pipelines(script)
    status: bool | None = None
    joint = ";"
    for number, (words, next_joint) in enumerate(pipelines, 1):
        if words[0] in _CONTROL or ("exit" in words and number < len(pipelines)):
            return None
        own = _pipeline_status(words)
        if joint not in ("&&", "||") or status is (joint == "&&"):
            status = own
        elif status is None and own is (joint == "||"):
            status = own  # `x || true`, and `x && false`
        status, joint = True if next_joint == "&" else status, next_joint
    return status


def _pipelines(script: str) -> list[tuple[list[str], str]]:
    """Each with the operator after it. There are none in a script that is too much to follow."""
    pipelines = []
    words: list[str] = []
    for token in _TOKEN.finditer(script.replace("\\\n", "") + "\n"):
        if token["comment"]:
            continue
        if token["stray"] or _NESTING.search(_QUOTED.sub("", token[0])):
            return []
        if token[0] in _JOINTS and words and words[-1] != "|":
            pipelines.append((words, token[0]))
            words = []
        elif token[0] not in _JOINTS:
            words.append(token[0])
    return pipelines


def _pipeline_status(words: list[str]) -> bool | None:
    if words[0] == "!" and len(words) > 1:
        status = _pipeline_status(words[1:])
        return None if status is None else not status
    piped = "|" in words
    while "|" in words[:-1]:
        words = words[words.index("|") + 1 :]
    match [posixpath.basename(words[0]), *words[1:]]:
        case ["exit", code] if code.isdigit():
            return not code.strip("0")
        case ["false", *_]:
            return False
        case ["test", "-d" | "-e", "." | "/"] | ["[", "-d" | "-e", "." | "/", "]"]:
            return True
        case ["test", one, "=" | "-eq", other] | ["[", one, "=" | "-eq", other, "]"]:
            return one == other if one.isalnum() and other.isalnum() else None
        case [name, *rest] if name in _SUCCEEDS or (piped and name in _FILTERS):
            return None if _MAY_FAIL.search(" ".join(rest)) else True
    return None
