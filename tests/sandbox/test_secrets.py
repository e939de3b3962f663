import io
import os
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.sandbox.archives import unpack
from retest.sandbox.plan import User
from retest.sandbox.protocol import Unavailable
from retest.system import secrets
from tests.sandbox.rigs import write


@given(st.from_regex(r"Z[A-Za-z0-9_%.+=-]{8,30}", fullmatch=True), st.sampled_from(["\n", "\r\n"]))
def test_no_form_of_credential_survives_in_settings(secret, newline):
    lines = [
        f"\turl = https://{secret}@example.invalid/a",
        f'[url "https://me@corp:{secret}@example.invalid/"]',
        f"proxy = socks5://me:{secret}@example.invalid",
        f"[http] extraHeader = Authorization: \\{newline} basic {secret}",
        f'\thelper = "!f() {{ echo password={secret}; }}; f"',
        f"//registry.example.invalid:8443/:_authToken={secret}",
        f'token = "{secret}"',
        f"smtpPass={secret}",
    ]
    assert secret.encode() not in secrets.scrubbed(newline.join(lines).encode())


def test_settings_without_credentials_are_left_as_they_are():
    text = (
        b'[remote "a"]\n\turl = ssh://git@example.invalid:22/a\n\tpushurl = git@example.invalid:a\n'
        b'[branch "fix-token-auth"]\n\tmerge = refs/heads/fix-token-auth\ninit-author-name = A\n'
    )
    assert secrets.scrubbed(text) == text


def test_tracked_env_files_and_a_venv_named_env_are_not_hidden(repo):
    repo.commit({".env.test": ""})
    repo.write({".gitignore": ".env*", ".env/pyvenv.cfg": "", "a b/.env": "", ":/.env": ""})
    assert set(map(str, secrets.in_project(repo.root))) == {"a b/.env", ":/.env"}


def test_without_git_every_env_file_but_an_example_is_hidden(tmp_path):
    write(tmp_path, {".env": "", ".env.example": ""})
    assert set(map(str, secrets.in_project(tmp_path))) == {".env"}


def test_a_submodules_credentials_are_hidden(repo):
    folder = repo.root / ".git/modules/libs/a"
    write(folder, {"HEAD": "", "config": "url = https://me:planted@example.invalid/"})
    hidden = secrets.in_project(repo.root)
    assert hidden == {folder.relative_to(repo.root) / "config": b"url = https://example.invalid/"}


@pytest.mark.parametrize(
    "members",
    [
        [("../outside/file", tarfile.REGTYPE, "")],
        [("link", tarfile.SYMTYPE, "../outside"), ("link/file", tarfile.REGTYPE, "")],
        [("link", tarfile.SYMTYPE, "../outside"), ("link/file", tarfile.SYMTYPE, "x")],
        [("hard", tarfile.LNKTYPE, "../outside/kept")],
    ],
)
def test_what_was_fetched_cannot_be_unpacked_outside_its_folder(tmp_path, members):
    write(tmp_path, {"outside/kept": "", "fetched/other": ""})
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    content.seek(0)
    with pytest.raises((Unavailable, FileExistsError)):
        unpack(content, tmp_path / "fetched", User(os.geteuid(), os.getegid()))
    assert os.listdir(tmp_path / "outside") == ["kept"]
