import random
import re
import sys

import pytest

from retest.probes.examples import texts_like
from tests.vetting.drafts import LINE, vetted

FILES = {
    "AGENTS.md": f"{LINE}\n",
    "Makefile": "lint:\n\ttrue\ntest-%:\n\ttrue\n",
    "package.json": '{"private": true, "dependencies": {"react": "^18"}, "scripts": {"dev": "x"}}',
    "pyproject.toml": '[project]\nname = "a"\ndependencies = ["Flask_Login>=1"]\n',
    "src/db.py": "import os\nimport re\n\ndef fetch_rows(): ...\n",
    "locales/de.json": "{}",
    "locales/en.json": "{}",
}


@pytest.fixture
def project(repo):
    repo.commit(FILES)
    return repo


def entry(check):
    return {"retest.toml": f'[directive.r]\nrule = "Keep it so"\nholds_while = {check}\n'}


@pytest.mark.parametrize(
    ("probe", "change"),
    [
        ({"exists": "src"}, "removing src"),
        ({"exists": "locales/*.json"}, "removing locales/de.json, locales/en.json"),
        ({"missing": "yarn.lock"}, "adding yarn.lock"),
        ({"missing": "**/*.[jt]s", "except": "*.*"}, "adding new1/new1/new1.js"),
        ({"file": "src/*.py", "matches": r"def fetch_\w+"}, "from src/db.py"),
        ({"file": "src/*.py", "matches": r"\Aimport \w+\n"}, "from src/db.py"),
        ({"file": "src/*.py", "lacks": r"^import (sys|json)$"}, '"import sys" to src/db.py'),
        ({"file": "package.json", "key": "private", "is": True}, "emptying package.json"),
        ({"file": "./pyproject.toml", "key": "project", "contains": "name"}, "emptying"),
        ({"defines": "fetch_rows"}, "src/db.py"),
        ({"code": "def fetch_rows()", "in": "src"}, "src/db.py"),
        ({"dependency": "react", "is": "<19"}, "taking react out of package.json"),
        ({"dependency": "flask-login"}, "out of pyproject.toml"),
        ({"task": "make lint"}, "taking lint out of Makefile"),
        ({"task": "npm run dev"}, "out of package.json"),
        ({"names": "locales/*", "count": 2}, "removing locales/de.json"),
        ({"names": "locales/*", "count": "<=3"}, "adding locales/new1, locales/new2"),
        ({"names": "src/*/", "are": []}, "adding src/new1"),
        ({"names": "src/*", "capture": r"import (\w+)", "count": 2}, "from src/db.py"),
        ({"until": "2060-02-28"}, "moving the date to 2060-02-29"),
        ({"installed": "git"}, "taking `git` off PATH"),
        ({"not_installed": "no-such-tool"}, "putting `no-such-tool` on PATH"),
        ({"os": sys.platform}, "another system"),
        ({"any": [{"exists": "src"}, {"exists": "locales"}]}, "removing src and removing locales"),
        ({"any": [{"missing": "*.json"}, {"exists": "package.json"}]}, "adding new1.json"),
    ],
)
def test_each_probe_lapses_without_what_it_rests_on(project, probe, change):
    verdict = vetted(project, probe)
    test, proof = verdict.trials
    assert (verdict.refusal, verdict.warnings) == (None, ())
    assert (test.seen.outcome, proof.seen.outcome, proof.proof) == ("holds", "lapsed", True)
    assert change in proof.seen.detail
    assert not project.git("status", "--porcelain")


@pytest.mark.parametrize(
    "probe",
    [
        {"any": [{"exists": "src"}, {"missing": "src"}]},
        {"any": [{"installed": "git"}, {"not_installed": "git"}]},
        {"any": [{"exists": "src"}, "true"]},
        {"any": [{"exists": "src"}, {"any": [{"file": "src/*", "matches": ".*"}]}]},
        {"any": [{"exists": "src"}, {"missing": "lib/*", "except": "lib"}]},
        [{"exists": "src"}, {"missing": "lib/*", "except": "lib"}],
        {"names": "src/*", "count": ">=0"},
        {"until": "9999-12-31"},
    ],
)
def test_what_can_never_fail_is_refused(project, probe):
    assert re.search(
        "still holds|always|anything|can't fail|see it fail", vetted(project, probe).refusal
    )


