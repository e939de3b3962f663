import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.claims.support import findings
from tests.support import Repo

FILES = {
    "Cargo.toml": """
        [workspace]
        members = ["crates/*"]
        dependencies = { serde = "1", kiln-gone = { path = "crates/gone" } }
    """,
    "crates/oven/Cargo.toml": """
        package = { name = "kiln-core" }
        features = { glaze = [] }
        dependencies = { rayon = { version = "1", optional = true }, log = "0.4" }
        bin = [{ name = "fire", path = "src/main.rs" }]
    """,
    "crates/oven/src/main.rs": "",
    "crates/oven/src/bin/cool.rs": "",
    "package.json": "{}",
    "apps/site/package.json": json.dumps({"name": "@kiln/shop", "scripts": {"dev": "x"}}),
    "tests/fixtures/broken/package.json": "{",
    "pyproject.toml": """
        project = { name = "kiln", optional-dependencies = { Fast_IO = [], plots = [] } }
        dependency-groups = { lint = [] }
        tool.poetry.group.docs.dependencies = {}
    """,
    "old/setup.cfg": "[options.extras_require]\r\nyaml =\r\n  pyyaml\r\n[flake8]\r\nstrict = 1\r\n",
    "settings.gradle.kts": """
        plugins { id("org.gradle.toolchains.foojay-resolver-convention") }
        rootProject.name = "kiln"
        includeBuild("tools/conventions")
        include(
            ":app", // the phone's
            ":core:clay-store",
        )
        // include(":wear")
    """,
    "app/build.gradle": "task mixGlaze(type: Exec) {}\ntasks.register('packPots')\n",
    "build.sbt": """
        lazy val wheel = project.in(file("kiln-wheel"))
        lazy val shared = crossProject(JVMPlatform, JSPlatform)
        lazy val other = Project("kiln-api", file("api"))
        lazy val stamp = taskKey[Unit]("Marks a pot")
        addCommandAlias("tidy", "scalafmtAll")
    """,
    "Rakefile": """
        require "bundler/gem_tasks"
        require_relative "lib/kiln"
        namespace :pots do
          task :count, [:shelf] do
          end
        end
        task sweep: :build
        # task :polish
    """,
    "spec/shop/Rakefile": "Rails.application.load_tasks",
    "rakelib/ship.rake": 'task "ship" do |task|\nend\n',
    "lib/tasks/for_users.rake": "require 'resque/tasks'",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Repo(tmp_path_factory.mktemp("parts")).write(FILES).root


def judged(root, command, path="AGENTS.md"):
    found = findings(root, f"```sh\n{command}\n```", path)
    return [each for each in found if each.kind in ("package", "option", "target")]


def results(root, command, path="AGENTS.md"):
    return {each.result for each in judged(root, command, path)}


@pytest.mark.parametrize(
    ("command", "declared", "missing"),
    [
        ("cargo test -p {}", "kiln-core", "oven"),
        ("cargo +nightly doc --package={}", "serde", "kiln-gone"),
        ("cargo build --features 'glaze {}'", "rayon", "log"),
        ("cargo run --bin {} -- -p 80", "fire", "kiln-core"),
        ("cargo run --bin {}", "cool", "warm"),
        ("pnpm --filter {} dev", "shop", "site"),
        ("pnpm add left-pad -F {}...", "@kiln/shop", "@kiln/site"),
        ("npx turbo run dev --filter={}", "@kiln/shop", "blog"),
        ("npm run dev -w {}", "site", "blog"),
        ("yarn workspace {} add left-pad", "@kiln/shop", "blog"),
        ("uv sync --extra {}", "fast-io", "lint"),
        ("uv run --python 3.12 --group {} pytest", "lint", "plots"),
        ("uv build --package {}", "kiln", "pots"),
        ('python -m pip install -e ".[plots, {}]"', "fast_io", "dev"),
        ("uv pip install ./old[{}]", "yaml", "strict"),
        ("poetry install --with main,{}", "docs", "plots"),
        ("poetry install -E {}", "plots", "docs"),
        ("pdm install -G lint -G {}", "plots", "dev"),
        ("./gradlew :{}:assembleDebug", "app", "wear"),
        ("gradle clean {}:test --tests a:b", "core:clay-store", "clay-store"),
        ("./gradlew :{}:build", "co:cS", "core:cX"),
        ("./gradlew :{}:build", "conventions:android", "rules:android"),
        ('sbt "{}/testOnly *Spec"', "wheel", "kiln-wheel"),
        ('./sbt "clean; ~{}/Test/compile"', "sharedJVM", "commonJVM"),
        ('sbt "project {}" run', "kiln-api", "api"),
        ("bundle exec rake {}[top] DRY=1", "pots:count", "pots:weigh"),
        ("rake sweep {}", "ship", "polish"),
    ],
)
def test_a_name_is_true_if_declared_and_false_if_not(root, command, declared, missing):
    assert results(root, command.format(declared)) == {"true"}
    [false] = [each for each in judged(root, command.format(missing)) if each.fails]
    assert f" {missing} in " in false.detail


def test_a_finding_names_the_file_and_the_closest_name(root):
    [found] = judged(root, "uv sync --extra plot")
    assert found.claim == "uv sync --extra plot"
    assert found.detail == "no extra plot in pyproject.toml, old/setup.cfg; the closest is plots"


@pytest.mark.parametrize(
    "command",
    [
        *("cargo test -p <crate>", "cargo test -p my-crate", "cargo test -p $CRATE"),
        *("cargo update -p itoa", "cargo build -F tokio/full", "cargo run -- --bin top"),
        *("pnpm -F './apps/*' dev", "pnpm -F ./tools dev", "pnpm -F @kiln/package-name dev"),
        *("pnpm vitest --filter slow", "npm init -w blog", "uv add --group bench pyperf"),
        *("uv run --frozen pytest --group slow", "pip install 'httpx[http2]'"),
        *("./gradlew :module:test", "./gradlew build -x mix", "sbt Test/compile", "rake release"),
    ],
)
def test_what_names_no_part(root, command):
    assert judged(root, command) == []


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"README.md": ""}, "cargo test -p oven"),
        ({"Cargo.toml": "["}, "cargo test -p oven"),
        ({"Cargo.toml": ""}, "cd their-app && cargo test -p oven"),
        ({"setup.py": "setup(extras_require=EXTRAS)"}, "pip install .[dev]"),
        ({"pyproject.toml": "project.dynamic = ['optional-dependencies']"}, "pip install .[dev]"),
        ({"settings.gradle": "dirs.each { include it.name }"}, "gradle :app:test"),
        ({"settings.gradle": 'include ":lib-$kind"'}, "gradle :app:test"),
        ({"settings.gradle": "include 'a'\nproject(':a').name = 'app'"}, "gradle :app:test"),
        ({"settings.gradle": "apply from: 'modules.gradle'"}, "gradle :app:test"),
        ({"settings.gradle": "plugins { id 'dev.finder' }"}, "gradle :app:test"),
        ({"build.gradle": ""}, "gradle mixGlaze"),
        ({"build.sbt": "def part(id: String) = Project(id, file(id))"}, "sbt api/test"),
        ({"build.sbt": ""}, "sbt stamp"),
        ({"Rakefile": "Rails.application.load_tasks"}, "rake polish"),
        ({"Rakefile": "require 'resque/tasks'"}, "rake polish"),
        ({"Rakefile": "STEPS.each { |step| task step }"}, "rake polish"),
        ({"Rakefile": 'task "#{verb}_all"'}, "rake polish_all"),
        ({"Rakefile": "file 'polish' do\nend"}, "rake polish"),
    ],
)
def test_what_reading_cannot_settle_is_unknown(repo, files, command):
    assert results(repo.write(files).root, command) == {"unknown"}


