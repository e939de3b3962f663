import pytest

from retest.probes import Task, observe_all
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from tests.derived.looking import derived, outcome

FILES = {
    "Makefile": "man docs:\n",
    "web/package.json": '{"name": "web", "scripts": {"dev": "vite"}}',
    "sdk/Makefile": "include $(SDK)/rules.mk\n",
}


@pytest.mark.parametrize(
    ("task", "expected", "detail"),
    [
        ("make docs", "holds", "Makefile defines docs"),
        ("cd web && npm run dev", "holds", "web/package.json defines dev"),
        ("pnpm --filter web dev", "holds", "web/package.json defines dev"),
        ("make lint", "lapsed", "no target lint in Makefile"),
        ("just lint", "lapsed", "no justfile in the root"),
        ("make -C sdk lint", "inconclusive", "includes $(SDK)/rules.mk"),
    ],
)
def test_a_task_is_sought_where_its_runner_would_seek_it(repo, task, expected, detail):
    seen = observe_all([Task(task)], Repo(WorkTree(repo.write(FILES).root)))
    assert seen.outcome == expected
    assert detail in seen.detail


@pytest.mark.parametrize("task", ["pytest", "make", "make a b", "make a; make b"])
def test_what_is_not_one_task_is_refused(repo, task):
    entry = f'[directive.a]\nrule = "Lint."\nholds_while = {{ task = "{task}" }}'
    reply = repo.write({"retest.toml": entry}).retest("status")
    assert reply.code == 2
    assert "is not a call of one task" in reply.words


def test_a_rule_keeps_its_target_when_that_comes_to_share_a_line(repo):
    text = "Run `make docs` to regenerate the manual."
    repo.commit({"AGENTS.md": text, "Makefile": "docs:\n\tsphinx\n"})
    first = derived(repo, text)
    repo.commit({"Makefile": "man docs:\n\tsphinx\n"})
    assert (outcome(repo, first), derived(repo, text).fingerprint) == ("holds", first.fingerprint)
    assert outcome(repo.write({"Makefile": "man:\n"}), first) == "lapsed"
