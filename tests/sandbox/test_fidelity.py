"""A command does in the host mirror what it does on the host, or the difference is named."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.sandbox import rigs
from tests.sandbox.rigs import installed, output_of, run, snapshot, with_overlays, write


def assert_as_on_host(sandbox, root, command, expected):
    assert sandbox.difference(command) is None
    inside = output_of(sandbox, command, timeout=120)
    on_host = subprocess.check_output(
        command, shell=True, cwd=root, text=True, stderr=subprocess.STDOUT
    )
    assert inside == on_host
    assert expected in inside


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


def make_venv(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


def make_wheel(folder):
    folder.mkdir()
    with zipfile.ZipFile(folder / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('tiny')")
        metadata = "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n"
        wheel.writestr("tiny-1.0.dist-info/METADATA", metadata)
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    return folder


def test_pyenv_picks_the_projects_version(mirror, repo, monkeypatch):
    monkeypatch.delenv("PYENV_VERSION", raising=False)  # a shim sets it, and it wins over the file
    versions = subprocess.check_output(
        [installed("pyenv"), "versions", "--bare"], text=True
    ).split()
    if not versions or ".pyenv/shims" not in os.environ["PATH"]:
        pytest.skip("pyenv is not in use")
    repo.write({".python-version": versions[-1]})
    command = 'PATH="$PYENV_ROOT/shims:$PATH" python -c "import sys; print(sys.executable)"'
    assert_as_on_host(mirror(), repo.root, command, f"versions/{versions[-1]}/")


def test_venvs_and_user_site_packages(mirror, repo, home, tmp_path, monkeypatch):
    write(make_venv(repo.root / ".venv"), {"own.py": "print('in the project')"})
    write(make_venv(tmp_path / "active"), {"own.py": "print('activated')"})
    put_on_path(monkeypatch, tmp_path / "active/bin")
    base = Path(sys.executable).resolve()
    user_site = subprocess.check_output(
        [base, "-c", "import site; print(site.USER_SITE)"], text=True
    )
    assert Path(user_site.strip()).is_relative_to(home)
    write(Path(user_site.strip()), {"own.py": "print('user site')"})
    command = f".venv/bin/python -Bm own; python3 -Bm own; {base} -Bm own"
    assert_as_on_host(mirror(), repo.root, command, "in the project\nactivated\nuser site\n")


def test_search_paths_and_the_systems_package_list(backend, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "lib", {"own.py": "print('found')"})))
    command = "python3 -Bm own; dpkg-query --show dpkg 2>&1 || true"
    assert_as_on_host(backend(), repo.root, command, "found\n")


def test_an_install_goes_where_it_would_on_the_host_and_is_thrown_away(
    backend, repo, tmp_path, monkeypatch
):
    site = make_venv(tmp_path / "active")
    put_on_path(monkeypatch, tmp_path / "active/bin")
    before = snapshot(site)
    sandbox = with_overlays(backend())
    assert output_of(sandbox, f"echo 'print(1)' > {site}/new.py; python3 -m new") == "1\n"
    assert snapshot(site) == before


def test_uv_installs_offline_from_its_cache(backend, repo, home, tmp_path, monkeypatch):
    uv = shutil.which("uv") or shutil.which("uv", path=rigs.TOOLS)
    if not uv:
        pytest.skip(f"uv is not installed; {rigs.NEEDS_SETUP}")
    (home / ".local/bin").mkdir(parents=True)
    shutil.copy(uv, home / ".local/bin")
    put_on_path(monkeypatch, home / ".local/bin")
    install = f"uv venv -q -p {Path(sys.executable).resolve()} && uv pip install -q"
    with rigs.serving(make_wheel(tmp_path / "wheels")) as port:
        install += f" --no-index --find-links http://127.0.0.1:{port}/ tiny"
        monkeypatch.delenv("VIRTUAL_ENV", raising=False)
        subprocess.run(f"no_proxy=127.0.0.1; {install}", shell=True, cwd=tmp_path, check=True)
    command = f"{install} --offline --link-mode=copy && .venv/bin/python -m tiny"
    assert_as_on_host(with_overlays(backend()), repo.root, command, "tiny\n")


def test_node_and_its_global_modules_in_nvms_layout(mirror, repo, home, monkeypatch):
    prefix = home / ".nvm/versions/node/v99.0.0"
    write(
        prefix, {"lib/node_modules/tool/cli.js": "#!/usr/bin/env node\nconsole.log(process.argv)"}
    )
    (prefix / "bin").mkdir()
    (prefix / "bin/tool").symlink_to("../lib/node_modules/tool/cli.js")
    node = subprocess.check_output([installed("node"), "-p", "process.execPath"], text=True)
    shutil.copy(node.strip(), prefix / "bin/node")
    put_on_path(monkeypatch, prefix / "bin")
    assert_as_on_host(mirror(), repo.root, "tool", f"{prefix}/bin/node")


def test_rustup_builds_a_crate(backend, repo, monkeypatch):
    installed("rustup")
    manifest = '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n'
    repo.write({"Cargo.toml": manifest, "src/main.rs": 'fn main() { println!("built") }'})
    assert_as_on_host(backend(), repo.root, "cargo -V; cargo run -q --offline", "built\n")


def test_git_works_in_a_linked_work_tree(mirror, repo, tmp_path):
    repo.commit({"file": "1\n"})
    repo.git("remote", "add", "origin", "https://me:planted@example.invalid/")
    repo.git("worktree", "add", "--quiet", "-b", "linked", str(tmp_path / "linked, é"))
    sandbox = mirror(root=write(tmp_path / "linked, é", {"file": "2\n"}))
    assert_as_on_host(sandbox, tmp_path / "linked, é", "git status -s; git log", " M file")
    before = snapshot(repo.root)
    said = output_of(sandbox, "git commit -qam two; git rev-list --count HEAD; git remote -v")
    assert said.startswith("2\norigin\thttps://example.invalid/")
    assert snapshot(repo.root) == before


def test_git_works_in_a_clone_that_borrows_its_objects(mirror, repo, tmp_path):
    repo.commit({"file": "1\n"})
    (tmp_path / "link").symlink_to(tmp_path / "first")
    repo.git("clone", "--quiet", "--shared", ".", str(tmp_path / "first"))
    repo.git("clone", "--quiet", "--shared", str(tmp_path / "first"), str(tmp_path / "second"))
    repo.git("-C", str(tmp_path / "second"), "worktree", "add", "--quiet", "../linked")
    private = write(tmp_path / "private", {"diary": "planted"})
    write(tmp_path / "second/.git/objects/info", {"alternates": "../../../link/.git/objects\n"})
    for root in (tmp_path / "second", tmp_path / "linked"):
        assert_as_on_host(mirror(root=root), root, "git status -s; git show HEAD:file", "1\n")
    write(tmp_path / "second/.git/objects/info", {"alternates": f"{private}\n{repo.root}\n"})
    command = f"test -e {private}/diary || test -e {repo.root}/file"
    assert run(mirror(root=tmp_path / "second"), command).steps[0].exit_code == 1


def test_root_can_test_a_project_that_another_user_owns(backend, repo):
    if os.geteuid() != 0:
        pytest.skip("only root can give files away")
    repo.commit({"deep/file": "1\n"})
    subprocess.run(["chown", "-R", "12345:12345", repo.root], check=True)
    said = output_of(backend(), "echo 2 > deep/file; touch ~/new /tmp/new; git status -s")
    assert said == " M deep/file\n"


def test_renaming_a_folder_of_the_hosts_works_or_is_inconclusive(backend, repo):
    backend()  # skips if this machine can't
    probe = "perl -e 'rename src, lib or print $! and exit 1'"
    repo.write({"src/a": "", "retest.toml": f'[directive.a]\nrule = "A."\nholds_while = "{probe}"'})
    [seen] = repo.retest("run", "a", "--json").json["evidence"]
    assert seen["outcome"] == "holds" or "renamed a folder" in seen["detail"]


def test_deletions_are_among_the_changes_and_gits_files_are_not(mirror, repo):
    repo.commit({"gone": "", "edited": "", "read": ""})
    trial = run(mirror(), "rm gone; echo 1 > edited; cat read; git add -A")
    assert trial.changed == ("edited", "gone")


def test_mounts_show_a_hidden_path_and_throw_writes_away(mirror, home):
    write(home, {"data/set": "folder\n", "one.txt": "file\n"})
    command = "cat ~/data/set ~/one.txt; { echo > ~/data/set; echo > ~/one.txt; } 2>/dev/null; :"
    assert f"{home}/data/set" in mirror().difference(command)
    sandbox = mirror(mounts=("~/data", "~/one.txt"))
    assert sandbox.difference(command) is None
    assert output_of(sandbox, command) == "folder\nfile\n"
    assert (home / "data/set").read_text() + (home / "one.txt").read_text() == "folder\nfile\n"