@pytest.mark.parametrize(
    ("command", "file", "definition", "rest"),
    [
        ("./gradlew :mixGlaze", "build.gradle.kts", 'tasks.register<Exec>("mixGlaze")', ""),
        ("gradle mixGlaze", "build.gradle.kts", "val mixGlaze by tasks.registering", ""),
        ("gradle mixGlaze", "app/build.gradle", "task mixGlaze {}", "// task mixGlaze {}"),
        ("sbt stamp", "build.sbt", 'val stamp = taskKey[Unit]("")', ""),
        ("rake polish", "Rakefile", "task :polish", "Rails.application.load_tasks"),
    ],
)
def test_where_plugins_add_tasks_only_a_lost_one_is_false(repo, command, file, definition, rest):
    repo.commit({"AGENTS.md": f"```sh\n{command}\n```", file: f"{definition}\n{rest}\n"})
    assert results(repo.root, command) == {"true"}
    repo.commit({file: f"{rest}\n"})
    assert results(repo.root, command) == {"false"}


def test_a_build_inside_another_has_its_own_plugins(root):
    assert results(root, "cd spec/shop && rake polish") == {"unknown"}


@pytest.mark.parametrize(
    "change",
    [
        {"buildSrc/Glaze.kt": 'val name = "mixGlaze"', "build.gradle": ""},
        {"build.gradle": "plugins { id 'org.example.glazes' }"},
        {},  # the plugin keeps its name, and now comes from elsewhere
    ],
)
def test_a_task_that_may_have_moved_into_a_plugin_is_unknown(repo, change):
    script = "buildSrc/src/main/groovy/kiln.glaze.gradle"
    files = {"build.gradle": "plugins { id 'kiln.glaze' }", script: "task mixGlaze {}"}
    repo.commit({"AGENTS.md": "gradle mixGlaze", **files})
    repo.commit({script: None, **change})
    assert results(repo.root, "gradle mixGlaze") == {"unknown"}


@pytest.mark.parametrize(
    ("command", "file", "before"),
    [
        ("make lint", "Makefile", "lint:"),
        ("cargo test -p oven", "Cargo.toml", "package.name='oven'"),
    ],
)
def test_in_a_skill_only_what_the_project_once_had_is_false(repo, command, file, before):
    skill = ".claude/skills/ship/SKILL.md"
    repo.commit({skill: command, file: ""})
    assert results(repo.root, command, skill) == {"unknown"}
    assert results(repo.root, command) == {"false"}
    repo.commit({skill: f"Run {command}", file: before})
    repo.commit({file: ""})
    assert results(repo.root, command, skill) == {"false"}


def test_a_name_may_be_a_submodules_unless_the_text_says_where_it_runs(repo):
    repo.commit({"api/Makefile": "", "Cargo.toml": ""})
    (repo.root / "site").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},site")
    for command in ("make lint", "cargo test -p oven"):
        [found] = judged(repo.root, command)
        assert (found.result, "submodule site" in found.detail) == ("unknown", True)
    assert results(repo.root, "cd api && make lint") == {"false"}


def test_any_mixture_of_words_is_read_without_a_fault(root):
    programs = ["cargo test", "pnpm", "uv run", "pip install", "gradle", "sbt", "rake", "yarn"]
    words = "-p -F --extra = -- '' ' ' : :: a: A-( / ; project .[ .[,] workspace é ... ~ @"

    @given(st.sampled_from(programs), st.lists(st.sampled_from(words.split()), max_size=5))
    def check(program, arguments):
        command = " ".join([program, *arguments])
        assert all(each.claim in command for each in judged(root, command))

    check()
