"""`[claim.ID]`: tested like a rule, and never counted as one."""

import tomllib

import pytest

from retest.operations.project import Project

FILES = {
    "AGENTS.md": "There are 2 locales.\n\n- Always translate in `locales/`, which is JSON.\n",
    "locales/en.json": "{}",
    "locales/fr.json": "{}",
    "retest.toml": """
        [claim.locales]
        source = "AGENTS.md"
        text = "There are 2 locales"
        holds_while = { names = "locales/*.json", count = 2 }

        [claim.json]
        text = "which is JSON"
        holds_while = { exists = "locales/*.json" }
        """,
}


def claims(reply):
    return {each["id"]: each["status"] for each in reply.json["claims"]}


def test_a_lapse_fails_the_sweep_and_is_dated_and_decided(repo):
    repo.commit(FILES)
    assert claims(repo.retest("sweep", "--json")) == {"locales": "holding", "json": "holding"}
    commit = repo.commit({"locales/de.json": "{}"})
    swept = repo.retest("sweep", "--json")
    assert (swept.code, claims(swept)["locales"]) == (1, "needs-review")
    assert commit[:7] in repo.retest("when", "locales").out
    assert "# 1 claim needs review" in repo.retest("report", "--format", "markdown").out
    repo.retest("confirm", "locales", "--note", "German is a draft.")
    assert claims(repo.retest("status", "--json"))["locales"] == "kept"


def test_it_is_no_rule_and_takes_no_rules_place(repo):
    repo.write(FILES)
    listed = repo.retest("status", "--json").json
    (rule,) = listed["directives"]
    assert rule["rule"].startswith("Always translate")
    assert [each.keys() for each in listed["claims"]] == [rule.keys()] * 2
    assert repo.retest("census", "--json").json["directives"] == 1
    assert "2 claims: 2 never tested." in repo.retest("status").words


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('text = "Hi."\nreason = "So."', "retest.toml:3: a claim has no `reason`"),
        ('text = "Hi."\nkind = "checkable"', "a claim has no `kind`"),
        ('rule = "Hi."', "its words go in `text`"),
        ('source = "AGENTS.md"', "`text` is missing"),
        ('text = "Hi.', "not valid TOML"),
        ('text = "Hi."\n[directive.a]\nrule = "Ho."', "a rule has the id a too"),
    ],
)
def test_a_fault_is_named_and_costs_only_its_entry(repo, entry, cause):
    repo.write({"retest.toml": f'[claim.a]\n{entry}\n[claim.b]\ntext = "B."\n'})
    listed = repo.retest("status", "--json")
    assert (listed.code, cause in listed.words, claims(listed)["b"]) == (2, True, "no-check")


def test_add_takes_a_claim_and_every_key(repo):
    repo.write(FILES | {"retest.toml": ""})
    flags = ["--text", "There are 2 locales", "--source", repo.root / "AGENTS.md", "--weight", "2"]
    flags += ["--holds-while", '{ exists = "locales" }', "--only-if", '{ exists = "AGENTS.md" }']
    flags += ["--watch", "locales/**", "--family", "i18n", "--timeout", "9s", "--sandbox", "host"]
    assert repo.retest("add", "locales", *flags).code == 0
    written = tomllib.loads((repo.root / "retest.toml").read_text())["claim"]["locales"]
    keys = "source text holds_while only_if timeout sandbox watch family weight"
    assert (list(written), written["watch"]) == (keys.split(), ["locales/**"])

    arms = {"obey": "make a", "violate": "make b", "fetch": "make c", "setup": "make d"}
    arms |= {"verify": "make e", "harm": "no rule", "slower_than": "3x", "trials": 2}
    flags = [word for key, value in arms.items() for word in (f"--{key.replace('_', '-')}", value)]
    draft = repo.retest("add", "v", "--rule", "Make a.", "--dry-run", "--json", *flags).json[
        "draft"
    ]
    assert tomllib.loads(draft["entry"])["directive"]["v"]["violation"] == arms


@pytest.mark.parametrize(
    ("text", "line", "stands"),
    [
        ("The port is 80", "The port is 80, always.", True),
        ("The port is 80", "The port is 8080.", False),
        ("It needs Python 3", "It needs Python 3.12.", False),
        ("7 locales", "There are 17 locales.", False),
        ("See `load`", "See `load_all`.", False),
        ("七个语言", "共有七个语言包。", True),
    ],
)
def test_a_claim_quotes_whole_words_and_numbers(repo, text, line, stands):
    entry = f'[claim.c]\nsource = "AGENTS.md"\ntext = "{text}"\nholds_while = {{ exists = "a" }}\n'
    repo.write({"AGENTS.md": f"{line}\n", "retest.toml": entry, "a": ""})
    with Project(repo.root) as project:
        assert (project.find("c").trouble is None) == stands


def test_a_refused_check_is_printed_as_a_claims(repo):
    reply = repo.write(FILES).retest("add", "json", "--holds-while", '{ exists = "locales" }')
    assert (reply.code, "[claim.json]" in reply.out) == (2, True)
