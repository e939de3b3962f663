import os
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.model.config import Profile
from retest.sandbox.differences import Differences
from retest.sandbox.plan import Planner, User
from retest.sandbox.stage import Stage
from tests.sandbox.rigs import write


@pytest.fixture
def differences(repo, home, tmp_path, monkeypatch):
    write(home, {"my notes/a": "", ".aws/config": "", ".cargo/env": "", "src/tool": "#!/bin/sh"})
    write(home, {".npmrc": "_authToken=planted", ".nvmrc": "20", "key.pem": ""})
    write(tmp_path, {"sibling/file": ""})
    repo.commit({".gitignore": ".env\n", ".env": "A=1", "src/a.py": "", "sub/retest.toml": ""})
    (repo.root / "linked").symlink_to(tmp_path / "sibling")
    (repo.root / "venv/bin").mkdir(parents=True)
    (repo.root / "venv/bin/python").symlink_to(home / "src/tool")
    (home / "bin").mkdir()
    (home / "bin/tool").symlink_to("../src/tool")
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("DATABASE_URL", "postgres://")
    stage = Stage()

    def make(root=repo.root, **keys):
        planner = Planner(Profile(**keys), stage, User(os.geteuid(), os.getegid()))
        return Differences(planner.for_project(root, None), Profile(**keys), root)

    yield make
    stage.remove()


def test_what_the_sandbox_lacks_is_named(differences, home, tmp_path):
    of = differences().of
    for command, named in {
        "test -f ~/.aws/config": f"{home}/.aws/config",
        'ls "$HOME/my notes"': f"{home}/my notes",
        "ls ${HOME}/.aws/*": f"{home}/.aws",
        f"""python3 -c "open('{tmp_path}/sibling/file')" """: "sibling/file",
        f"make CONFIG={tmp_path}/sibling/file": "sibling/file",
        "cat ../sibling/file": "sibling/file",
        "cat linked/file": f"linked/file leads to {tmp_path}/sibling/file",
        "true && tool --version": f"`tool` is {home}/src/tool",
        ". venv/bin/activate; python -V": f"leads to {home}/src/tool",
        "! docker info": "`docker info` asks a service",
        "test -f .env && . ./.env": ".env may hold secrets",
        "grep -q A= .env": ".env may hold secrets",
        "test -f .env && grep -q A= .env": ".env may hold secrets",
        "cat .env*": ".env* may hold secrets",
        "grep -qf .env src/a.py": ".env may hold secrets",
        'grep -q "$(cat ~/key.pem)" src/a.py': f"{home}/key.pem",
        "grep -r -e a ~/.aws src": f"{home}/.aws",
        f"awk -f a.awk {tmp_path}/sibling/file": "sibling/file",
        "ls ~/*.pem": "~/*.pem takes in paths",
        "grep -q _authToken ~/.npmrc": ".npmrc has lines that the sandbox hides",
        "grep -q myapp.test /etc/hosts": "/etc/hosts has lines that the sandbox hides",
        "git config --get credential.helper": "credential.helper may be a secret",
        "test -f /.dockerenv": "would tell of the sandbox",
        f"python3 - <<E\nopen('{tmp_path}/sibling/file')\nE": "sibling/file",
        f"cat /{tmp_path}/sibling/file": "sibling/file",
        'F="$HOME/my notes"; ls "$F"': f"{home}/my notes",
        "for f in ~/.aws/*; do :; done": f"{home}/.aws",
        "while read -r line; do :; done < .env": ".env may hold secrets",
        "cat ~/key.pem )": f"{home}/key.pem",
        "if sudo systemctl is-active db; then :; fi": "`systemctl` asks a service",
        "sh -c 'test -n \"$DATABASE_URL\"'": "$DATABASE_URL is set here",
        "cat <<E\n  ${DATABASE_URL}\nE": "$DATABASE_URL is set here",
        'test -n "$DATABASE_URL"': "$DATABASE_URL is set here",
    }.items():
        assert named in (of(command) or ""), command


