"""The contract again, as a user who is not root. For anyone else, it has just run as one."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.sandbox import rigs

pytestmark = pytest.mark.sandbox

USER = "retest-plain"
CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "name", [pytest.param("docker", marks=pytest.mark.docker), "bubblewrap", "unshare"]
)
def test_the_contract_holds_for_a_plain_user(name):
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    if not rigs.TOOLS.exists():
        pytest.skip(f"there is no user {USER} to test as; {rigs.NEEDS_SETUP}")
    user = pwd.getpwnam(USER)
    # Copied, since the checkout and pytest's own folders may be closed to other users.
    with (
        tempfile.TemporaryDirectory() as folder,
        rigs.mounted_tmpfs(Path(folder, "project/data")) as submount,
    ):
        for part in ("retest", "sandboxes", "tests"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(CHECKOUT / part, Path(folder, part), ignore=ignore)
        shutil.copy(CHECKOUT / "pyproject.toml", folder)
        subprocess.run(["chown", "-R", f"{USER}:", folder], check=True)
        files = ("tests/sandbox/test_contract.py", "tests/sandbox/test_services.py")
        chosen = [*files, "-k", f"{name} and not archive and not copy"]
        done = subprocess.run(
            [rigs.TOOLS / "pytest", "-q", "--tb=short", f"--basetemp={folder}/tmp", *chosen],
            cwd=folder,
            env={"PATH": "/usr/bin:/bin", "HOME": folder, "SUBMOUNT_FROM_ROOT": str(submount)},
            user=user.pw_uid,
            group=user.pw_gid,
            extra_groups=os.getgrouplist(USER, user.pw_gid),
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no Docker engine answers" not in done.stdout  # a skip for want of access to it
