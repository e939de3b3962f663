"""A rule's guards, as people and programs are told of them."""

import pytest

from retest.config.guards import read_guards

ENTRY = """
    [directive.no-force]
    rule = "Never force-push."
    guard = [{ runs = "git push", with = ["--force", "-f"] }, { says = '<b>|`x`|@ada' }]

    [directive.plain]
    rule = "Keep names short."
    """
REFUSES = "refuses `git push` with `--force` or `-f`"


@pytest.fixture
def guarded(repo):
    repo.commit({"retest.toml": ENTRY})
    return repo


def listed(repo):
    rules = repo.retest("status", "--all", "--json").json["directives"]
    return {rule["id"]: rule["guards"] for rule in rules}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"runs": "rm", "without": ["-i"]}, "refuses `rm`, unless it has `-i`"),
        ({"edits": "a/**", "action": "remind"}, "reminds the agent at an edit to `a/**`"),
        (
            {"edits": "a", "then": "make"},
            "refuses the end of a turn that edited `a` and did not then run `make`",
        ),
        ({"tool": "deploy"}, "refuses every call of `deploy`"),
        ({"tool": "read", "matches": "env"}, "refuses a call of `read` whose input matches `env`"),
        (
            {"says": "done", "without": "ran"},
            "refuses the end of a turn whose text matches `done` and not `ran`",
        ),
    ],
)
def test_each_form_has_plain_words_and_is_written_as_it_was_read(table, words):
    (guard,) = read_guards(table, ("guard",))
    assert (guard.in_words, guard.written()) == (words, table)


def test_show_and_status_tell_of_them(guarded):
    assert f"Guard {REFUSES}" in guarded.retest("show", "no-force").words
    assert guarded.retest("status").words.count("guarded") == 1
    assert listed(guarded) == {
        "no-force": [{"runs": "git push", "with": ["--force", "-f"]}, {"says": "<b>|`x`|@ada"}],
        "plain": [],
    }


def test_a_retired_rule_is_not_shown_as_guarded(guarded):
    guarded.retest("supersede", "no-force", "--by", "plain", "--note", "merged")
    assert listed(guarded) == {"no-force": [], "plain": []}
    assert "Guard" not in guarded.retest("show", "no-force").words


def test_reports_tell_of_them_and_keep_a_pattern_as_text(guarded, tmp_path):
    for name in ("report.md", "report.html"):
        assert guarded.retest("report", "-o", tmp_path / name).code == 0
    markdown, page = ((tmp_path / name).read_text() for name in ("report.md", "report.html"))
    assert f"Its guard {REFUSES}." in markdown
    assert "It refuses <code>git push</code> with <code>--force</code>" in page
    assert "&lt;b&gt;|`x`|@ada" in page
