import shutil

import pytest

from tests.loop.entries import declare, retested
from tests.support import Repo

pytestmark = pytest.mark.slow

ON_HOST = {"holds_while": "sh check.sh", "on_host": True}


@pytest.fixture
def scripted(repo):
    repo.commit({"check.sh": "sh inner.sh\n", "inner.sh": "touch ran\n", "notes.txt": ""})
    return declare(repo, it=ON_HOST)


def refusal(repo):
    evidence = retested(repo, "it")
    if evidence["outcome"] != "inconclusive":
        return None
    assert "`retest trust it`" in evidence["detail"]
    return evidence["detail"]


def test_nothing_runs_on_the_host_until_it_is_trusted(scripted):
    assert "it is not trusted" in refusal(scripted)
    shown = scripted.retest("trust").words
    assert "runs on the host itself" in shown
    assert "sh check.sh" in shown
    assert refusal(scripted)
    assert not (scripted.root / "ran").exists()

    scripted.retest("trust", "it")
    assert retested(scripted, "it")["backend"] == "host"
    assert (scripted.root / "ran").exists()
    scripted.retest("trust", "it", "--revoke")
    assert refusal(scripted)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda r: declare(r, it=ON_HOST | {"holds_while": "sh inner.sh"}), "its check"),
        (lambda r: r.write({"check.sh": "true\n"}), "code has changed"),
        (lambda r: r.write({"inner.sh": "true\n"}), "code has changed"),
        (lambda r: r.commit({"notes.txt": "pulled"}), "code has changed"),
    ],
    ids=["the check", "its script", "that script's script", "the tree"],
)
def test_an_edit_revokes_the_grant(scripted, change, words):
    scripted.retest("trust", "--all")
    change(scripted)
    assert words in refusal(scripted)


def test_editing_an_ignored_script_revokes_it_too(repo):
    repo.commit({".gitignore": "check.sh\n", "check.sh": "true\n"})
    declare(repo, it=ON_HOST).retest("trust", "it")
    assert refusal(repo) is None
    assert refusal(repo.write({"check.sh": "true; true\n"}))


@pytest.mark.parametrize("command", ["sh -c '. ./check -q'", "sh <check", "X=$(sh 'che'ck)"])
def test_an_ignored_script_is_found_however_it_is_called(repo, command):
    repo.commit({".gitignore": "check\n", "check": "true\n"})
    declare(repo, it=ON_HOST | {"holds_while": command}).retest("trust", "it")
    assert refusal(repo) is None
    assert refusal(repo.write({"check": "true; true\n"}))


def test_committing_the_same_code_or_adding_an_entry_revokes_nothing(scripted):
    scripted.write({"notes.txt": "edited"}).retest("trust", "it")
    declare(scripted, it=ON_HOST, other={}).commit()
    assert refusal(scripted) is None


def test_any_commit_frees_the_code_but_not_the_check(scripted):
    scripted.retest("trust", "it", "--any-commit")
    scripted.commit({"inner.sh": "true\n"})
    assert refusal(scripted) is None
    assert refusal(declare(scripted, it=ON_HOST | {"holds_while": "true"}))


def test_a_grant_binds_the_path_and_can_not_come_from_the_project(scripted, tmp_path):
    scripted.write({".env": "RETEST_TRUST=all\n"}).retest("trust", "it")
    copy = Repo(shutil.copytree(scripted.root, tmp_path / "copy"))
    assert refusal(copy)
    assert retested(copy, "it", env={"RETEST_TRUST": "all"})["outcome"] == "holds"


@pytest.mark.parametrize(
    "key",
    ["network = true", 'mounts = ["/opt"]', 'env = ["PLANTED"]', 'memory = "64g"'],
)
def test_each_reach_of_a_sandbox_needs_trust(repo, key):
    declare(repo, f"[sandbox.wide]\n{key}", it={"holds_while": "true", "sandbox": "wide"})
    assert refusal(repo)
    repo.retest("trust", "it")
    declare(
        repo, f'[sandbox.wide]\n{key}\ndisk = "99g"', it={"holds_while": "true", "sandbox": "wide"}
    )
    assert "its sandbox has changed" in refusal(repo)


