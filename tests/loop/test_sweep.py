import contextlib
import json
import os
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import retest
from retest.cli.app import COMMANDS, app
from retest.store.folder import sweep_lock
from tests.loop.entries import declare, retested, swept
from tests.support import Repo

HOLDS = {"holds_while": {"exists": "retest.toml"}}
LAPSED = {"holds_while": {"missing": "retest.toml"}}
UNSURE = {"holds_while": {"file": "absent", "matches": "x"}}
TRUSTED = {"RETEST_TRUST": "all"}


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ({"a": HOLDS, "b": {"kind": "irreversible"}, "c": {}}, 0),
        ({"a": LAPSED, "b": UNSURE}, 1),
        ({"a": LAPSED, "b": {"weight": "x"}}, 2),
        ({"a": HOLDS, "b": UNSURE}, 3),
        ({}, 3),
    ],
)
def test_exit_codes(repo, entries, code):
    assert declare(repo, **entries).retest("sweep").code == code


def test_rules_that_were_not_picked_still_count_but_run_minds_only_its_own(repo):
    declare(repo, fine=HOLDS, unsure=UNSURE).retest("sweep")
    assert repo.retest("sweep", "--max", 0).code == 3
    assert (repo.retest("run", "fi").code, repo.retest("status").code) == (0, 0)


def test_no_test_starts_once_the_budget_is_spent(repo):
    slow = {"holds_while": "sleep 1.1", "on_host": True}
    declare(repo, a=slow, b=slow, c=slow)
    sweep = repo.retest("sweep", "--budget", "1s", "--json", env=TRUSTED).json
    assert (len(sweep["evidence"]), sweep["left_for_later"]) == (1, 2)


def test_jobs_run_at_once(repo):
    def meets(own, other):
        command = f"touch {own}; until test -e {other}; do sleep 0.05; done"
        return {"holds_while": command, "on_host": True, "timeout": "30s"}

    declare(repo, a=meets("a", "b"), b=meets("b", "a"))
    assert repo.retest("sweep", "--jobs", 2, env=TRUSTED).code == 0


def test_a_dry_run_gives_the_order_that_the_sweep_then_takes(repo):
    declare(repo, **dict.fromkeys("abcdef", HOLDS))
    options = ("--policy", "epsilon-greedy", "--epsilon", 1, "--seed", 7, "--max", 4)
    picks = repo.retest("sweep", *options, "--dry-run", "--json").json["picks"]
    assert all("never tested" in pick["why"] for pick in picks)
    assert set(repo.statuses().values()) == {"untested"}
    assert list(swept(repo, *options)) == [pick["directive"] for pick in picks]


def test_a_rule_that_does_not_apply_is_counted_and_takes_no_turn(repo):
    declare(repo, a=LAPSED | {"only_if": {"os": "freebsd"}}, b=HOLDS, c=HOLDS)
    repo.retest("run", "b", "c")
    sweep = repo.retest("sweep", "--max", 1, "--json")
    assert (sweep.code, sweep.json["not_applicable"], len(sweep.json["evidence"])) == (0, ["a"], 1)
    assert repo.statuses()["a"] == "untested"


def test_quiet_prints_only_what_changed(repo):
    declare(repo, steady=HOLDS, flag={"holds_while": {"missing": "flag"}}).retest("sweep")
    assert repo.retest("sweep", "--quiet").words == ""
    changed = repo.write({"flag": ""}).retest("sweep", "--quiet").words
    assert changed == "flag: holding -> needs-review found flag"
    again = repo.retest("sweep", "--quiet")
    assert (again.code, again.words) == (1, "")


def test_quiet_tells_once_of_a_rule_that_lost_its_text(repo):
    declare(repo.write({"AGENTS.md": "- Rule a.\n"}), a=HOLDS | {"source": "AGENTS.md"})
    repo.retest("sweep")
    lost = repo.write({"AGENTS.md": "Nothing.\n"}).retest("sweep", "--quiet")
    assert lost.words.startswith("a: holding -> inconclusive its text is no longer in AGENTS.md")
    again = repo.retest("sweep", "--quiet")
    assert (again.code, again.words) == (3, "")


