import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sarif.loader import load_sarif_file

from retest.reports.markdown import inline
from retest.reports.prose import pieces
from tests.reports.rig import HOSTILE, RULES, bakery, hostile, lapsing, remember

FORMATS = ("html", "markdown", "sarif")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def sarif_results(repo, *arguments):
    return repo.retest("report", "--format", "sarif", *arguments).json["runs"][0]["results"]


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


@pytest.mark.parametrize(
    ("name", "start"), [("r.html", "<!doctype html>"), ("r.md", "# 1 of 6"), ("r.sarif", "{")]
)
def test_the_files_ending_picks_the_format(repo, name, start):
    reply = bakery(repo).retest("report", "-o", name)
    assert (reply.code, reply.out) == (0, "")
    assert (repo.root / name).read_text().startswith(start)


@pytest.mark.parametrize("format", FORMATS)
def test_a_project_with_no_rules_still_gets_a_report(repo, format):
    reply = repo.retest("report", "--format", format)
    assert reply.code == 0
    assert ('"results": []' if format == "sarif" else "No rules to report") in reply.out


@pytest.mark.parametrize(
    "name",
    ["AGENTS.md", "retest.toml", ".retest/evidence.db", ".retest/evidence.jsonl", "prices.sh/x"],
)
def test_a_report_never_replaces_what_it_is_made_from(repo, name):
    before = bakery(repo).statuses()
    reply = repo.retest("report", "-o", name)
    assert (reply.code, name in reply.words, repo.statuses()) == (2, True, before)


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_rule_that_was_put_back_says_who_reinstated_it(repo, format):
    bakery(repo).retest("withdraw", "migrate", "--note", "why")
    repo.retest("reinstate", "migrate", "--note", "why")
    assert "reinstated by Test" in repo.retest("report", "--format", format).out


def test_json_is_one_object_beside_the_file(repo):
    reply = bakery(repo).retest("report", "--json", "-o", "r.html")
    assert reply.json["directives"][0]["id"] == "migrate"
    assert reply.json["census"]["lapsed"] == 1
    assert (repo.root / "r.html").exists()
    assert repo.retest("report", "--json", "--format", "html").code == 2


@pytest.mark.parametrize("format", FORMATS)
def test_bad_configuration_is_in_the_report_and_the_exit_code(repo, format):
    repo.write({"AGENTS.md": RULES, "retest.toml": "[retest]\nbudgte = '1m'"})
    reply = repo.retest("report", "--format", format)
    assert (reply.code, "retest.toml:2" in reply.out) == (2, True)


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_says_when_sweeps_have_stopped(repo, format):
    lapsing(repo, 1)
    for days in range(30, 35):
        remember(repo, "r0", "holds", days)
    assert "Sweeps seem to have stopped" in repo.retest("report", "--format", format).out


def test_an_untested_project_is_not_called_clean(repo):
    assert repo.write({"AGENTS.md": RULES}).retest("report").out.startswith("# No rule has been")


def test_markdown_puts_review_first_with_both_arms_and_the_commands(repo):
    text = bakery(repo).retest("report", "--format", "markdown").out
    assert re.findall("^## (.*)", text, re.MULTILINE) == [
        "Needs review (1)",
        "Inconclusive (1)",
        "Census",
        "Holding (1)",
        "Never tested (1)",
        "Unverifiable by design (1)",
        "Preference (1)",
    ]
    for wanted in ("sh both.sh\nmigrated", "sh seed.sh\nseeded anyway", "retest withdraw migrate"):
        assert wanted in text


def test_machines_that_disagree_are_both_shown(repo):
    remember(bakery(repo), "migrate", "holds", machine="server")
    for format in ("markdown", "html"):
        text = repo.retest("report", "--format", format).out
        assert all(words in text for words in ("on laptop", "on server", "Machines disagree"))


def test_hostile_text_stays_text_in_markdown(repo):
    text = hostile(repo).retest("report").out
    tokens = MARKDOWN.parse(text)
    spans = [child for token in tokens for child in token.children or ()]
    kinds = {token.type for token in (*tokens, *spans)}
    assert not kinds & {"html_block", "html_inline", "link_open", "image"}
    assert HOSTILE in (span.content for span in spans)
    (fence,) = (token.content for token in tokens if token.type == "fence")
    assert f"# heading\n::error::no\n{HOSTILE}\n````" in fence


