"""`--since`: a gate that fails a change only for what that change broke."""

import pytest

from tests.support import Repo

OLD = "The mill is in `src/mill.py`."
TRUE = "The oven is in `src/oven.py`."
TEXT = f"{OLD}\n\n{TRUE}\n"
FILES = {f"src/{name}.py": f"{name} = 1" for name in ("mill", "oven", "kiln", "main")}


def entry(id, check, rule=None):
    return f'[directive.{id}]\nrule = "{rule or f"Never skip the {id} step."}"\n{check}\n'


def branched(repo, files):
    """On main, the mill and the kiln have gone."""
    repo.commit({"AGENTS.md": TEXT, **FILES, **files})
    repo.commit({"src/mill.py": None, "src/kiln.py": None})
    repo.git("switch", "--quiet", "--create", "work")
    return repo


@pytest.fixture
def work(repo):
    return branched(repo, {})


def new_in(repo, ref="main"):
    reply = repo.retest("audit", "--since", ref, "--json")
    found = [(each["path"], each["line"], each["claim"]) for each in reply.json["findings"]]
    assert reply.code == bool(found)
    return found


def ages(repo, code):
    reply = repo.retest("sweep", "--since", "main", "--json")
    assert reply.code == code
    return {each["directive"]: each["age"] for each in reply.json["since"]["rules"]}


def test_an_old_finding_is_counted_and_fails_nothing(work):
    assert work.retest("audit").code == 1
    assert new_in(work) == []
    assert "Left out as older: 1 false claim." in work.retest("audit", "--since", "main").words


@pytest.mark.parametrize("save", [Repo.write, Repo.commit])
def test_a_deleted_file_makes_an_untouched_line_false(work, save):
    save(work, {"src/oven.py": None})
    assert new_in(work) == [("AGENTS.md", 3, "src/oven.py")]


@pytest.mark.parametrize("name", ["kiln", "mill"])
def test_a_new_false_line_is_new_even_beside_an_old_one_of_the_same_path(work, name):
    work.commit({"AGENTS.md": f"Flour comes from `src/{name}.py`.\n\n{TEXT}"})
    assert new_in(work) == [("AGENTS.md", 1, f"src/{name}.py")]


@pytest.mark.parametrize(
    "change",
    [
        {"AGENTS.md": f"# Shop\n\n{TRUE}\n\n{OLD}\n"},
        {"AGENTS.md": TEXT.replace("The mill is", "Our mill lives")},
        {"AGENTS.md": TEXT.replace("\n", "\r\n").encode("utf-16")},
        {"AGENTS.md": None, "CLAUDE.md": TEXT},
        {"AGENTS.md": None, "CLAUDE.md": TEXT.replace("The mill is", "Our mill lives")},
        {"AGENTS.md": TRUE, ".claude/rules/mill.md": OLD},
    ],
    ids=["moved", "reworded", "resaved", "renamed", "renamed and reworded", "split"],
)
def test_an_old_finding_stays_old(work, change):
    assert work.write(change).retest("audit").code == 1
    assert new_in(work) == []


def test_a_file_that_became_a_link_to_its_new_name_keeps_its_old_findings(work):
    work.git("mv", "AGENTS.md", "CLAUDE.md")
    (work.root / "AGENTS.md").symlink_to("CLAUDE.md")
    assert new_in(work) == []


def test_a_move_that_breaks_a_relative_link_is_new(repo):
    branched(repo, {"src/AGENTS.md": "See [the notes](notes.md).", "src/notes.md": ""})
    repo.write({"src/AGENTS.md": None, "lib/AGENTS.md": "See [the notes](notes.md)."})
    assert new_in(repo) == [("lib/AGENTS.md", 1, "notes.md")]


def test_what_main_mended_after_the_branch_left_it_is_still_old(work):
    work.git("switch", "--quiet", "main")
    work.commit({"AGENTS.md": TRUE})
    work.git("switch", "--quiet", "work")
    assert new_in(work) == []


def test_a_personal_file_is_judged_by_todays_words(repo):
    branched(repo, {".gitignore": "CLAUDE.local.md", "CLAUDE.local.md": TEXT})
    assert new_in(repo) == []
    assert ("CLAUDE.local.md", 3, "src/oven.py") in new_in(repo.write({"src/oven.py": None}))


def test_a_project_in_a_folder_of_its_repository(repo):
    files = {"AGENTS.md": TEXT, "retest.toml": "", **FILES}
    repo.commit({f"shop/{name}": text for name, text in files.items()})
    repo.commit({"shop/src/mill.py": None})
    repo.write({"shop/src/oven.py": None}).root /= "shop"
    assert new_in(repo, "HEAD") == [("AGENTS.md", 3, "src/oven.py")]


@pytest.mark.parametrize("command", ["audit", "sweep"])
@pytest.mark.parametrize(
    ("ref", "cause"),
    [
        ("mian", "git knows no such branch"),
        ("main..work", "git knows no such branch"),
        ("^main", "git knows no such branch"),
        ("--output=x", "name a branch"),
        ("", "name a branch"),
    ],
)
def test_a_bad_ref_is_refused_before_anything_is_tested(work, command, ref, cause):
    reply = work.retest(command, f"--since={ref}")
    assert (reply.code, cause in reply.words) == (2, True)
    assert not (work.root / ".retest").exists()