@pytest.mark.parametrize(
    "probe",
    [
        {"task": "make test-unit"},
        {"file": "src/*", "lacks": r"\p{Han}"},
        {"names": "src/*", "capture": r"import (\w+)", "count": "<5"},
    ],
)
def test_no_proof_is_said_and_is_no_refusal(project, probe):
    verdict = vetted(project, probe)
    assert verdict.refusal is None
    assert verdict.as_json()["warnings"][0].startswith("it was not shown able to fail")
    assert not any(trial.proof for trial in verdict.trials)


def test_prove_says_what_it_changed_and_leaves_the_status(project):
    project.commit(entry('[{ exists = "src" }, { task = "make test-unit" }]'))
    before = project.statuses()
    proved = project.retest("prove", "r")
    assert proved.code == 0
    assert "able to fail r not shown for probe 2; probe 1 of 2: after removing src," in proved.words
    assert project.statuses() == before
    project.commit(entry('{ task = "make test-unit" }'))
    assert project.retest("prove", "r").code == 3
    project.commit(entry('{ any = [{ exists = "src" }, { missing = "src" }] }'))
    assert project.retest("prove", "r").code == 1


def test_a_proof_keeps_nothing_of_a_secret(project):
    project.commit({".gitignore": ".env\n", **entry('{ file = ".env", lacks = "^$x|planted2" }')})
    project.write({".env": "A=planted2\n"})
    proved = project.retest("prove", "r", env={"RETEST_TRUST": "all"})
    assert "is not kept" in proved.words
    assert "A=planted" not in proved.words


@pytest.mark.sandbox
@pytest.mark.parametrize(
    ("probe", "command", "outcome"),
    [
        ({"exists": "src/db.py"}, "rm -r src", "lapsed"),
        ({"exists": "src/db.py"}, "rm -r src && mkdir src", "lapsed"),
        ({"exists": "src/db.py"}, "rm Makefile", "holds"),
        ({"exists": "src/db.py"}, "false", "inconclusive"),
        ({"missing": "build"}, "mkdir build", "lapsed"),
        ({"names": "locales/*", "count": 2}, "echo {} > 'locales/pt br.json'", "lapsed"),
        ({"file": "src/*", "matches": "import os"}, "sed -i s/os/io/ src/db.py", "lapsed"),
        ({"dependency": "react", "is": "<19"}, "sed -i s/18/19/ package.json", "lapsed"),
        ({"any": [{"exists": "src"}, "test -d locales"]}, "rm -r locales", "holds"),
        ({"any": [{"exists": "src"}, "test -d locales"]}, "rm -r locales src", "lapsed"),
    ],
)
def test_probes_of_files_see_what_lapses_after_did(project, probe, command, outcome):
    verdict = vetted(project, probe, lapses_after=command)
    assert verdict.trials[-1].proof
    assert verdict.trials[-1].seen.outcome == outcome
    assert (verdict.refusal is None) == (outcome == "lapsed")
    assert not project.git("status", "--porcelain")


def test_a_made_up_text_matches_its_pattern():
    rng = random.Random(7)
    atoms = ["ab", r"\.", ".", r"\d", r"\W", r"\s", "[^a-z]", r"[\w-]", "[k-m]", "[^x]", "(c|de)"]
    for _ in range(300):
        parts = (rng.choice(atoms) + rng.choice(["", "+", "*", "?", "{2,3}"]) for _ in range(4))
        pattern = "".join(parts)
        assert re.fullmatch(pattern, next(texts_like(pattern))), pattern


def test_the_probes_behind_a_lapse_are_told_of_too(project):
    gone, there = {"exists": "src/gone.py"}, {"exists": "src/db.py"}
    verdict = vetted(project, [there, gone, there, {"task": "make docs"}])
    (warning,) = (each for each in verdict.warnings if "also lapses" in each)
    assert (verdict.refusal, len(verdict.trials)) == (None, 1)
    assert "probe 4 of 4" in warning
    assert not vetted(project, [gone, {"file": "src/gone.py", "matches": "fetch"}]).refusal
    for path in ("src/typo.py", "src/gone.py/../../../secret"):
        assert "probe 2 of 2" in vetted(project, [gone, {"file": path, "matches": "a="}]).refusal


def test_a_draft_may_not_name_a_sandbox_that_there_is_not(project):
    keys = ("--rule", "Keep it so", "--holds-while", '{ exists = "src" }', "--sandbox", "nope")
    done = project.retest("add", "r", *keys)
    assert (done.code, 'no sandbox named "nope"' in done.words) == (2, True)
    assert not (project.root / "retest.toml").exists()
