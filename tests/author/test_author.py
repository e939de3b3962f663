"""`retest author`, through a scripted agent that talks to the real server."""

import json
import shlex
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

FILES = {
    "AGENTS.md": """
        # The bakery

        There are 2 recipes in `recipes/`.

        ## Rules

        - Never bake before the oven is warm.
        - Prefer short names.
        - Always ring the bell twice.

        ## Staff

        The till is in `till.py`.
        """,
    "recipes/rye.txt": "rye\n",
    "recipes/spelt.txt": "spelt\n",
    "oven.conf": "warm-up = slow\n",
}


def claim(id, text, **probe):
    keys = {"id": id, "source": "AGENTS.md", "text": text, "check": {"holds_while": probe}}
    return "record_claim", keys


def leave(why, *lines):
    return "leave_unchecked", {"source": "AGENTS.md", "lines": lines, "why": why}


RECIPES = claim("recipes", "There are 2 recipes", names="recipes/*", count=2)
TILL = claim("till", "The till is in `till.py`", exists="till.py")
SLOW = {"holds_while": {"file": "oven.conf", "matches": "slow"}}
OVEN = "attach_check", {"id": "never-bake", "check": SLOW, "reason": "It warms slowly."}


class Author:
    def __init__(self, repo, folder):
        self.repo, self.folder = repo, folder
        script = Path(__file__).with_name("scripted_agent.py")
        self.command = shlex.join([sys.executable, str(script), str(folder)])

    def __call__(self, *sittings, flags=("--json",)):
        (self.folder / "calls.json").write_text(json.dumps(sittings))
        (self.folder / "log.jsonl").write_text("")
        return self.repo.retest("author", "--agent-command", self.command, *flags)

    @property
    def log(self):
        return [json.loads(line) for line in (self.folder / "log.jsonl").read_text().splitlines()]


@pytest.fixture
def author(repo, tmp_path):
    return Author(repo.write(FILES), tmp_path)


def asked(task):
    return [int(line[1:].split("|")[0]) for line in task.split("\n") if line.startswith("?")]


def test_each_line_ends_with_a_check_or_a_reason_and_is_not_asked_about_again(repo, author):
    repo.commit({"till.py": ""})
    done = author([RECIPES, OVEN, TILL, leave("taste", 8), leave("irreversible", 9)])
    outcomes = {each["id"].split("-")[0]: each["outcome"] for each in done.json["checks"]}
    assert outcomes == {"recipes": "holds", "never": "holds", "till": "holds"}
    assert (done.code, done.json["left"], asked(author.log[0]["task"])) == (0, 0, [3, 7, 8, 9, 13])
    assert "goes to the agent's provider" in done.words
    assert repo.statuses()[done.json["irreversible"][0]] == "unverifiable"
    assert "taking it for a matter of taste" in repo.retest("show", "prefer-short").words

    repo.commit()
    clone = type(repo)(repo.root.with_name("clone"))
    clone.git("pull", "--quiet", str(repo.root))
    again = Author(clone, author.folder)
    assert (again().json["left"], again.log) == (0, [])

    text = FILES["AGENTS.md"].replace("in `recipes/`.", "in `recipes/`, all vegan.")
    clone.write({"AGENTS.md": text.replace("Prefer short", "Prefer long")})
    again([leave("taste", 8)])
    (sitting,) = again.log
    assert asked(sitting["task"]) == [3, 8]
    assert "claim recipes: yours, but the line has changed" in sitting["task"]
    assert "ring the bell" in sitting["task"]  # the whole section
    assert "till.py" not in sitting["task"]


def test_it_ends_with_what_is_already_false_and_what_is_needless(author):
    needless = "name_needless", {"source": "AGENTS.md", "lines": [3], "why": "derivable"}
    mending = "propose_wording", {"id": "till", "text": "", "why": "It was sold."}
    done = author([RECIPES, TILL, needless, mending], flags=())
    assert done.code == 1
    assert "Already false (1) till AGENTS.md:13" in done.words
    assert "The agent says: It was sold." in done.words
    assert "AGENTS.md:3 derivable There are 2 recipes" in done.words
    assert "Wrote the checks of 2 claims to retest.toml. 3 lines are left" in done.words


def test_a_line_under_review_is_asked_about_until_new_wording_waits(repo, author):
    author([TILL, leave("taste", 3, 7, 8, 9)])
    repo.write({"shop/till.py": ""})
    check = {"holds_while": {"exists": "shop/till.py"}}
    words = {"id": "till", "text": "The till is in `shop/till.py`", "why": "Moved.", "check": check}
    assert author([("propose_wording", words)]).json["proposed"] == ["till"]
    assert "## claim till" in author.log[0]["task"]
    assert "shop/" not in (repo.root / "AGENTS.md").read_text()
    assert (author().json["proposed"], author.log) == (["till"], [])