def test_ordinary_commands_have_no_difference(differences):
    of = differences().of
    for command in (
        "grep -rq TODO src/*.py > /dev/null 2>&1",
        "cd src && cat ../.gitignore && cd ..",
        "/usr/bin/env sh -c 'ls /bin/sh /etc/os-release /proc/self ~/.cargo/env ~ /tmp'",
        "test -e ~/.not-there -o -e /no/such/path",
        "git check-ignore -q .env && test -f .env && grep -qxF .env .gitignore",
        "grep -q 'docker run' src/a.py && docker --version",
        "git config user.name && grep -q url .git/config",
        "echo a/b | tr / _ | sed 's/a/b/' > /tmp/new-$$",
        "DATABASE_URL=x; echo $DATABASE_URL $PWD $NOT_SET_ANYWHERE",
        "grep -q '$DATABASE_URL' src/a.py",
        '! grep -rn --include=*.py "/var/" src && git grep -q /etc/ src',
        "awk '/run/' src/a.py; sed -n '/var/p' src/a.py; grep -qx tool src/a.py",
        r"grep -qx .env .dockerignore && grep -r --exclude=.env '\.env' .",
        "find . -name '.env*'; git ls-files '.env*'; ls .env* ~/*.absent",
        "cat src/a.py | grep -v /var",
        "test -f ~/.npmrc && cat ~/.nvmrc",
        "python3 - <<'E'\nimport re\nre.sub(r'//.*', '', '$DATABASE_URL')\nE",
        "cat <<E\n//.*\ndocker run is https://var\nE",
        "test -n \"$(grep /var src/a.py)\" && sh -c 'grep /var src/a.py' # not ~/key.pem",
        "for DATABASE_URL in a; do echo $DATABASE_URL; done",
    ):
        assert of(command) is None, command


@pytest.mark.parametrize(
    "command",
    [
        "cd ~ && test -f .nvmrc2",
        "cd; test -f .nvmrc2",
        'cd -- "$HOME" || exit 2\nif [ -f ./.nvmrc2 ]; then :; fi',
        "(cd ${HOME:?}/ && cat < .nvmrc2)",
        "bash -c 'pushd ~ && ls *.pem'",
        "cd ~/.cargo && cd .. && test -f .nvmrc2",
        "cd .. && test -d sibling",
        "git -C ~ hash-object .nvmrc2",
        "env -C ~ test -f .nvmrc2",
        'H=~; test -f "$H/.nvmrc2"',
        "for d in . ~; do test -f $d/.nvmrc2; done",
        'for f in .nvmrc2 .other; do test -f "$HOME/$f"; done',
        'test -f "${TOOL_HOME:-$HOME}/.nvmrc2"',
        'test -f "$(echo ~)/.nvmrc2"',
        "ls -a ~ | grep -q nvmrc2",
        "cd && ls -a | grep -q nvmrc2",
        "find $HOME -maxdepth 1 -name '.nvm*'",
        "grep -rq planted ~",
        """python3 -c 'from pathlib import Path; (Path.home() / ".nvmrc2").stat()'""",
        "python3 - <<E\nimport os\nopen(os.path.join(os.environ['HOME'], '.nvmrc2'))\nE",
        """python3 -c "assert '/var' in open('$HOME/.nvmrc2').read()" """,
        """python3 -c "[open(p) for p in ('/var', 'a')]" """,
        """node -e 'fs.statSync(`${os.homedir()}/.nvmrc2`)'""",
    ],
)
def test_other_ways_to_a_hidden_place(differences, home, command):
    write(home, {".nvmrc2": ""})
    assert "the sandbox hides" in (differences().of(command) or "")


