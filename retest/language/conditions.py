"""Finds the condition that a rule rests on: something that could change, and so be tested."""

import re

from retest.language.inline import CODE, folded
from retest.language.languages import Language
from retest.language.phrases import NEAR, any_of, citing, first_cue
from retest.language.reasons import reason_in

_MANAGER = r"(?:uv|pnpm|npm|yarn|bun|pip|poetry|deno|conda)"
_VERSIONED = r"(?!(?:apache|[al]?gpl|mpl|wcag|oauth|section|step|phase|in) )[a-z.]{2,20}"

# Told as a fact or a result. By themselves, these are only what everyone hopes to avoid.
_MISHAP = (
    r"(?:hangs?|deadlocks?|crash(?:es)?|segfaults?|panics|flaky|brittle|races?|race conditions?"
    r"|stale|noisy)"
)
_ONLY_BY_BREAKING = any_of(
    rf"(?:is|are|be|will|can|may|it|they|gets?|causes?|\w+ing|you \w+) (?:\w+ly )?{_MISHAP}",
    r"(?:too|very|is|are|much) slow(?:er)?|times? out|takes? (?:\S+ ){0,3}(?:minutes|hours)|oom",
    r"re-?build|reinstall|recompile|restart|out of memory|as a side effect",
    r"one (?:\S+ ){0,2}at a time(?=\W*$)",
    r"workaround(?=:| for| is)|(?:as a|this|the) workaround|to work around",
    r"or (?:\S+ ){1,3}will|(?:appears?|gets?) stuck|` before running (?:\S+ ){0,2}tests",
    r"(?:does|do|will|wo)(?: not|n't) (?:work|propagate|pick up|take effect|load|resolve|support)",
    r"(?<!if )(?<!let )(?<!confirm )(?<!verify )(?<!until )(?<!when )"  # a case, not a result
    r"(?:will|would|it|they|which|this|`|tests?|builds?) (?:silently )?(?:fails?|breaks?|throws?)",
    r"fails? (?:with|if|when|on|without)|otherwise (?:\S+ ){1,3}(?:will|won't|fails?)|is broken",
    r"(?:causes?|leads? to|results? in) (?:\S+ ){0,3}(?:errors?|failures?|issues|problems)",
    r"from the (?:\w+ )?root|cwd|has no effect",
    r"or (?:else )?(?:it|they|`|the \w+|\w+ing) (?:\w+ )?"
    r"(?:fails?|breaks?|dies|finds? no|can't|won't)",
    r"known (?:bug|issue|failure)s?|(?<=[,;] )otherwise `",
    r"(?:run|runs|running) (?:\S+ ){0,3}(?:in parallel|serially|sequentially|concurrently)",
)
_NEEDS_A_FLAG = re.compile(
    r"(?i:\b(?:always|never|must|pass|set|not use|need|needs|requires?)\b)[^.;`]{0,30}"
    r"`(?:--?[a-z][^`]{0,40}|[A-Z][A-Z0-9_]{2,}=[^`]{0,80})`"
)

