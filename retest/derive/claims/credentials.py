"""Ids of credentials, which only the user's own command can look up."""

import re
from collections.abc import Callable, Iterator

from retest.derive.claims.passages import Passage
from retest.derive.claims.path_names import is_file_name
from retest.model.finding import Finding, Result
from retest.model.output import masked

Resolver = Callable[[str], bool | None]

_ID = r"\w[\w./:@-]{1,200}(?<![.:])"
_CREDENTIAL = re.compile(
    rf"\b(?:credentials?(?:[ _-]?id)?|(?:secret|vault item|api key)[ _-](?:id|named))"
    rf"\**[ :=]+(?:is )?\**`({_ID})`"
    rf"|\b(?:credential|secret)[ _-]?id\**[ :=]+(?:is )?(?=[\w-]{{0,40}}[\d_-])({_ID})"
    rf"|`({_ID})` credential\b(?! (?:helper|provider|type|store|file))"
    rf"|\b((?:op://|arn:aws:secretsmanager:){_ID})",
    re.IGNORECASE,
)
_VERDICTS = {
    True: (Result.TRUE, "the resolve_credential command finds it"),
    False: (Result.FALSE, "the resolve_credential command does not find it"),
    None: (Result.UNKNOWN, "no trusted resolve_credential command could look it up"),
}


def credential_claims(passage: Passage, resolve: Resolver | None) -> Iterator[Finding]:
    for found in _CREDENTIAL.finditer(passage.block.text):
        mention = passage.at(*found.span(found.lastindex or 0))
        is_secret = masked(mention.text) != mention.text  # neither shown nor passed on
        if not (is_secret or is_file_name(mention.text)):
            verdict = _VERDICTS[resolve(mention.text) if resolve else None]
            yield mention.finding("credential", *verdict, portable=False)
