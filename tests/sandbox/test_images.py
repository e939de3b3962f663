import os
import re
from contextlib import closing
from pathlib import Path

import pytest

from retest.model.config import Profile
from retest.sandbox.backends import open_sandbox
from retest.sandbox.profiles import bundled_profiles
from retest.sandbox.protocol import Cap, NeedsTrust, Step, Unavailable
from tests.sandbox import rigs
from tests.sandbox.rigs import base_image, engine, output_of, run, snapshot

pytestmark = pytest.mark.docker


@pytest.fixture
def build(repo):
    """Opens a Dockerfile's sandbox and runs a command. What was built is removed afterwards."""
    label = f"retest.test={os.urandom(8).hex()}"

    def build_and_run(text, command="true", may_pull=True):
        repo.write({"docker/Dockerfile": f"{text}\nLABEL {label}\n"})
        profile = Profile(dockerfile="docker/Dockerfile")
        with closing(open_sandbox(profile, repo.root, may_pull=may_pull)) as sandbox:
            return output_of(sandbox, command)

    yield build_and_run
    for image in engine().images(filters={"label": label}):
        engine().remove_image(image["RepoTags"][0])


def test_an_image_has_its_own_tools_and_a_copy_of_the_project(in_image, repo):
    repo.commit({".gitignore": ".env", ".env": "planted", "file": "kept\n"})
    before = snapshot(repo.root)
    said = output_of(in_image(), "echo $PATH; command -v git; cat .env file; rm file; touch ~/new")
    assert said == "/bin\nkept\n"
    assert snapshot(repo.root) == before


def test_busybox_is_enough(in_image, repo):
    sandbox = in_image(image=rigs.busybox_image(), disk="4m")
    trial = run(sandbox, "echo 1 > new", "cat new")
    assert (trial.steps[1].output, trial.changed) == ("1\n", ("new",))
    assert run(sandbox, "yes > big 2>/dev/null; true").steps[0].hit is Cap.DISK
    if sandbox.run_warm(Step("touch mark", 30)):
        assert sandbox.run_warm(Step("test -e mark", 30)).exit_code == 1


def test_a_dockerfile_is_built_only_with_trust_and_only_when_it_changes(build, repo):
    repo.write({"docker/beside": "copied\n"})
    first = f"FROM {base_image()}\nCOPY beside /\nENV EDITION=1"
    with pytest.raises(NeedsTrust, match="docker/Dockerfile is new or changed"):
        build(first, may_pull=False)
    assert build(first, "cat /beside") == "copied\n"
    assert build(first, "echo $EDITION", may_pull=False) == "1\n"
    with pytest.raises(NeedsTrust):
        build(first.replace("=1", "=2"), may_pull=False)
    assert build(first.replace("=1", "=2"), "echo $EDITION") == "2\n"


def test_an_images_own_volume_and_entrypoint_are_set_aside(build):
    recipe = f'FROM {base_image()}\nVOLUME /data\nENTRYPOINT ["false"]\nUSER 4321'
    assert build(recipe, "touch /data/mark 2>/dev/null; ls /data") == ""


def test_a_build_that_fails_says_why(build, repo):
    with pytest.raises(Unavailable, match=r"docker/Dockerfile could not be built: .*absent"):
        build(f"FROM {base_image()}\nCOPY absent /")
    with pytest.raises(Unavailable, match="Nowhere can't be read"):
        open_sandbox(Profile(dockerfile="Nowhere"), repo.root, may_pull=True)


@pytest.mark.parametrize("language", ["python", "node", "go", "rust"])
def test_a_bundled_recipe_builds_and_installs_under_home(build, language):
    recipe = Path(bundled_profiles()[language].dockerfile).read_text()
    recipe = re.sub(r"^FROM .*", f"FROM {base_image()}", recipe)
    install = 'bin=${PATH%%:*}; mkdir -p "$bin"; echo "echo new" > "$bin/t"; chmod +x "$bin/t"; t'
    assert build(recipe, install) == "new\n"


def test_a_missing_image_is_not_pulled_without_trust(repo, proxy):
    with pytest.raises(NeedsTrust, match="retest-test-absent:1 is not here"):
        open_sandbox(Profile(image="retest-test-absent:1"), repo.root)
    assert not [request for request in proxy.requests if "/images/create" in request]


def test_an_image_that_cannot_be_pulled_says_why(repo, tmp_path):
    with rigs.serving(tmp_path) as port:  # a registry that has nothing
        profile = Profile(image=f"127.0.0.1:{port}/absent:1")
        with pytest.raises(Unavailable, match=f"could not pull 127.0.0.1:{port}/absent:1: ."):
            open_sandbox(profile, repo.root, may_pull=True)


def test_a_remote_engine_without_an_image_prints_the_entry_to_add(repo, proxy):
    proxy.is_remote = True
    repo.write({"go.mod": ""})
    with pytest.raises(Unavailable, match=r'another machine.*\[retest\].*sandbox = "go"'):
        open_sandbox(Profile(), repo.root, backend="docker")