# Sought in the prose alone, where ` stands for any code span.
_CERTAIN_CONDITIONS = {
    "it rests on a file being generated": any_of(
        r"(?:is|are|be|it's|they're) (?:\w+ly )?(?:auto-?|re)?generated|regenerat\w+|codegen",
        r"(?:auto-?)?generated (?:by|from|via|with|during|at)|overwritten|hand-edit|vendored",
        rf"(?:edit|modify|touch|commit)\w*\b{NEAR}(?:(?:auto-?)?generated|lock ?files?)",
        rf"(?:auto-?)?generated\b{NEAR}(?:edit|modify|touch|by hand|manually)\w*",
    ),
    "it rests on a tool that enforces it": any_of(
        r"enforce[ds]|(?:to|rules?|hooks?|tests?) enforce|configured (?:in|with)|validated by",
        r"ci(?:'s| (?:\w+ )?(?:will|fails?|runs|rejects|requires|checks|gates?|blocks|jobs?))",
        r"(?:fails?|breaks?|checked|caught|rejected|required) (?:in |by |the )?ci|will reject",
        r"(?:workflow|action|bot|job|check|hook)s? (?:rejects?|blocks?|fails?|validates)",
        r"lint (?:rules?|errors?)|sign[- ]?off|changesets?|compile(?:r|-time)? errors?",
        rf"(?:update|add|edit|modify|need)s?\b{NEAR}changelog",
        r"(?:does not|doesn't|won't) (?:\w*check|validate|cover|catch|detect|run|lint)",
    ),
}
_LIKELY_CONDITIONS = {
    "it rests on a tool's settings": any_of(
        r"(?:pre-commit|pre-push|git) hooks?|strict mode|eslint|biome|oxlint|ruff|black",
        r"prettier|clippy|rubocop|mypy|pyright|golangci-lint|gofmt|rustfmt|swiftlint|ktlint",
    ),
    "it rests on a version, or on what is installed": any_of(
        r"pinned|pins|(?:is|be|not|n't) installed|lacks|(?:is|are) deprecated",
        r"minimum version|msrv|venv|(?:been|was|were) removed|(?:is|are) not (?:a )?supported",
        r"(?:declared|defined|specified) in `",
        rf"{_VERSIONED} v?\d+(?:\.\d+)*(?:\+(?! [a-z]+s\b)| or (?:later|newer|higher))",
        rf"{_VERSIONED} v?\d+\.\d+|virtual ?env",
        r"(?<!that )(?:requires?|needs?|set|export) (?:the |an? )?`",
        r"environment variable|windows|published",
        r"(?:must|to) (?:run|work|compile) (?:in|on|across)|(?:needs?|requires?) docker",
    ),
    "it rests on the project's choice of tool": any_of(
        rf"use (?:the )?(?:`|\w+,){NEAR}(?:(?<!is )not|never|instead of|rather than)",
        r"(?:not|never|don't):? (?:call|run|import|edit|modify) `(?! ?\w{3})",
        r"(?:no|not|never|don't) [^.`]{0,30}(?:`|directly)[^.]{0,30}[\u2014;,:-] ?use",
        r"must (?:use|call|go through) (?:the )?`",
        r"(?:not|never|don't) (?:edit|modify) (?:these|them)",
        r"use the (?:\S+ ){1,3}(?:sdk|library|client|logger|fixture|factory)",
        r"use (?:the )?` (?:crate|library|package|gem|component|script|fixture)",
        r"package manager|` directly|(?:helpers?|wrappers?|utilit(?:y|ies)|macros?)\b[^.;]{0,20}`",
        r"` (?:helpers?|wrappers?|utilit(?:y|ies)|macros?|api)|call ` (?:before|after|first)",
    ),
    "it rests on two places that must agree": any_of(
        rf"`{NEAR}in sync|in sync with|also (?:update|add|be)|must match|symlink(?:s|ed)?",
        r"register(?:ed)? (?:\S+ ){0,3}in|(?:update|(?:add|save) (?:\w+ )?to) both",
        r"(?:add|update) (?:\S+ ){1,6}(?:too|as well)|add (?:it|them) to (?:\S+ ){0,3}`",
    ),
}
# Sought in the rule with its code.
_TOOL = any_of(
    r"(?:run|with) `[^`]{0,60}\b(?:codegen|generate|gen)",
    rf"(?:use|using|only) (?:{_MANAGER}|`{_MANAGER}`)",
    rf"(?:not|never|don't|forbidden):? (?:use |run )?`?{_MANAGER}",
    rf"(?:after|when|whenever|if)\b{NEAR}(?:chang|modif|edit|add|updat)\w+\b.{{0,80}}?\brun:? "
    r"`(?![^`]{0,60}(?:test|lint|check|fmt|format))[^`]{1,60}`",
    rf"(?:update|add|run)\b{NEAR}(?:changelog\.md|changeset)",
    r"run `[^`]{1,60}` to (?:update|sync|refresh)",
)
# A name from the code, as against a keyword or a command: `make_client`, `db.open`, `open()`.
_SYMBOL = re.compile(r"@?[\w$]{0,60}?(?:\w[._#][a-zA-Z]|\w\(|[a-z][A-Z]|::)")
# To choose `fmt.Errorf` or `textwrap.dedent` is to follow an idiom of the language.
_OF_A_LIBRARY = re.compile(r"[a-z]+\.")
_CHOOSES_CODE = any_of(
    r"(?<!not )(?<!n't )(?<!never )(?<!avoid )(?:use|call|via|through|rely on):? (?:the )?`",
    rf"wrap\b{NEAR}with `",
    r"instead|rather than|must (?:have|be set)",
)
_HEDGE = any_of(
    r"(?:when|where|if|whenever) (?:possible|appropriate|needed|practical|available|applicable)",
    r"only (?:when|for)|sparingly|prefer|avoid|good:|bad:",
)
_TELLS_HOW_CODE_BEHAVES = any_of(
    r"(?:does|will|is|are)(?: not|n't)|(?<=\w\w )(?<!and )(?<!but )do not|won't|cannot|can't",
    r"silently|already|automatically|no longer",
)
# What people read, as against what a program loads, can be anywhere.
_PROSE_OR_ASIDE = re.compile(
    r"`[^` ]{0,200}\.md`|`(?:docs|\W{0,3}claude)/[^` ]{0,200}`"
    r"|\((?:e\.g|see)\b[^()]{0,300}\)|node\.js"
)
_PATH = (
    r"`?(?:[\w.@*-]+/[\w.*{}<>/\[\]-]*`"
    r"|[\w./-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|ya?ml|toml|json|lock)\b)"
)
_PLACE = re.compile(
    r"(?:\b(?:go|goes|belongs?|live|put|place|add|create|define|declares?|implement|edit|modify"
    r"|touch|update)\b(?: \S+){0,8}? |\b(?:use|import)(?: \S+){0,3}? "
    rf"|(?<!` )(?:→|->) )\(?(?=`|\S+\.\w){_PATH}"
)


