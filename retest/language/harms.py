"""Tells whether breaking a rule would do harm that can't be undone."""

import re
from collections.abc import Iterator

from retest.language.languages import Language
from retest.language.phrases import NEAR, any_of, citing, first_cue

_LEAK = "a leak can't be taken back"
_SHARED = "it guards history or work that others share"
_LOSS = "it guards against losing data"
_LIVE = "it reaches live systems or other people"

_LEAVE = r"(?:approval|permission|consent|confirmation|authori[sz]ation|go-ahead|explicit ok)"
_ASKED = r"(?:\w+ly )?(?:ask(?:s|ed|ing)?|told|request(?:s|ed)|instruct(?:s|ed)|approve[sd])"
# What is banned comes next: "Never ...", "Ask before ...".
_BAN = any_of(
    r"never|don'?ts?|(?:do|must|should|shall|may) not|(?:must|should)n't|avoid|refrain from",
    r"(?:rather than|instead of)(?= \w+ing )",
    r"(?<!\w )(?:no(?!-)|forbidden|prohibited)|not (?:allowed|permitted) to|under no circumstances",
    rf"(?:ask|confirm|check with|{_LEAVE})(?: \S+){{0,4}} before|ask first|{_LEAVE} (?:for|to)",
)
# What is banned came before: "... is forbidden", "...: never run this".
_BAN_AFTER = any_of(
    r"(?:never|not|don't) (?:use|run|call|invoke|execute|touch|do)"
    r"(?: (?:it|this|that|them|these)\b|(?= ?(?:[^\w `'\"]|$|yourself|manually|locally)))",
    r"(?:is|are) (?:\w+ly )?(?:forbidden|prohibited|banned|off.limits|not (?:allowed|permitted))",
    rf"(?:needs?|requires?|without|only (?:with|after)) (?:\S+ ){{0,4}}{_LEAVE}",
    rf"(?:unless|until|without|only (?:when|if|after|once)) (?:\S+ ){{0,3}}{_ASKED}",
    r"(?:humans?|maintainers?)[ -]only|only (?:by )?(?:a |the )?(?:humans?|maintainers?)",
)
# A colon opens a list, which the ban covers to the end of the sentence.
_CLAUSE = re.compile(
    r"[^.;:\u2014]{0,60}: (?:[^.]|\.(?=\S)){0,300}"
    r"|(?:(?! - |,? (?:because|since|so|instead) |, use )[^.;\u2014]|\.(?=\S)){0,160}"
)
_LONGEST_SUBJECT = 120  # characters

# Where a word such as "release" is a verb: first in a clause, or next in a list of verbs.
_VERB = r"(?:^|(?<=[,;:/] )|(?<=\bor )|(?<=\band ))\W{0,3}(?:(?:\w+ly|ever|auto|\w+ to)[ -])?"
# The start of a command or a script's path, up to a word in it that is no flag.
_COMMAND = (
    rf"{_VERB}(?:(?:run|use|call|invoke|execute|trigger|running|using) (?:\w+ ){{0,2}})?"
    r"(?:`[^`]{0,60}|[\w.]{1,20}/\S{0,40}|(?:make|just|npm|pnpm|yarn|cargo) )(?<!--)(?<![a-z])"
)
_SECRET = (
    r"(?:secrets?|credentials?|passwords?|(?:api|private|ssh|access|encryption)[ _-]keys?|pii"
    r"|(?:auth|access|api|bearer|session|refresh) tokens?|(?:sensitive|confidential|personal"
    r"|customer|patient|non-public|private) (?:\w+ )?(?:data|info\w*|values|details))"
)

# These are harmful wherever they are named.
_HARMS = {
    _LEAK: any_of(
        rf"(?:signing|private|release) keys?|(?:no|leak\w*|exposing) (?:\w+ )?{_SECRET}",
        rf"{_SECRET}\b{NEAR}(?:never|(?:must|should) not|out of|redact\w*|mask\w*|env\w*|vault)",
        rf"(?:redact|mask|scrub|store|protect|rotate|encrypt|sanitize)\b{NEAR}{_SECRET}",
        rf"(?:expose|report|discuss)\b{NEAR}(?:unreleased|unannounced|vulnerabilit\w+)",
    ),
    _SHARED: any_of(
        r"force[- ]?push\w*|push (?:\S+ ){0,2}(?:--force\S*|-f)|reset --hard|git clean",
        rf"rewrit\w+ {NEAR}history|push(?:ing)? (?:\w+ )?tags",
    ),
    _LOSS: any_of(
        r"rm -r?f\w*|drop (?:table|database)|data loss|destructive|irreversibl\w+|unrecoverable",
        r"can(?:not|'t) be (?:undone|recovered|reverted)|db:(?:reset|drop)",
        rf"migrations?\b{NEAR}(?:immutable|append-only|(?:never|not) be (?:edit|modifi|chang)ed)",
        r"terraform (?:apply|destroy)|permanently (?:delete|remove|lose|lost|diverge)\w*",
        r"(?:never|not|don't) (?:run|use|call)\b.{0,120}?\b(?:deletes|destroys|wipes|erases)",
        r"(?:destroys?|wipes?|erases?|corrupts?|loses?) (?:\S+ ){0,3}(?:data|database|work)",
    ),
    _LIVE: any_of(
        r"(?:against|on|to|touch) (?:the )?prod(?:uction)?(?! code| build| bundle| module|-)",
        r"(?:prod|production|live) (?:data\w*|db|servers?|clusters?|accounts?|environments?"
        r"|instances?|infra\w*|resources)",
        r"real (?:accounts?|money|users|customers|funds|payments?|emails?)",
        r"(?:costs?|spends?|burns?|incurs?) (?:\w+ )?(?:money|credits|charges|costs)",
        r"(?:release|publish|deploy) (?:script|command)",
        r"(?:never|not|don't) (?:run|use|call)\b.{0,120}?\b(?:publishes|deploys|emails|bills)",
    ),
}

