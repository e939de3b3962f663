import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from retest.model.errors import RetestError
from retest.reports.schedules.origin import own_origin, typed_origin
from tests.reports.rig import lapsing, program
from tests.support import RETEST, Repo

URL = "https://example.invalid/team/retest.git"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Makes this copy seem to have been installed as a direct_url.json says."""
    folder = tmp_path / "site/directive_retest-1.dist-info"
    folder.mkdir(parents=True)
    monkeypatch.syspath_prepend(folder.parent)
    (folder / "METADATA").write_text("Name: directive-retest\nVersion: 1\n")
    return lambda **record: (folder / "direct_url.json").write_text(json.dumps(record))


def run_job(workflow, repo, folder, caches):
    """Do what a runner would with each step, in a fresh clone. Returns the sweep's exit code."""
    clone, temp = folder / "clone", folder / "temp"
    repo.git("clone", "--quiet", ".", str(clone))
    job = yaml.safe_load(workflow)["jobs"]["sweep"]
    cwd = clone / job.get("defaults", {}).get("run", {}).get("working-directory", "")
    path = f"{Path(RETEST).parent}:{os.environ['PATH']}"
    runner = os.environ | {"PATH": path, "CI": "true", "RUNNER_TEMP": str(temp)}
    codes = {}
    for step in job["steps"]:
        if any(codes.values()) and "always()" not in step.get("if", ""):
            continue
        if "cache/save" in step.get("uses", ""):
            caches.append(
                {p.relative_to(clone): p.read_bytes() for p in clone.glob(step["with"]["path"])}
            )
        elif "cache/restore" in step.get("uses", "") and caches:
            for name, data in caches[-1].items():
                (clone / name).parent.mkdir(exist_ok=True)
                (clone / name).write_bytes(data)
        elif "run" in step and "pipx" not in step["run"]:
            command, environment = ["bash", "-ec", step["run"]], runner | step.get("env", {})
            codes[step["name"]] = subprocess.run(command, cwd=cwd, env=environment).returncode
    assert codes["Export the evidence"] == 0
    return codes["Sweep"]


@pytest.mark.parametrize("folder", ["", "the api's: #1"])
@pytest.mark.slow
def test_the_workflow_passes_actionlint_and_keeps_evidence_between_runs(repo, tmp_path, folder):
    lapsing(repo, 1)
    (repo.root / folder).mkdir(exist_ok=True)
    shutil.move(repo.root / "retest.toml", repo.root / folder / "retest.toml")
    repo.commit()
    command = [RETEST, "-C", repo.root / folder, "schedule", "github", "--from", URL]
    workflow = subprocess.check_output(command, text=True)
    assert "retest sweep --budget 10m --audit" in workflow
    caches = []
    for night in (1, 2):
        assert run_job(workflow, repo, tmp_path / str(night), caches) == 1
        uploaded = tmp_path / f"{night}/temp/retest"
        assert len((uploaded / "evidence.jsonl").read_text().splitlines()) == night
        assert "1 of 1 rule needs review" in (uploaded / "report.html").read_text()
    lint = [program("actionlint"), "-"]
    linted = subprocess.run(lint, input=workflow, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


@pytest.mark.parametrize(
    ("record", "requirement"),
    [
        ({"url": URL, "vcs_info": {"vcs": "git", "commit_id": "abc"}}, f"git+{URL}@abc"),
        (
            {"url": URL, "vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "tool"},
            f"git+{URL}@abc#subdirectory=tool",
        ),
        ({"url": "https://example.invalid/r.whl"}, "https://example.invalid/r.whl"),
    ],
)
def test_it_installs_from_where_this_copy_came(repo, installed, record, requirement):
    installed(**record)
    origin = own_origin(repo.root)
    assert (origin.requirement, origin.doubt) == (requirement, None)


def test_a_local_clone_stands_for_its_remote_and_without_one_is_doubted(repo, installed, tmp_path):
    clone = Repo(tmp_path / "my clone")
    commit = clone.commit()
    installed(url=clone.root.as_uri(), dir_info={"editable": True})
    alone = own_origin(repo.root)
    assert (alone.requirement, alone.doubt) == (str(clone.root), "it is on this machine only")
    clone.git("remote", "add", "origin", "git@github.com:team/retest.git")
    assert own_origin(repo.root).requirement == f"git+https://github.com/team/retest.git@{commit}"


def test_a_copy_of_unknown_origin_asks_rather_than_install_by_name(repo, installed):
    with pytest.raises(RetestError, match="--from"):
        own_origin(repo.root)


@pytest.mark.parametrize(
    ("typed", "requirement", "doubted"),
    [
        (f"{URL}@v1", f"git+{URL}@v1", False),
        (f"git+{URL}", f"git+{URL}", False),
        ("https://me:planted@example.invalid/r", "git+https://example.invalid/r", True),
        ("git@example.invalid:team/r.git", "git+ssh://git@example.invalid/team/r.git", True),
        ("retest", "./retest", False),
        ("loose.whl", "./loose.whl", True),
        (".", ".", False),
    ],
)
def test_a_typed_origin_is_a_url_or_a_path(repo, monkeypatch, typed, requirement, doubted):
    repo.commit({"retest/pyproject.toml": ""})
    monkeypatch.chdir(repo.write({"loose.whl": ""}).root)
    origin = typed_origin(typed, repo.root)
    assert (origin.requirement, bool(origin.doubt)) == (requirement, doubted)


@pytest.mark.parametrize(
    "typed", ["directive-retest", "retest==1", "", f"{URL}@${{{{ secrets.A }}}}"]
)
def test_a_bare_name_or_an_expression_is_refused(repo, typed):
    reply = repo.retest("schedule", "github", "--from", typed)
    assert (reply.code, reply.out) == (2, "")


def test_a_doubt_is_told_and_stays_in_the_workflow(repo, tmp_path):
    reply = repo.retest("schedule", "github", "--from", tmp_path)
    assert reply.code == 0
    assert "on this machine only" in reply.out
    assert "on this machine only" in " ".join(reply.err.split())