def certain_condition(prose: str) -> str | None:
    return first_cue(_CERTAIN_CONDITIONS, prose)


def consequence(rule: str, prose: str) -> str | None:
    """What the rule says will go wrong, if it is broken."""
    if found := _ONLY_BY_BREAKING.search(prose) or _NEEDS_A_FLAG.search(rule):
        return citing("only breaking it shows whether it still matters", found[0])
    return None


def fact_about_code(rule: str, prose: str, language: Language) -> str | None:
    symbol = _symbol_in(rule)
    if symbol and (_TELLS_HOW_CODE_BEHAVES.search(prose) or _gives_a_fact(rule, language)):
        return citing("it rests on a fact about the code that it names", symbol)
    return None


def likely_condition(rule: str, prose: str, language: Language) -> str | None:
    if why := first_cue(_LIKELY_CONDITIONS, prose):
        return why
    text = folded(rule)
    found = _PLACE.search(_PROSE_OR_ASIDE.sub("", text)) or _TOOL.search(text)
    if found := found or language.find("condition", text):
        return citing("it rests on something in the project", found[0])
    symbol = _symbol_in(rule) if _CHOOSES_CODE.search(prose) and not _HEDGE.search(prose) else None
    if symbol and not _OF_A_LIBRARY.match(symbol):
        return citing("it rests on the code that it says to use", symbol)
    return None


def _symbol_in(rule: str) -> str | None:
    spans = _PROSE_OR_ASIDE.sub("", rule).split(CODE)[1::2]
    return next((span[:40] for span in spans if _SYMBOL.match(span)), None)


def _gives_a_fact(rule: str, language: Language) -> bool:
    """A reason such as "for clarity" or "to keep it short" is an aim, which can't lapse."""
    reason = reason_in(rule, language)
    return reason is not None and not reason.startswith(("for ", "to "))
