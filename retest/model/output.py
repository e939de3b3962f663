"""Untrusted text, made fit to store and to print."""

import functools
import re

TAIL = 4000  # characters
MASK = "[masked]"

_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colour and cursor movement
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?"  # titles, links and the clipboard
    r"|\x1b[ -/]*[0-~]"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# Group 1, where a pattern has one, is context to keep.
_SECRETS = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
    r"(?:^[A-Za-z0-9+/=]{1,76}\n){1,200}+-----END [A-Z ]{0,30}PRIVATE KEY-----",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|pypi-|hf_|AIza|ya29\.)[\w.-]{16,}",
    r"\b(?:sk-|[sr]k_(?:live|test)_)[\w-]{16,}",
    r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    r"(://[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)",
    r"(?i:(\b(?:bearer|authorization: *(?:basic|token)) +))[\w.~+/=-]{12,}",
    r"(?i:((?:token|secret|passw(?:or)?d|credentials?|(?:api|access|private|secret)[_-]?key)"
    r"""["']?(?: ?= ?["']?|: ?["']|: (?=\S{0,40}\d))))[^\s"',;]{6,}""",
)


def printable(text: str) -> str:
    """Text without terminal escapes or other control characters."""
    if text.isprintable():
        return text
    return _CONTROL.sub("", _ESCAPE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))


def masked(text: str, known_secrets: tuple[str, ...] = ()) -> str:
    """Printable text in which the known secrets, and whatever looks like one, are hidden."""
    text = printable(text)
    for secret in known_secrets:
        text = text.replace(secret, MASK)
    for pattern in _secret_patterns() if text else ():
        text = pattern.sub(_keeping_context, text)
    return text


def masked_lines(text: str) -> list[str]:
    """Each in its place, even after a secret that ran over several."""
    text = "\n".join(printable(line.replace("\r", " ")) for line in text.split("\n"))
    for pattern in _secret_patterns():
        text = pattern.sub(lambda hit: _keeping_context(hit) + "\n" * hit[0].count("\n"), text)
    return text.split("\n")


def tail(output: str, known_secrets: tuple[str, ...] = ()) -> str:
    """The masked end of a command's output."""
    # Masked before the last cut, which could otherwise leave half a token unrecognised.
    text = masked(output[-4 * TAIL :], known_secrets)
    return text if len(text) <= TAIL else "…" + text[-TAIL:]


@functools.cache
def _secret_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.MULTILINE) for pattern in _SECRETS]


def _keeping_context(match: re.Match[str]) -> str:
    return (match[1] if match.lastindex else "") + MASK
