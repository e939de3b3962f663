"""Guards in `retest.toml` and in a memory's header: their faults, and what they outlast."""

import pytest

from retest.config.loading import load_config
from retest.operations.project import Project
from retest.operations.project.lines import Lines
from retest.repo.files import WorkTree

RULE = "Only use uv, never pip."
PIP = {"runs": "pip"}
ENTRY = f'[directive.uv]\nsource = "AGENTS.md"\nrule = "{RULE}"\n'
GUARD = 'guard = { runs = "pip" }\n'
MEMORY = ".claude/memory/uv.md"
HOMES = {
    "entry": {"AGENTS.md": f"- {RULE}\n- Keep names short.\n", "retest.toml": ENTRY + GUARD},
    "header": {
        "AGENTS.md": "- Keep names short.\n",
        MEMORY: f"---\nmetadata:\n  retest:\n    guard:\n      - runs: pip\n---\n{RULE}\n",
    },
}


@pytest.fixture(params=HOMES)
def id(request, repo):
    repo.commit(HOMES[request.param] | {"uv.lock": ""})
    return next(iter(guards(repo)))


def guards(repo):
    listed = repo.retest("status", "--all", "--json").json["directives"]
    return {rule["id"]: rule["guards"] for rule in listed if rule["guards"]}


@pytest.mark.parametrize(
    ("guard", "message"),
    [
        ('"git push"', '`guard` is the string "git push"; make it a table, such as { runs ='),
        ("{}", "the guard names no act; give it `runs`, `edits`, `tool` or `says`"),
        ('{ run = "a" }', "unknown key `run`; did you mean `runs`?"),
        ('{ runs = "a", edits = "b" }', "has both `runs` and `edits`; write a list of guards"),
        ('{ runs = "a", then = "b" }', "`then` does not go with `runs`; use `edits`"),
        ('{ edits = "a", without = "b" }', "does not go with `edits`; use `runs` or `says`"),
        ('{ runs = " " }', "`runs` is empty; give it a value"),
        ('{ runs = "a", with = [""] }', "`with` is empty; give it a value"),
        ('{ runs = "a", with = [1] }', "it must be a list of strings"),
        ('{ runs = "a && b" }', "`runs` must be the first words of one command; for a pattern"),
        ('{ runs = "rm *" }', "`runs` must be the first words of one command; for a pattern"),
        ('{ edits = "a", then = "b | c" }', "`then` must be the first words of one command"),
        ('{ edits = "%s" }' % ("{a,b}" * 20), "alternatives; use a wider glob"),
        ('{ tool = "shell", matches = "(" }', "`matches` is not a usable regular expression"),
        ('{ says = "(" }', "`says` is not a usable regular expression"),
        ('{ says = "a", without = "(" }', "`without` is not a usable regular expression"),
        ('{ says = "a", without = ["b"] }', "`without` is a list; beside `says` it is one pattern"),
        (r'{ says = "\bdone\b" }', r"`says` has a backspace; write \b in 'single quotes'"),
        ('{ runs = "--no-verify" }', "`runs` starts with a flag; name the program first"),
        ('{ runs = "a", with = "-f, --force" }', "`with` is no one argument; list each"),
        ('{ runs = "a", with = ["--force*"] }', "`with` is no one argument; list each"),
        ('{ edits = "!src" }', "`edits` starts with !"),
        (r"{ edits = 'src\gen' }", "`edits` has a backslash; put / between folders"),
        ('{ runs = "a", action = "warn" }', 'it must be one of "refuse", "remind"'),
    ],
)
@pytest.mark.parametrize("in_a_list", [False, True])
def test_a_fault_names_its_file_line_and_remedy(repo, guard, message, in_a_list):
    sound = '{ runs = "pip", with = ["x"], without = ["y"] }'
    value = f"[\n  {sound},\n  {guard},\n]" if in_a_list else guard
    repo.write({"retest.toml": f"{ENTRY}guard = {value}\n"})
    config = load_config(WorkTree(repo.root))
    (problem,) = map(str, config.problems)
    assert message in problem
    if in_a_list:
        assert "guard 2 of 2: " in problem
        assert [each.runs for each in config.entries[0].directive.guards] == ["pip"]
    assert problem.startswith("retest.toml:4: ")


