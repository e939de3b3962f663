import re
import tomllib
from pathlib import Path

import pytest

from retest.repo.code.definitions import can_outline, outline, split_name
from retest.repo.code.languages import language_of, languages

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text())


def is_defined(name, path):
    name = split_name(name)
    found = outline(SAMPLES[path]["text"], language_of(path), path, name[-1])
    return any(each.answers_to(name) for each in found.definitions)


@pytest.mark.parametrize("path", SAMPLES)
def test_each_definition_is_found(path):
    assert [name for name in SAMPLES[path]["defines"].split() if not is_defined(name, path)] == []


@pytest.mark.parametrize("path", SAMPLES)
def test_nothing_else_is_taken_for_one(path):
    sample = SAMPLES[path]
    defined = {split_name(name)[-1] for name in sample["defines"].split()}
    others = {*re.findall(r"[A-Za-z_]\w*", sample["text"]), *sample.get("lacks", "").split()}
    assert [name for name in others - defined if is_defined(name, path)] == []


@pytest.mark.parametrize("path", SAMPLES)
def test_sound_code_has_nothing_unclear(path):
    assert outline(SAMPLES[path]["text"], language_of(path), path).unclear == []


def test_every_language_that_is_outlined_has_a_sample():
    assert set(map(language_of, SAMPLES)) == set(filter(can_outline, languages()))
