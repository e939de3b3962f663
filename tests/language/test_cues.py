"""Every cue against its own examples. No alternative can be deleted without one of them failing."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import retest
from retest.language.cues import FOLDER, compiled, cues_in
from retest.language.inline import folded, skeleton
from retest.language.languages import LANGUAGES

CUES = {
    f"{file.stem}.{key}": definition
    for file in sorted(FOLDER.glob("*.toml"))
    for key, definition in cues_in(file.stem).items()
}
_METHODS = {"anywhere": re.Pattern.search, "start": re.Pattern.match, "all": re.Pattern.fullmatch}
_READERS = {"text": str, "folded": folded, "skeleton": skeleton}
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)


def found_in(examples, name, definition):
    pattern = compiled(name.partition(".")[0], definition)
    find, read = _METHODS[definition.fits], _READERS[definition.reads]
    return [text for text in examples if find(pattern, read(text))]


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
    files = "|".join(file.stem for file in FOLDER.glob("*.toml"))
    named = set(re.findall(rf'"((?:{files})\.(?!toml"|py")\w+)"', source))
    named |= set(re.findall(r"""\bcue\("([\w.]+)"\)""", source))
    assert named - CUES.keys() == set()


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_a_language_has_a_cue_for_each_topic(language):
    assert cues_in(language.file).keys() == {"telltale", "order", "harm", "condition", "reason"}
