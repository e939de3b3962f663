"""A grant ends with the code that it was for, and nothing outside is opened before there is one."""

import pytest

from tests.loop.entries import declare, retested

pytestmark = pytest.mark.slow


def make_runnable(repo, name):
    (repo.root / name).chmod(0o755)
    repo.commit()


def make_a_link(repo):
    (repo.root / "notes").unlink()
    (repo.root / "notes").symlink_to("hook")  # the same blob, under another mode
    repo.commit()


def add_under(folder):
    def add(repo):
        repo.write({f"{folder}/conftest.py": "print()"}).git(
            "add", "--force", f"{folder}/conftest.py"
        )
        repo.commit()

    return add


@pytest.mark.parametrize(
    "change",
    [
        add_under(".retest"),
        add_under("retest.local.toml"),
        lambda repo: make_runnable(repo, "hook"),
        lambda repo: make_runnable(repo, "retest.toml"),
        make_a_link,
    ],
    ids=[".retest", "retest.local.toml", "a mode", "the settings' mode", "a file's type"],
)
def test_any_change_to_what_could_run_revokes_a_grant(repo, change):
    declare(repo, it={"holds_while": "true", "on_host": True}).commit({"hook": "", "notes": "hook"})
    repo.retest("trust", "it")
    repo.retest("confirm", "it", "--note", "Decisions are no code.")
    repo.commit()
    assert retested(repo, "it")["outcome"] == "holds"
    change(repo)
    assert "code has changed" in retested(repo, "it")["detail"]


@pytest.mark.parametrize("command", ["cd build && sh x.sh", "sh $PWD/build/x.sh"])
def test_an_ignored_script_is_bound_however_it_is_named(repo, command):
    declare(repo, it={"holds_while": command, "on_host": True})
    repo.commit({".gitignore": "build/", "build/x.sh": "true"})
    repo.retest("trust", "it")
    assert retested(repo, "it")["outcome"] == "holds"
    assert "code has changed" in retested(repo.write({"build/x.sh": ":"}), "it")["detail"]


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes/inner").mkdir(parents=True)
    for name in ("diary.md", "inner/plans.md"):
        (tmp_path / "notes" / name).write_text(f"- Always keep {name} private.")
    return tmp_path / "notes"


@pytest.mark.parametrize(
    "source", ["{notes}/**/*.md", "{notes}", "../notes/**", "link", "l*/**", ""]
)
def test_an_outside_folder_is_listed_only_once_it_is_trusted(repo, notes, source):
    (repo.root / "link").symlink_to(notes)
    if source:
        repo.write({"retest.toml": f'[retest]\nsources = ["{source.format(notes=notes)}"]'})
    else:
        (repo.root / ".claude").mkdir()
        (repo.root / ".claude/rules").symlink_to(notes)
    said = repo.retest("status").words + repo.retest("trust").words
    assert f"retest trust {notes}`" in said
    assert "diary" not in said
    repo.retest("trust", notes)
    assert len(repo.statuses()) == 2


def test_a_file_that_was_trusted_alone_is_still_found_by_its_glob(repo, notes):
    repo.write({"retest.toml": f'[retest]\nsources = ["{notes}/**/*.md"]'})
    repo.retest("trust", notes / "inner/plans.md")
    assert len(repo.statuses()) == 1
    assert f"retest trust {notes}/diary.md" in repo.retest("status").words


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('[retest]\nsources = ["/**/*.md"]', "would search the whole disk"),
        ('[retest]\nsources = ["{a,/*}/*.md"]', "would search the whole disk"),
        ('[retest]\nsandbox = "a"\n[sandbox.a]\ndockerfile = "/dev/null"', "outside the project"),
        ('[retest]\nsandbox = "a"\n[sandbox.a]\ndockerfile = "."', "is not a file"),
    ],
)
def test_a_setting_that_leads_anywhere_is_refused(repo, settings, cause):
    reply = declare(repo, settings, it={"holds_while": "true"}).retest("sweep")
    assert (reply.code, cause in reply.words) == (2, True)
