import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.hosts.projects import FILES
from tests.support import RETEST


def test_it_has_the_front_matter_that_hosts_need(repo):
    head = yaml.safe_load(repo.retest("hook", "skill").out.split("---\n")[1])
    assert (head.keys(), head["name"]) == ({"name", "description"}, "retest")


def test_every_flag_that_it_teaches_exists(repo):
    taught = set(re.findall(r"(?<![\w-])--[a-z-]{2,}\b", repo.retest("hook", "skill").out))
    assert len(taught) > 5
    assert taught <= set(repo.retest("add", "--help").out.split())


@pytest.mark.docker
def test_its_example_runs_and_stores_nothing_until_asked(repo):
    repo.commit(FILES)
    (example,) = re.findall(r"```sh\n(.*?)```", repo.retest("hook", "skill").out, re.DOTALL)

    def run(script):
        path = {"PATH": f"{Path(RETEST).parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            script, shell=True, cwd=repo.root, env=os.environ | path, capture_output=True, text=True
        )
        assert (done.returncode, "able to fail" in done.stdout) == (0, True), done.stderr

    run(example)
    assert repo.git("status", "--porcelain", "--ignored") == ""
    run(example.replace("--dry-run", ""))
    assert repo.statuses()["use-venv"] == "holding"