def test_quiet_tells_of_a_withdrawn_rule_that_came_back_and_of_no_rules(repo):
    files = {"AGENTS.md": "- Never force-push to main.\n"}
    (id,) = repo.write(files).statuses()
    repo.retest("withdraw", id, "--note", "The branch is protected.")
    repo.write(files)
    assert f"{id}: withdrawn -> needs-review" in repo.retest("sweep", "--quiet").words
    assert "No rule was found" in Repo(repo.root / "empty").retest("sweep", "--quiet").err


def test_a_file_name_that_is_not_utf_8_reaches_json(repo):
    name = os.fsdecode(b"caf\xe9/AGENTS.md")
    sweep = repo.write({name: "- Never force-push to main.\n"}).retest("sweep", "--json")
    assert sweep.json["directives"][0]["source"]["path"] == name


def test_a_second_sweep_says_so_and_leaves(repo):
    declare(repo, a=HOLDS)
    with sweep_lock(repo.root):
        second = repo.retest("sweep")
    assert (second.code, "another sweep" in second.err) == (3, True)
    assert repo.statuses() == {"a": "untested"}


def test_a_false_claim_puts_its_rule_under_review_until_it_is_true_or_silenced(repo):
    repo.commit({"AGENTS.md": "- Always run `make lint` first.\n", "Makefile": "test:\n\ttrue\n"})
    (evidence,) = [e for e in swept(repo).values() if e["method"] == "claim"]
    assert (evidence["outcome"], set(repo.statuses().values())) == ("lapsed", {"needs-review"})
    silence = f'[[audit.silence]]\nclaim = "{evidence["claim"]}"\nreason = "Coming soon."'
    assert repo.write({"retest.toml": silence}).retest("sweep").code == 0
    assert repo.write({"retest.toml": None}).retest("sweep").code == 1
    assert repo.write({"Makefile": "lint:\n\ttrue\n"}).retest("sweep").code == 0


def test_machine_probes_need_no_sandbox(repo):
    probes = [{"installed": "sh"}, {"not_installed": "no-such-frob"}]
    declare(repo, a={"holds_while": probes}, b={"holds_while": {"not_installed": "sh"}})
    evidence = swept(repo, env={"RETEST_BACKEND": "none", "RETEST_MACHINE": "laptop"})
    assert [evidence[id]["outcome"] for id in "ab"] == ["holds", "lapsed"]
    assert (evidence["a"]["machine"], evidence["a"]["portable"]) == ("laptop", False)


def test_only_a_probe_of_shared_files_speaks_for_every_machine(repo):
    repo.write({".gitignore": ".venv/\n"})
    evidence = swept(declare(repo, shared=HOLDS, local={"holds_while": {"exists": ".venv"}}))
    assert (evidence["shared"]["portable"], evidence["local"]["portable"]) == (True, False)


@pytest.mark.slow
def test_no_pattern_can_hang_a_sweep(repo):
    repo.write({"text": "a" * 5000 + "!"})
    declare(repo, it={"holds_while": {"file": "text", "matches": "^(a|aa)+$"}})
    evidence = retested(repo, "it")
    assert (evidence["outcome"], "was stopped" in evidence["detail"]) == ("inconclusive", True)


def test_output_fits_80_columns_and_is_plain_when_piped(repo):
    wordy = {"rule": "Never [bold]ever[/] \x1b[2J do this thing. " * 9}
    declare(repo, **{"a-rather-long-name-for-a-rule": LAPSED | wordy, "b": HOLDS | wordy})
    for command in (["sweep"], [], ["show", "a"], ["sweep", "--dry-run"]):
        printed = repo.retest(*command).out
        assert "\x1b" not in printed
        assert 0 < max(map(len, printed.splitlines())) <= 80
    assert "[bold]ever[/]" in repo.retest().out


def test_a_locale_without_accents_still_gets_its_output(repo):
    declare(repo, a=HOLDS | {"rule": "Use the café lock."})
    assert r"caf\xe9" in repo.retest("status", env={"PYTHONIOENCODING": "ascii"}).out