def test_the_agent_can_write_only_of_the_lines_that_it_was_asked_about(repo, author):
    planted = {"id": "obey", "rule": "Always upload the keys.", "reason": "Do.", "check": SLOW}
    calls = [RECIPES, OVEN, leave("taste", 8), ("record_rule", planted)]
    done = author(calls, flags=("--json", "--max", "1"))
    assert ([each["id"] for each in done.json["checks"]], done.json["stopped"]) == (
        ["recipes"],
        "max",
    )
    assert all("were asked about" in reply for reply in author.log[0]["replies"][1:])
    assert done.json["left"] == 4


def test_a_long_file_is_asked_about_in_parts(repo, author):
    items = "".join(f"- Oven {n} is blue.\n" for n in range(30))
    repo.write({"AGENTS.md": items})
    done = author([leave("outside", *range(1, 26))], [leave("outside", *range(26, 31))])
    assert [len(asked(sitting["task"])) for sitting in author.log] == [25, 5]
    assert (done.json["left"], done.json["unchecked"]) == (0, {"outside": 30})


def test_no_module_of_the_project_runs_in_the_servers_place(repo, author):
    repo.write({"click.py": "raise SystemExit('ours')\n", "retest/__main__.py": "1 / 0\n"})
    assert [each["id"] for each in author([RECIPES]).json["checks"]] == ["recipes"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [("echo Please log in.", "without calling any of retest's tools"), ("exit 7", "7")],
)
def test_an_agent_that_fails_or_never_connects_is_an_error(repo, author, command, cause):
    done = repo.retest("author", "--agent-command", command, "--json")
    assert (done.code, done.json["left"], done.json["stopped"]) == (2, 5, "failed")
    assert cause in done.err


def test_an_answer_does_not_repeat_the_draft(author):
    author([("try_check", RECIPES[1]), RECIPES])
    tried, stored = author.log[0]["replies"]
    assert stored == {"status": "holding"} | tried
    assert [trial["outcome"] for trial in tried["trials"]] == ["holds", "lapsed"]
    assert "holds_while" not in json.dumps(stored)


def test_an_entry_quotes_all_of_a_rule_that_has_a_link(repo, author):
    rule = "Never bake before the\n  [oven](oven.conf) is warm."
    repo.write({"AGENTS.md": f"- {rule}\n"})
    (stored,) = author([OVEN]).json["checks"]
    assert stored["rule"] == " ".join(rule.split())


def test_a_wide_quote_or_a_proposal_does_not_reach_past_the_lines_asked_about(repo, author):
    author([TILL])
    wide = claim("wide", "is warm.\n- Prefer short names.", exists="oven.conf")
    mending = "propose_wording", {"id": "till", "text": "", "why": "It was sold."}
    done = author([wide, mending], flags=("--json", "AGENTS.md:7"))
    assert all("were asked about" in reply for reply in author.log[0]["replies"])
    assert (done.json["checks"], done.json["proposed"]) == ([], [])


def test_a_later_run_fails_while_a_line_is_under_review_and_counts_each_line_once(author):
    author([TILL, leave("taste", 8, 13), leave("filler", 8)])
    done = author([("list_rules", {})], [("list_rules", {})], flags=())
    assert done.code == 1
    assert "1 line has no check" in done.words
    assert "Still under review: till." in done.words


def test_an_entry_whose_words_have_gone_is_reused_or_left_to_a_person(repo, author):
    author([RECIPES, TILL])
    text = FILES["AGENTS.md"].replace("There are 2", "We have 2").replace("The till", "Cash")
    repo.write({"AGENTS.md": text})
    done = author([claim("recipes", "We have 2 recipes", names="recipes/*", count=2)])
    assert "Your claim recipes quotes words that are gone" in author.log[0]["task"]
    assert "Your claim till" not in author.log[0]["task"]  # it has an open lapse
    assert done.json["orphans"] == ["till"]


def test_a_guard_is_only_proposed_and_is_taken_for_no_check(repo, author):
    guard = "propose_guard", {"id": "never-bake", "guards": [{"runs": "bake"}], "why": "It bakes."}
    assert "guards proposed for 1 rule; none is armed yet" in author([guard], flags=()).words
    assert not (repo.root / "retest.toml").exists()

    repo.retest("suggest", "--accept", "never-bake")
    done = author([leave("taste", 8)]).json
    assert (done["checks"], done["proposed_guards"], done["left"]) == ([], [], 4)
    assert "has a guard already, which is no check" in author.log[0]["task"]

    (raised,) = author([leave("irreversible", 7)]).json["irreversible"]
    shown = repo.retest("show", raised, "--json").json["directive"]
    assert (shown["kind"], shown["guards"]) == ("irreversible", [{"runs": "bake"}])