@given(st.text(st.sampled_from([*"`*_[]()<>&!#|~\\@:.-+=1a; \n", "\x1b", "é"]), max_size=30))
def test_any_text_renders_as_itself(text):
    expected = "".join(words for words, _, _ in pieces(text))
    tokens = MARKDOWN.parse(f"{inline(text)}x")
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {span.type for span in tokens[1].children} <= {"text", "code_inline"}
    assert "".join(span.content for span in tokens[1].children) == f"{expected}x"


@given(st.text(st.sampled_from("`*a /"), max_size=30))
def test_setting_code_apart_drops_only_its_marks(text):
    kept = "".join(words for words, _, _ in pieces(text))
    assert re.sub("[`*]", "", kept) == re.sub("[`*]", "", " ".join(text.split()))


def test_globs_are_not_taken_for_emphasis():
    assert list(pieces("skip **/*.ts and src/**")) == [("skip **/*.ts and src/**", False, False)]
    assert list(pieces("**Use `a*`**")) == [("Use ", False, True), ("a*", True, True)]


def test_markdown_notifies_nobody():
    assert inline("ask @team/core about #12") == "ask `@team/core` about `#12`"


def test_a_real_reader_finds_the_flags_in_the_sarif(repo):
    bakery(repo).retest("report", "-o", "r.sarif")
    records = load_sarif_file(str(repo.root / "r.sarif")).get_records()
    assert [(r["Tool"], r["Code"], r["Severity"], r["Location"], r["Line"]) for r in records] == [
        ("retest", "lapsed", "warning", "AGENTS.md", 3),
        ("retest", "inconclusive", "note", "AGENTS.md", 4),
    ]
    assert "retest confirm migrate" in records[0]["Description"]
    assert '""' not in (repo.root / "r.sarif").read_text().replace('\\"', "")


def test_a_confirmed_rule_leaves_the_sarif(repo):
    bakery(repo).retest("confirm", "migrate", "--note", "still wanted")
    assert [result["ruleId"] for result in sarif_results(repo)] == ["inconclusive"]


def test_a_withdrawn_rule_that_came_back_is_flagged_with_a_command_that_works(repo):
    repo.commit({"AGENTS.md": RULES})
    id = next(iter(repo.statuses()))
    repo.retest("withdraw", id, "--note", "gone")
    (result,) = sarif_results(repo.write({"AGENTS.md": RULES}))
    assert result["ruleId"] == "withdrawn-but-present"
    assert "its text is still at AGENTS.md:2" in repo.retest("report", "--format", "html").out
    command = re.search("Withdraw it: retest (.*)", result["message"]["text"])[1]
    assert repo.retest(*shlex.split(command)).code == 0
    assert sarif_results(repo) == []


def test_sarif_paths_are_real_files_from_the_top_of_the_repository(repo):
    rule = "- Always run `scripts/setup.sh` first.\n"
    files = {"retest.toml": "", "my rules.md": rule, "scripts/setup.sh": "", "scripts/other": ""}
    repo.write({f"api/{name}": text for name, text in files.items()})
    (repo.root / "api/CLAUDE.md").symlink_to("my rules.md")
    repo.commit()
    repo.commit({"api/scripts/setup.sh": None})
    repo.root /= "api"
    repo.retest("sweep")
    (result,) = sarif_results(repo)
    assert (result["ruleId"], *place(result)) == ("false-claim", "api/my%20rules.md", 1)


def test_a_rule_in_no_file_is_placed_at_its_entry_and_its_text_is_no_link(repo):
    config = hostile(repo).root / "retest.toml"
    config.write_text(f"# Checks\n\n{config.read_text()}")
    (result,) = sarif_results(repo)
    assert place(result) == ("retest.toml", 3)
    assert r"\[link\](https" in result["message"]["text"]
    assert "{{0}}" in json.dumps(result)