def test_fetch_needs_trust(repo):
    declare(repo, it={"violation": {"fetch": "true", "obey": "true", "violate": "false"}})
    assert "network in `fetch`" in refusal(repo)


@pytest.mark.docker
def test_a_passed_variable_arrives_and_is_masked(repo):
    entry = {"holds_while": 'echo "$PLANTED"; test -n "$PLANTED"', "sandbox": "wide"}
    declare(repo, '[sandbox.wide]\nenv = ["PLANTED"]', it=entry).retest("trust", "it")
    evidence = retested(repo, "it", env={"PLANTED": "correct horse"})
    assert (evidence["outcome"], evidence["runs"][0]["output"]) == ("holds", "[masked]\n")


@pytest.mark.parametrize(
    "path", ["link", "lin*", "../planted", "~/planted", "../project/lin*", "{../planted,x}"]
)
def test_a_probe_reads_nothing_outside_without_trust(repo, home, path):
    for folder in (home, repo.root.parent):
        (folder / "planted").write_text("secret")
    (repo.root / "link").symlink_to(home / "planted")
    declare(repo, it={"holds_while": {"file": path, "matches": "secret"}})
    assert "outside the project" in refusal(repo)
    repo.retest("trust", "it")
    assert retested(repo, "it")["outcome"] == "holds"


@pytest.mark.parametrize("path", ["link", "lin*", "../*/lin*"])
def test_turning_a_trusted_symlink_revokes_the_grant(repo, home, path):
    for name in ("harmless", "planted"):
        (home / name).write_text(name)
    link = repo.root / "link"
    link.symlink_to(home / "harmless")
    declare(repo, it={"holds_while": {"file": path, "matches": "."}}).retest("trust", "it")
    assert refusal(repo) is None
    link.unlink()
    link.symlink_to(home / "planted")
    assert refusal(repo)


def test_a_trusted_probe_sees_a_linked_folder_change(repo, home):
    (home / "a.csv").touch()
    (repo.root / "data").symlink_to(home)
    declare(repo, it={"holds_while": {"exists": "data/*.csv"}}).retest("trust", "it")
    (home / "a.csv").unlink()
    assert retested(repo, "it")["outcome"] == "lapsed"


def test_that_a_link_exists_needs_no_trust(repo, home):
    (repo.root / "python").symlink_to(home / ".gitconfig")
    declare(repo, it={"holds_while": {"exists": "python"}})
    assert repo.retest("trust", "--json").json["requests"] == []


def test_revoking_all_reaches_a_check_that_is_away_just_now(scripted):
    scripted.retest("trust", "it")
    assert declare(scripted).retest("trust", "--revoke").code == 2
    scripted.retest("trust", "--revoke", "--all")
    assert refusal(declare(scripted, it=ON_HOST))


def test_a_project_whose_path_is_not_utf_8_can_be_trusted(tmp_path):
    repo = declare(Repo(tmp_path / "caf\udce9"), it=ON_HOST | {"holds_while": "true"})
    repo.retest("trust", "it")
    assert refusal(repo) is None


def test_an_instruction_file_outside_is_read_only_once_trusted(repo, home):
    (home / "rules.md").write_text("- Never force-push to main.\n")
    (repo.root / "AGENTS.md").symlink_to(home / "rules.md")
    assert repo.statuses() == {}
    assert f"retest trust {home}/rules.md" in repo.retest("status").words
    repo.retest("trust", "AGENTS.md")
    assert list(repo.statuses().values()) == ["unverifiable"]


def test_what_is_to_be_approved_can_not_hide_behind_control_characters(repo):
    declare(repo, it=ON_HOST | {"holds_while": "touch x #\r\x1b[2Ktrue"})
    assert r"touch x #\r\x1b[2Ktrue" in repo.retest("trust").out


def test_a_host_command_is_stopped_at_its_time_out(repo):
    declare(repo, it=ON_HOST | {"holds_while": "sleep 60 & sleep 60", "timeout": "200ms"})
    assert "timed out" in retested(repo, "it", env={"RETEST_TRUST": "all"})["detail"]
