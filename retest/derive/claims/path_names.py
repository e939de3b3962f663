"""Which words are spelt like paths, and which of those only stand for one."""

import posixpath
import re

import bracex

from retest.language.prose import Mention

LONGEST_PATH = 300
MOST_ALTERNATIVES = 32

_SOURCE = (
    r"[cm]?[jt]sx?|vue|svelte|astro|py[ix]?|rb|go|rs|java|kt|scala|clj[sc]?|swift|[ch](?:pp)?|cc"
    r"|mm|cs|fs|php|exs?|erl|hrl|hs|ml|lua|dart|zig|jl|pl|sh|ps1"
)
_OTHER = (
    r"ipynb|rake|erb|kts|gradle|csproj|sln|nix|bash|zsh|bat|sql|proto|graphql|prisma|tf|bzl|cmake"
    r"|mk|md[xc]?|rst|adoc|txt|json[c5l]?|ya?ml|toml|ini|cfg|conf|xml|properties|lock|html?|s?css"
    r"|less|csv|svg|png"
)
_EXTENSION = re.compile(rf"\.(?:{_SOURCE}|{_OTHER})$")
_SOURCE_FILE = re.compile(rf"\.(?:{_SOURCE})$")
_SETTINGS = re.compile(r"conf|settings|env|local", re.IGNORECASE)
_WELL_KNOWN = re.compile(
    r"(?:Make|Docker|[Jj]ust|Gem|Rake)file|go\.mod|\.\w+(?:rc|ignore)"
    r"|\.\w+rc\.\w+|\.[\w-]{4,}\.(?:ya?ml|toml)"
)
_CHARACTERS = re.compile(r"[\w.@~$%+*/\\{}<>\[\](),…:-]+")
# A line number, an anchor, a test's id or a symbol.
_LOCATOR = re.compile(r"(?<=\w\w)(?:::|#|:(?![/\\])).*")
_PLACEHOLDER = re.compile(
    r"[*<>{}\[\]$%…]|\.\.\.|NNN|XX|YYYY|[xX]{3}|^[XYN](?:\.|$)|[a-z_-][XY](?:[.A-Z]|$)"
    r"|(?<![A-Za-z])(?:My|Your|Some|New|Foo)[A-Z]|^(?:my(?!sql|py|st)|your|some)"
    r"|^sub-?(?:dir|folder)"
    r"|[a-z]Name(?:Here)?(?:Tests?)?(?:\.|$)|[-_]0*[12]\."
    r"|(?i:(?<![a-z])(?:foo|bar|baz|qux|xyz|abc|my|your|some|something|name|filename|specific"
    r"|whatever|path[_-]to)(?![a-z]))|^path$"
    r"|^(?:test_|new[_-])?(?:file|module|feature|example|thing)\d?(?:_test|_spec)?\."
)
_ON_ONE_MACHINE = re.compile(
    r"~[\w-]*/|\$\{?(?:HOME|XDG_\w+)\}?/|[A-Za-z]:[\\/]|%\w+%[\\/]"
    r"|/(?:home|Users|root|tmp|var|etc|opt|usr|mnt|srv|Applications|Library|Volumes|nix)/"
)


def trimmed(word: Mention) -> Mention:
    """The word without the punctuation around it, or a locator after it."""
    text = _LOCATOR.sub("", word.text[: LONGEST_PATH + 1])
    start = len(text) - len(text.lstrip("\"'("))
    return word.part(start, len(text if text.endswith("..") else text.rstrip("\"'),;:!?.")))


def could_be_path(text: str) -> bool:
    if len(text) > LONGEST_PATH or not _CHARACTERS.fullmatch(text) or not re.search(r"\w", text):
        return False
    if "//" in text or text.startswith(("-", "@")) or ":" in text[2:] or "()" in text:
        return False
    return "/" in text or is_file_name(text) or on_one_machine(text)


def is_file_name(path: str) -> bool:
    name = posixpath.basename(path)
    is_suffix = name == path and name.startswith((".", "_", "-")) and not name.startswith("__")
    return bool(_WELL_KNOWN.fullmatch(name) or (_EXTENSION.search(name) and not is_suffix))


def is_ours(path: str) -> bool:
    """A folder or a source file, as against a name that any project or tool may use."""
    return path.endswith("/") or bool(_SOURCE_FILE.search(path))


def is_distinctive(path: str) -> bool:
    """A source file with a name of several words, so neither `index.ts` nor `coverage.py`."""
    stem = posixpath.basename(path).partition(".")[0]
    has_words = re.search(r"[a-z](?:[-_][a-z]|[A-Z])", stem)
    return bool(has_words and _SOURCE_FILE.search(path) and not _SETTINGS.search(stem))


def on_one_machine(text: str) -> bool:
    return bool(_ON_ONE_MACHINE.match(text))


def alternatives(text: str) -> list[str]:
    """`src/{a,b}.py` names two paths."""
    if "{" not in text or "," not in text or text.count("{") > 8:
        return [text]
    try:
        return bracex.expand(text, limit=MOST_ALTERNATIVES)
    except bracex.ExpansionLimitException:
        return [text]


def fixed_part(path: str) -> str:
    """The folders before the first placeholder or wildcard; the whole path if it has none."""
    parts = path.split("/")
    loose = (number for number, part in enumerate(parts) if _PLACEHOLDER.search(part))
    return "/".join(parts[: next(loose, None)])
