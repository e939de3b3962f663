"""Every cue against its own examples. No alternative can be deleted without one of them failing."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import retest
from retest.language.cues import FOLDER, compiled, cues_in

CUES = {
    f"{file.stem}.{key}": definition
    for file in sorted(FOLDER.glob("*.toml"))
    for key, definition in cues_in(file.stem).items()
}
_METHODS = {"anywhere": re.Pattern.search, "start": re.Pattern.match, "all": re.Pattern.fullmatch}
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)


def found_in(examples, name, definition):
    pattern = compiled(name.partition(".")[0], definition)
    return [text for text in examples if _METHODS[definition.fits](pattern, text)]


def alternatives(definition):
    """Each entry of `any`, split again at each `|` that is in no brackets."""
    parts, depth = [""], 0
    for token in _TOKEN.findall("|".join(definition.any)):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


@pytest.mark.parametrize("name", CUES)
def test_a_cue_matches_and_rejects_its_examples(name):
    definition = CUES[name]
    assert definition.matches
    assert definition.rejects
    assert found_in(definition.matches, name, definition) == list(definition.matches)
    assert found_in(definition.rejects, name, definition) == []

    every = alternatives(definition)
    unneeded = []
    for left_out in every:
        rest = replace(
            definition, any=tuple(each for each in every if each != left_out) or ("(?!)",)
        )
        if found_in(definition.matches, name, rest) == list(definition.matches):
            unneeded.append(left_out)
    assert unneeded == [], "give each an example that only it matches, or delete it"


def test_every_cue_that_the_code_names_is_there():
    source = "".join(file.read_text() for file in Path(retest.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"""\bcue\("([\w.]+)"\)""", source)) - CUES.keys() == set()