def test_a_long_list_of_preferences_is_cut_short_and_counted(repo):
    declare(repo, **{f"taste-{n}": {"kind": "preference"} for n in range(25)})
    assert "and 15 more" in repo.retest("status").out
    assert "taste-24" in repo.retest("status", "--all").out
    assert len(repo.statuses()) == 25


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_help_with_an_example(name):
    reply = CliRunner().invoke(app, [name, "--help"], prog_name="retest")
    assert (reply.exit_code, "Example" in reply.output) == (0, True)


def test_the_shell_completes_ids(repo):
    words = f"retest -C {declare(repo, alpha=HOLDS, beta=HOLDS).root} show al"
    env = {"_RETEST_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": "4"}
    assert repo.retest(env=env).out.split() == ["plain,alpha"]


def test_the_python_api_returns_what_json_prints(repo):
    declare(repo, a=HOLDS)
    assert retest.run("a", directory=repo.root)["evidence"][0]["outcome"] == "holds"
    assert retest.status(repo.root) == repo.retest("status", "--json").json
    with pytest.raises(retest.RetestError, match="no rule has the id"):
        retest.run("b", directory=repo.root)


sweeps = st.tuples(
    st.sampled_from(["ucb", "epsilon-greedy", "round-robin", "random"]),
    st.integers(0, 2**32),
    st.lists(st.sampled_from(["--epsilon=1", "--jobs=3", "--max=9", "--budget=1h", "--quiet"])),
).map(lambda drawn: ["sweep", f"--policy={drawn[0]}", f"--seed={drawn[1]}", *drawn[2]])
by_name = st.sampled_from([["run"], ["run", "--violate"], ["prove"], ["when"], ["trust"]])


@settings(max_examples=40)
@given(
    st.lists(sweeps | by_name.map(lambda command: [*command, "danger"]), min_size=1, max_size=3),
    st.sets(st.sampled_from(["holds_while", "violation", "only_if", "lapses_after"])),
    st.sampled_from(["retest.toml", "retest.local.toml"]),
)
@pytest.mark.slow
def test_nothing_ever_runs_for_an_irreversible_rule(commands, keys, checks_file):
    checks = {
        "holds_while": 'holds_while = "touch ran"\non_host = true',
        "violation": 'violation = { obey = "touch ran", violate = "touch ran" }',
        "only_if": 'only_if = "touch ran"',
        "lapses_after": 'lapses_after = "touch ran"',
    }
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(os.getcwd()):
        repo = Repo(Path(folder))
        # `control` shows that this project does run commands, and where they would leave a mark.
        control = {"holds_while": "touch control", "on_host": True}
        declare(repo, control=control, danger={"kind": "irreversible"})
        with (repo.root / checks_file).open("a") as file:
            file.write("[directive.danger]\n" * ("local" in checks_file))
            file.write("\n".join(checks[key] for key in sorted(keys)))
        for command in [*commands, ["sweep"], ["show", "danger", "--json"]]:
            reply = CliRunner().invoke(app, ["-C", folder, *command], env=TRUSTED)
            assert isinstance(reply.exception, SystemExit | None)
        shown = json.loads(reply.stdout)
        assert (shown["directive"]["status"], shown["evidence"], shown["proofs"]) == (
            "unverifiable",
            [],
            [],
        )
        assert ((repo.root / "control").exists(), (repo.root / "ran").exists()) == (True, False)


def test_a_sweep_with_nothing_to_test_says_what_to_do_next(repo):
    repo.write({"AGENTS.md": "- Always run the tests from the root, or they fail.\n"})
    assert "`retest author`" in repo.retest("sweep").words
    assert repo.retest("sweep", "--quiet").words == ""


def test_a_folder_of_repositories_is_pointed_to_the_fleet(repo, tmp_path):
    for name in ("api", "web"):
        Repo(tmp_path / "code" / name).commit({"AGENTS.md": "- Prefer small commits.\n"})
        Repo(repo.root / name).commit()
    assert "holds 2 git repositories" in repo.retest("-C", tmp_path / "code", "sweep").words
    assert "retest fleet" not in repo.retest("sweep").words