def test_a_fault_in_a_header_is_told_even_where_an_entry_has_taken_its_place(repo):
    repo.write({MEMORY: f"---\nretest:\n  guard:\n    run: pip\n---\n{RULE}\n"})
    for entry in ("", ENTRY.replace("AGENTS.md", MEMORY)):
        reply = repo.write({"retest.toml": entry}).retest("status")
        assert reply.code == 2
        assert f"{MEMORY}:4: unknown key `run`; did you mean `runs`?" in reply.words


@pytest.mark.parametrize("guard", ["{ runs: }", "{ edits: a, then: }", "{ tool: a, matches: ~ }"])
def test_a_key_with_no_value_in_a_header_is_a_fault(repo, guard):
    repo.write({MEMORY: f"---\nretest:\n  guard: {guard}\n---\n{RULE}\n"})
    with Project(repo.root) as project:
        (problem,) = project.problems
    assert (problem.line, problem.cause.endswith("is empty")) == (3, True)


def test_a_claim_has_no_guard(repo):
    repo.write({"retest.toml": f'[claim.a]\ntext = "It is so."\n{GUARD}'})
    assert "retest.toml:3: a claim has no `guard`" in repo.retest("status").words


def test_a_guard_leaves_its_rules_check_kind_and_fingerprint_and_settles_no_line(repo, id):
    with Project(repo.root) as project:
        guarded = project.find(id)
        assert guarded.source in [line.span for line in Lines(project).unsettled()]
    repo.write({"retest.toml": "", MEMORY: "", "AGENTS.md": f"- {RULE}\n"})
    with Project(repo.root) as project:
        (plain,) = project.directives
    assert plain.recipe
    for field in ("check", "recipe", "kind", "guess", "fingerprint"):
        assert getattr(guarded, field) == getattr(plain, field)


def test_it_outlasts_an_amendment_and_its_undoing(repo, id):
    reply = repo.retest("amend", id, "--text", "Only use uv here, never pip.", "--note", "clearer")
    assert "keeps its guard, which refuses `pip`" in reply.words
    assert guards(repo) == {id: [PIP]}
    repo.retest("reinstate", id, "--note", "no")
    assert (guards(repo), repo.git("status", "--porcelain", "--untracked=no")) == ({id: [PIP]}, "")


def test_it_stops_while_its_rule_is_retired(repo, id):
    assert repo.retest("withdraw", id, "--note", "done").code == 0
    assert guards(repo) == {}
    repo.retest("reinstate", id, "--note", "no")
    assert guards(repo) == {id: [PIP]}

    reply = repo.retest("supersede", id, "--by", "keep-names", "--note", "merged")
    assert "does not take over the guard that refuses `pip`" in reply.words
    assert guards(repo) == {}
    repo.retest("reinstate", id, "--note", "no")
    assert guards(repo) == {id: [PIP]}


@pytest.mark.parametrize(
    "command", [("add", "--holds-while", '{ exists = "uv.lock" }'), ("suggest", "--accept")]
)
def test_it_outlasts_a_new_check(repo, command):
    repo.commit(HOMES["entry"] | {"uv.lock": ""})
    assert repo.retest(*command, "uv").code == 0
    assert "holds_while" in (repo.root / "retest.toml").read_text()
    assert guards(repo) == {"uv": [PIP]}


@pytest.mark.parametrize(
    ("local", "live"),
    [
        ("weight = 2", [PIP]),
        ('guard = { runs = "a" }', [{"runs": "a"}]),
        ("guard = []", None),
    ],
)
def test_the_local_file_replaces_it_only_with_a_guard_of_its_own(repo, local, live):
    repo.write(HOMES["entry"] | {"retest.local.toml": f"[directive.uv]\n{local}\n"})
    assert guards(repo).get("uv") == live


def test_an_entry_adds_its_guards_to_those_of_a_header(repo):
    entry = ENTRY.replace("AGENTS.md", MEMORY) + 'guard = { runs = "pip3" }\n'
    repo.write(HOMES["header"] | {"retest.toml": entry})
    assert guards(repo) == {"uv": [{"runs": "pip3"}, PIP]}
