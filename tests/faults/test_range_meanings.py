"""A manifest's range means what its own ecosystem takes it to mean."""

import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from retest.model.versions import in_range
from retest.probes import Dependency
from retest.probes.base import observe_all
from retest.repo.view import Repo
from tests.faults.dependency_support import Texts, locked_by, outcomes, pyproject


def python(range, version):
    lock = f'[[package]]\nname = "frob"\nversion = "{version}"\n'
    return {"pyproject.toml": pyproject(f"frob{range}"), "uv.lock": lock if version else ""}


def poetry(range, version):
    manifest = f'[tool.poetry.dependencies]\nfrob = "{range}"'
    return {"pyproject.toml": manifest, "poetry.lock": python("", version)["uv.lock"]}


def conda(range, version):
    lock = f"package:\n- name: frob\n  version: '{version}'\n"
    return {"environment.yml": f"dependencies:\n- frob{range}", "conda-lock.yml": lock}


def bundler(range, version):
    return {"Gemfile": f'gem "frob", "{range}"', "Gemfile.lock": f"GEM\n    frob ({version})"}


def composer(range, version):
    lock = {"packages": [{"name": "acme/frob", "version": version}]}
    manifest = {"require": {"acme/frob": range}}
    return {"composer.json": json.dumps(manifest), "composer.lock": json.dumps(lock)}


def cargo(range, version):
    lock = python("", version)["uv.lock"]
    return {"Cargo.toml": f'[dependencies]\nfrob = "{range}"', "Cargo.lock": lock}


def npm(range, version):
    lock = {"packages": {"node_modules/frob": {"version": version}}}
    manifest = {"dependencies": {"frob": range}}
    return {"package.json": json.dumps(manifest), "package-lock.json": json.dumps(lock)}


def seen(files, wanted):
    name = "acme/frob" if "composer.json" in files else "frob"
    return observe_all([Dependency(name, wanted)], Repo(Texts(files)))


@pytest.mark.parametrize(
    ("project", "range", "admitted", "refused"),
    [
        (python, ">4.2", "4.2.11", "4.2.0"),
        (python, "!=4.2", "4.2.1", "4.2.0"),
        (python, "<=4.2", "4.2.0", "4.2.1"),
        (python, "==4.2", "4.2.0+cpu", "4.2.1"),
        (python, ">4.2.post1", "4.2.post2", "4.2.post1"),
        (python, ">=4.2a1", "4.2b1", "4.2.dev1"),
        (python, ">=4.*", "4.2.1", "3.9"),
        (poetry, ">1", "1.17.0", "1.0.0"),
        (poetry, "1.2", "1.2.0", "1.2.1"),
        (poetry, "~1.2 || ^3", "3.9.0", "1.3.0"),
        (conda, "=1.2", "1.2.9", "1.3.0"),
        (conda, "==1.2", "1.2.0", "1.2.1"),
        (conda, " >1.2,<2.0a0", "1.2.1", "2.0.0"),
        (conda, "=1.2.3=py311_0", "1.2.3", "1.2.4"),
        (conda, " 1.2.*|1.4.* py311_0", "1.4.1", "1.3.0"),
        (bundler, "> 7.0", "7.0.8", "7.0.0"),
        (bundler, "!= 7.0", "7.0.8.1", "7.0"),
        (bundler, "~> 7.0", "7.2.0", "8.0.0"),
        (composer, ">7.0", "7.0.8", "7.0.0"),
        (composer, "~7.0@beta", "7.2.0", "8.0.0"),
        (composer, "1.0 - 2.0", "2.0.9", "2.1.0"),
        (composer, "7.0.x-dev", "7.0.1", "7.1.0"),
        (cargo, ">1.2", "1.3.0", "1.2.9"),
        (cargo, "1.2, <1.5", "1.4.0", "1.5.0"),
        (cargo, "1.2.*", "1.2.7", "1.3.0"),
        (cargo, "0.9.0+wasi", "0.9.1+wasi", "0.10.0"),
        (npm, ">1.2", "1.3.0", "1.2.9"),
        (npm, "~>1.2", "1.2.9", "1.3.0"),
        (npm, "^1.0.0-insiders.3", "1.2.0", "2.0.0"),
    ],
)
def test_a_lock_file_decides_while_the_manifest_admits_it(project, range, admitted, refused):
    assert f"frob {admitted}, within" in seen(project(range, admitted), "*").detail
    assert " requires " in seen(project(range, refused), "*").detail


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_greater_than_a_partial_version(repo, tool):
    assert outcomes(locked_by(tool, repo), "six", "<2", ">=2") == "holds lapsed"


def test_the_users_own_range_still_names_a_series():
    files = python("", "4.2.11")
    assert seen(files, ">4.2").outcome == "lapsed"
    assert seen(files, "<=4.2").outcome == "holds"
    assert seen(python("", "1!4.2"), "4.2").outcome == "holds"


def test_with_no_lock_file():
    assert seen(python(">4.2", ""), "<4.3").outcome == "inconclusive"
    assert seen(python("==4.2", ""), "4.2.0").outcome == "holds"
    assert seen(python("<=4.2", ""), ">=4.2.1").outcome == "lapsed"


numbers = st.lists(st.sampled_from("012"), min_size=1, max_size=3).map(".".join)
stages = st.sampled_from(["", "", "", "a1", "rc1", ".post1", ".dev1"])
versions = st.builds(str.__add__, numbers, stages)
terms = st.one_of(
    st.builds(str.__add__, st.sampled_from(["<", "<=", ">", ">=", "==", "!="]), versions),
    st.builds("~=1.{}".format, versions),
    st.builds("{}{}.*".format, st.sampled_from(["==", "!="]), numbers),
)
ranges = st.lists(terms, min_size=1, max_size=3).map(",".join)
wishes = st.builds(str.__add__, st.sampled_from(["", "<", "<=", ">", ">=", "!="]), numbers)
RELEASES = [".".join(each) for each in product("0123", repeat=3)]


@settings(max_examples=300, derandomize=True)
@given(ranges, versions, wishes)
def test_a_locked_version_decides_just_when_packaging_admits_it(range, version, wanted):
    result = seen(python(range, version), wanted)
    is_admitted = SpecifierSet(range).contains(version, prereleases=True)
    assert result.detail.startswith("uv.lock has") == is_admitted
    if is_admitted:
        assert result.outcome == ("holds" if in_range(version, wanted) else "lapsed")


@settings(max_examples=300, derandomize=True)
@given(ranges, wishes)
def test_a_range_alone_is_sure_only_if_every_release_that_packaging_admits_agrees(range, wanted):
    result = seen(python(range, ""), wanted)
    answers = {in_range(each, wanted) for each in SpecifierSet(range).filter(RELEASES)}
    if result.outcome == "lapsed":
        assert True not in answers
    elif result.outcome == "holds":
        assert True in answers if "starts within" in result.detail else False not in answers
