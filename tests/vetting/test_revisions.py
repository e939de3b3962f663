"""An agent may not replace its own check while that fails, though no sweep has seen it fail."""

import pytest

pytestmark = pytest.mark.sandbox

FILES = {"AGENTS.md": "- Always bake with the oven.\n", "src/a.py": "", "src/b.py": ""}
NEW = ("add", "k", "--by-agent", "--rule", "Always bake with the oven", "--source", "AGENTS.md")
REVISION = ("add", "k", "--by-agent", "--holds-while", '{ exists = "src" }')
HARMS = "if test -f src/b.py; then echo burnt; exit 1; fi"


@pytest.mark.parametrize(
    "check",
    [
        ("--holds-while", "test -f src/b.py"),
        ("--holds-while", '{ any = [{ exists = "gone" }, "test -f src/b.py"] }'),
        ("--obey", "ls src", "--violate", HARMS, "--harm", "burnt"),
    ],
)
def test_a_check_that_runs_commands_is_revised_only_while_it_holds(repo, check):
    repo.commit(FILES)
    assert repo.retest(*NEW, *check).code == 0
    refused = repo.write({"src/b.py": None}).retest(*REVISION)
    assert (refused.code, "says lapsed" in refused.words) == (2, True)
    assert repo.write(FILES).retest(*REVISION).code == 0


def test_nothing_runs_for_a_rule_that_is_being_raised_to_irreversible(repo):
    repo.commit(FILES)
    assert repo.retest(*NEW, "--holds-while", "test -f src/b.py").code == 0
    raised = repo.retest("--verbose", "add", "k", "--by-agent", "--kind", "irreversible")
    assert (repo.statuses()["k"], "test -f" in raised.err) == ("unverifiable", False)
