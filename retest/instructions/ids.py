"""Ids that a person can read and type, and that depend only on what a rule says."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from retest.model.directive import Directive, digest, plain

_LONGEST_SLUG = 24
_FILLER = re.compile(
    r"a|an|the|to|of|in|on|at|by|for|from|with|and|or|is|are|be|it|its|this|that|these|you|your"
    r"|we|our|any|all|please|always|should|must|when|if|as|do|important|note|critical"
)


def directive_id(rule: str) -> str:
    """The rule's first telling words, and a hash of all of them: `never-force-push-3fa9`."""
    words = re.findall(r"[^\W_]+", re.sub("['\u2019]", "", rule).casefold())
    typeable = unicodedata.normalize("NFKD", " ".join(words[:30])).encode("ascii", "ignore")
    slug = ""
    for word in typeable.decode().replace("do not ", "dont ").split():
        if slug and len(slug) + len(word) > _LONGEST_SLUG:
            break
        if not _FILLER.fullmatch(word):
            slug += word[:_LONGEST_SLUG] + "-"
    return (slug or "rule-") + digest("".join(words))[:4]


def with_unique_ids(directives: Sequence[Directive]) -> tuple[Directive, ...]:
    """Lengthens ids that clash, in a way that does not depend on the order of the lines."""
    wordings = defaultdict(set)
    for directive in directives:
        wordings[directive.id].add(_wording(directive))
    seen: Counter[str] = Counter()
    unique = []
    for directive in directives:
        name = directive.id
        if len(wordings[name]) > 1:
            name += digest(_wording(directive))[:4]
        if seen[name] and directive.source:  # the same rule again
            name = id_of_copy(name, directive.source.path)
        seen[name] += 1
        unique.append(replace(directive, id=name if seen[name] == 1 else f"{name}-{seen[name]}"))
    return tuple(unique)


def id_of_copy(id: str, path: str) -> str:
    return f"{id}-{digest(path)[:3]}"


def _wording(directive: Directive) -> str:
    return plain(directive.rule).casefold().rstrip(".")