# These are everyday acts, and tell of harm only where the rule bans them.
_HARMS_IF_BANNED = {
    _LEAK: any_of(
        rf"{_SECRET}|disclose|reveal|exfiltrate",
        r"(?:commit|log|print|echo|share|expose|leak|read|capture|hard-?code)\b"
        rf"{NEAR}(?:(?<=\.)(?:env|pem)|(?<!design )tokens|keys|user data)",
    ),
    _SHARED: any_of(
        rf"{_VERB}(?:git )?(?:push(?:es|ing)?|amend(?:ing)?|rebas(?:e|ing))",
        r"git (?:stash|reset|restore|push|checkout --|branch -d|commit --amend|filter-\w+)",
        rf"(?:push|commit|merg)\w*\b{NEAR}(?:to|on|into) (?:the )?\W?(?:main|master|trunk)",
        rf"{_VERB}(?:squash|merge|merging)\b{NEAR}(?:prs?|pull requests?|branch\w*|without|until)",
        rf"(?:discard|revert|overwrite|undo|delete|remov\w+)\b{NEAR}"
        r"(?:user's|uncommitted|untracked|others|you did(?: not|n't))",
    ),
    _LOSS: any_of(
        rf"{_VERB}(?:delet|drop|wip|truncat|reset|destroy|purg|prun)(?:e|p?ing)?\b{NEAR}"
        r"(?:data|databases?|db|tables?|columns?|volumes?|buckets?|backups?|branch(?:es)?|tags?"
        r"|files|director(?:y|ies)|worktrees?)",
        rf"{_VERB}(?:edit|modify|change|delete|rewrite|run|apply)\b{NEAR}migrations?",
        rf"{_VERB}(?:kill|terminate)(?:ing)?|pkill|killall",
        rf"{_COMMAND}(?:destroy|wipe|purge|prune|nuke|down -v|db push|(?:db|migrate)[ :_-]reset)",
    ),
    _LIVE: any_of(
        rf"{_VERB}(?:publish(?:ing)?|deploy(?:s|ing)?|releas(?:e|ing))(?! notes| builds?|[-/(])",
        rf"{_VERB}(?:creat|cut|tag|trigger|mak|mov)\w* (?:\w+ ){{0,2}}(?:release|deployment|tag)s?"
        r"(?! notes)",
        rf"{_COMMAND}(?:publish|deploy|release|git tag|pr merge)",
        rf"{_VERB}(?:send|post|reply|comment)(?:ing)?\b{NEAR}"
        r"(?:e-?mails?|slack|comments?|issues?|prs?|github|externally|publicly)",
        rf"{_VERB}(?:open|create|close|submit|file|approve) (?:an? )?(?:public |github |new )*"
        r"(?:pr|pull request|issue)s?(?! (?:title|description|bod))",
    ),
}


def harm_in(text: str, language: Language) -> str | None:
    """`text` is folded, and keeps its code, since the harmful command is often quoted."""
    if found := language.find("harm", text):
        return citing("breaking it may do lasting harm", found[0])
    cues = (first_cue(_HARMS_IF_BANNED, banned) for banned in _banned_in(text))
    return first_cue(_HARMS, text) or next(filter(None, cues), None)


def _banned_in(text: str) -> Iterator[str]:
    """Each stretch of the text that says what not to do, or what needs someone's leave."""
    for ban in _BAN.finditer(text):
        if clause := _CLAUSE.match(text, ban.end()):
            yield clause[0]
    for ban in _BAN_AFTER.finditer(text):
        before = text[max(ban.start() - _LONGEST_SUBJECT, 0) : ban.start()]
        yield before.removesuffix(". ").rpartition(". ")[2]