@pytest.mark.parametrize(
    "command",
    [
        """python3 -c 'import os; assert os.environ.get("DATABASE_URL")'""",
        """python -c "import os; assert 'DATABASE_URL' in os.environ" """,
        "uv run python - <<'E'\nfrom os import getenv\nassert getenv('DATABASE_URL')\nE",
        "node -e 'process.exit(process.env.DATABASE_URL ? 0 : 1)'",
        "node -e 'const { DATABASE_URL } = process.env'",
        "perl -e 'exit !$ENV{DATABASE_URL}'",
        """ruby -e 'ENV.fetch("DATABASE_URL")'""",
        """awk 'BEGIN { exit !ENVIRON["DATABASE_URL"] }'""",
        "printenv DATABASE_URL",
        "env | grep -q ^DATABASE_URL=",
        'DATABASE_URL="${DATABASE_URL:-x}"; test "$DATABASE_URL" = x',
    ],
)
def test_other_ways_to_read_a_variable_that_was_not_passed(differences, command):
    assert "$DATABASE_URL is set here" in (differences().of(command) or "")
    assert differences(env=("DATABASE_URL",)).of(command) is None


@pytest.mark.parametrize(
    "command",
    [
        "cd ~ && test ! -e .absent && test -f .cargo/env",
        "cd ~ && src --version",
        "ls src && cd ~ && python3 -V",
        "(cd ~ && true); ls src",
        'cd ~ && cd "$OLDPWD" && ls src',
        "find . src ~/.cargo -name a | grep -r a src",
        """python3 -c 'import os; os.environ["PATH"], os.getenv("NOT_SET_ANYWHERE")'""",
        """python3 -c 'print("DATABASE_URL", "process.env.DATABASE_URL", "src")'""",
        """DATABASE_URL=x python3 -c 'import os; os.environ["DATABASE_URL"]'""",
        """python3 -c 'import os; os.environ["DATABASE_URL"] = "x"; import app'""",
        """grep -rq 'os.environ."DATABASE_URL"' src && python3 -V""",
        "node - <<'E'\n// see https://var/etc\n'a'.replace(/\\/\\*.*/g, '').split('/')\nE",
        "python3 - <<'E'\nre.sub(r'/\\*.*?\\*/|/.*|/[a-z]*/', '', s); 6 // 2, 6 /3\nE",
        "perl -pe 's|//.*||; s/.*//' src/a.py",
        """python3 -c "assert '/var' not in open('notes').read()" """,
        r"""python3 -c "assert \"/var\" in s or s.startswith('/var') or re.search(r'/var', s)" """,
        """node -e 'process.exit(+text.includes("/var"))'""",
    ],
)
def test_what_only_looks_like_those_is_no_difference(differences, command):
    assert differences().of(command) is None


def test_a_temporary_file_that_the_command_writes_is_its_own(differences):
    with tempfile.NamedTemporaryFile(dir="/tmp") as file:
        assert differences().of(f"ls > {file.name}; cat {file.name}") is None
        assert file.name in differences().of(f"ls >> {file.name}; cat {file.name}")


def test_what_the_profile_shows_is_no_difference(differences):
    assert differences(mounts=("~/.npmrc", "/etc/hosts")).of("cat ~/.npmrc /etc/hosts") is None
    assert differences(env=("DATABASE_URL",)).of("echo $DATABASE_URL") is None


def test_an_image_is_not_expected_to_match_the_host(differences):
    of = differences(image="any").of
    assert of("tool ~/.aws/config $DATABASE_URL") is None
    assert "secrets" in of("cat .env")


def test_git_is_named_when_the_project_is_only_part_of_a_repository(differences, repo):
    assert f"repository is {repo.root}," in differences(root=repo.root / "sub").of("git status")


def test_any_text_gets_an_answer(differences):
    of = differences().of
    pieces = st.sampled_from([*"'\"\\ /~$*.\0\n{}", "..", "HOME", "a" * 300, "\udcff"])

    @given(st.lists(pieces | st.characters()).map("".join))
    def answers(command):
        assert isinstance(of(command), str | None)

    answers()


def test_a_plain_command_gets_the_answer_that_reading_it_would_give(differences):
    of = differences().of
    words = "cat grep ls -f .env linked/file tool /var docker ps git config a.token sudo"

    @given(st.lists(st.sampled_from([*words.split(), ""]), min_size=1, max_size=4).map(" ".join))
    def agrees(command):
        assert of(command) == of(f"{command} # which is not plain")

    agrees()
