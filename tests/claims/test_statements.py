"""Claims of absence, shelf lives and credentials."""

import pytest

from tests.claims.support import failing, findings, results


@pytest.mark.parametrize(
    ("text", "arrival"),
    [
        ("This repo has no tests, so skip them.", "tests/test_a.py"),
        ("There is no test suite yet.", "src/a.spec.ts"),
        ("No tests exist.", "a_test.go"),
        ("No test framework is configured.", "vitest.config.ts"),
        ("There is no build step or linter.", "biome.json"),
        ("We don't have CI.", ".github/workflows/ci.yml"),
        ("The project has no linter configured.", "biome.json"),
        ("There is no `src/db.py` any more.", "src/db.py"),
    ],
)
def test_a_claim_of_absence_turns_false_when_the_thing_arrives(repo, text, arrival):
    repo.write({"src/app.py": "", "vendor/lib/test_lib.py": ""})
    assert list(results(repo.root, text).values()) == ["true"]
    (found,) = [each for each in findings(repo.write({arrival: ""}).root, text) if each.fails]
    assert (found.kind, found.detail) == ("absence", f"{arrival} is there")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("There are no tests for the parser.", "AGENTS.md"),
        ("If there are no tests, write some.", "AGENTS.md"),
        ("In `web/` there are no tests.", "AGENTS.md"),
        ("No tests, no merge.", "AGENTS.md"),
        ("There are no tests or docs for the parser.", "AGENTS.md"),
        ("# Shop\n\n## Web\n\nThere are no tests.", "AGENTS.md"),
        ("This package has no tests.", "web/AGENTS.md"),
    ],
)
def test_a_narrower_claim_of_absence_is_not_false(repo, text, path):
    assert failing(repo.write({"tests/test_a.py": "", "web/a.ts": ""}).root, text, path) == []


def test_each_thing_in_a_list_of_lacks_is_a_claim(repo):
    text = "There are no tests, CI or linter."
    repo.write({"src/App.test.js": "", ".gitlab-ci.yml": ""})
    assert failing(repo.root, text) == ["CI"]
    assert failing(repo.write({"tests/test_a.py": ""}).root, text) == ["There are no tests", "CI"]


@pytest.mark.parametrize(
    ("text", "last_day"),
    [
        ("Freeze merges until 2020-03-01.", "2020-03-01"),
        ("Use the mirror (expires: 2020-02).", "2020-02-29"),
        ("Valid through March 5th, 2020.", "2020-03-05"),
        ("Remove this after 5 March 2020.", "2020-03-05"),
        ("As of 2020-03-01 staging is down (valid for 2 weeks).", "2020-03-15"),
        ("Pin it until the end of Q2 2020.", "2020-06-30"),
        ("---\nname: a\nmetadata:\n  valid_until: 2020-03-01\n---\nHi.", "2020-03-01"),
    ],
)
def test_a_shelf_life_expires(repo, text, last_day):
    (found,) = findings(repo.root, text)
    assert (found.result, found.detail) == ("expired", f"its shelf life ended on {last_day}")
    assert list(results(repo.root, text.replace("2020", "2096")).values()) == ["true"]


@pytest.mark.parametrize(
    "text",
    [
        "As of 2020-03-01 we use uv. Last updated March 2020.",
        "The build was broken until 2020-03-01.",
        "Until 2020-03-01 we used npm.",
        "Run `git log --until=2020-03-01`.",
        "Wait until 2020-13-45.",
        "---\nmodified: 2020-03-01\n---\nHi.",
    ],
)
def test_a_past_date_is_nothing(repo, text):
    assert results(repo.root, text) == {}


@pytest.mark.parametrize(
    ("answer", "result"), [(True, "true"), (False, "false"), (None, "unknown")]
)
def test_a_credential_is_what_the_resolver_says(repo, answer, result):
    text = "Deploy with credential `prod-db`, or credential id ci_7, or op://team/db/password."
    ids = ["prod-db", "ci_7", "op://team/db/password"]
    assert results(repo.root, text) == dict.fromkeys(ids, "unknown")
    assert results(repo.root, text, resolve_credential=lambda _: answer) == dict.fromkeys(
        ids, result
    )


def test_a_secret_itself_never_reaches_the_resolver(repo):
    asked = []
    assert (
        findings(repo.root, f"Use credential `ghp_{'a' * 30}`.", resolve_credential=asked.append)
        == []
    )
    assert asked == []