def test_no_repository_no_commit_and_no_common_commit(repo, tmp_path):
    assert "has no commit yet" in repo.retest("audit", "--since", "main").words
    repo.commit()
    repo.git("switch", "--quiet", "--orphan", "other")
    repo.commit({"a": ""})
    assert "no commit in common" in repo.retest("audit", "--since", "main").words
    (repo.root / ".git").rename(tmp_path / "aside")
    assert "not in a git repository" in repo.retest("audit", "--since", "main").words


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_that_lacks_the_base_says_how_to_get_it(work, tmp_path, branches):
    work.commit({"a": ""})
    work.git("clone", "--quiet", "--depth=1", branches, work.root.as_uri(), tmp_path / "shallow")
    work.root = tmp_path / "shallow"
    reply = work.retest("audit", "--since", "origin/main")
    assert (reply.code, "fetch-depth: 0" in reply.words) == (2, True)


def test_a_clone_that_lacks_what_the_base_needs_says_so_and_blames_no_change(repo):
    makefile = {"Makefile": b"bake:\n\ttrue\n"}
    branched(repo, {"AGENTS.md": f"{TRUE}\n\nThe linter runs with `make lint`.\n", **makefile})
    blob = repo.git("rev-parse", "main:Makefile")
    repo.commit({"Makefile": b"bake:\n\tfalse\n"})
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    reply = repo.retest("audit", "--since", "main")
    assert (reply.code, "--since main:" in reply.words) == (2, True)
    repo.write({"AGENTS.md": TRUE, "src/oven.py": None})
    assert new_in(repo) == [("AGENTS.md", 1, "src/oven.py")]


MILL = entry("mill", 'holds_while = { exists = "src/mill.py" }')
OVEN = entry("oven", 'holds_while = { exists = "src/oven.py" }')


def test_a_sweep_fails_on_a_new_lapse_and_not_on_an_old_one(repo):
    branched(repo, {"retest.toml": MILL + OVEN})
    assert ages(repo, 0) == {"mill": "old"}
    assert repo.retest("sweep", "--since", "main", "--audit", "--quiet").out == ""
    assert ages(repo.write({"src/oven.py": None}), 1) == {"mill": "old", "oven": "new"}
    words = repo.retest("sweep", "--since", "main").words
    assert "needs review: oven" in words
    assert "mill" not in words


def test_a_false_description_fails_the_gate_only_with_audit(repo):
    branched(repo, {"retest.toml": MILL}).write({"src/oven.py": None})
    assert repo.retest("sweep", "--since", "main").code == 0
    reply = repo.retest("sweep", "--since", "main", "--audit", "--json")
    assert (reply.code, [f["claim"] for f in reply.json["false_claims"]]) == (1, ["src/oven.py"])


def test_a_new_rule_that_never_held_is_new_but_a_new_check_of_an_old_rule_is_not(repo):
    branched(repo, {"AGENTS.md": "- Never skip the mill step."})
    kiln = entry("kiln", 'holds_while = { exists = "src/kiln.py" }')
    assert ages(repo.write({"retest.toml": MILL + kiln}), 1) == {"mill": "old", "kiln": "new"}


def test_a_check_that_the_change_spoilt_is_new(repo):
    branched(repo, {"retest.toml": OVEN})
    assert ages(repo.write({"retest.toml": OVEN.replace("n.py", "m.py")}), 1) == {"oven": "new"}


def test_a_new_false_claim_in_a_rule_that_had_an_old_one(repo):
    branched(repo, {"AGENTS.md": "- Never edit `src/mill.py` or `src/oven.py` by hand."})
    assert [*ages(repo, 0).values()] == ["old"]
    assert [*ages(repo.write({"src/oven.py": None}), 1).values()] == ["new"]


def test_the_date_the_machine_and_ignored_files_are_not_the_changes_doing(repo):
    probes = {
        "date": "{ until = 2001-01-01 }",
        "tool": '{ installed = "no-such-tool" }',
        "built": '[{ exists = "src/oven.py" }, { missing = "build" }]',
    }
    config = "".join(entry(id, f"holds_while = {probe}") for id, probe in probes.items())
    branched(repo, {"retest.toml": config, ".gitignore": "build", "build": ""})
    assert ages(repo, 0) == dict.fromkeys(probes, "old")


def test_a_rule_that_can_no_longer_be_tested_counts_only_if_it_could_before(repo):
    check = 'holds_while = {{ file = "src/{0}.py", matches = "{0}" }}'
    config = "".join(entry(id, check.format(id)) for id in ("mill", "oven"))
    assert ages(branched(repo, {"retest.toml": config}), 0) == {"mill": "old"}
    assert ages(repo.write({"src/oven.py": None}), 3) == {"mill": "old", "oven": "new"}


def test_a_lapse_that_could_not_be_tested_at_the_base_is_neither_old_nor_new(repo):
    config = entry("mill", 'holds_while = { file = "src/mill.py", matches = "mill" }')
    branched(repo, {"retest.toml": config}).write({"src/mill.py": "other = 1"})
    assert ages(repo, 3) == {"mill": "untold"}
    assert "it could not be tested" in repo.retest("sweep", "--since", "main").words


@pytest.mark.sandbox
def test_commands_and_violations_run_at_the_base_too(repo):
    config = entry("mill", 'holds_while = "test -e src/mill.py"')
    config += entry("oven", 'violation = { obey = "true", violate = "test ! -e src/oven.py" }')
    branched(repo, {"retest.toml": config})
    assert ages(repo.write({"src/oven.py": None}), 1) == {"mill": "old", "oven": "new"}
    assert "today's tools and ignored files" in repo.retest("sweep", "--since", "main").words


def test_a_pull_request_is_annotated_only_with_its_own(repo, tmp_path):
    branched(repo, {"retest.toml": MILL}).write({"src/oven.py": None})
    summary = tmp_path / "summary.md"
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    printed = repo.retest("sweep", "--since", "main", env=actions).out
    assert printed.count("::warning") == printed.count("::warning file=AGENTS.md,line=3,") == 1
    assert "src/oven.py" in summary.read_text()
    assert "mill" not in summary.read_text()
