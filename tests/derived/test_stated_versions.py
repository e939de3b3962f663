import pytest

from tests.derived.looking import facts

CSPROJ = "<Project><TargetFrameworks>net6.0;net{}.0-windows</TargetFrameworks></Project>"
WRAPPER = "gradle/wrapper/gradle-wrapper.properties"
DISTRIBUTION = r"distributionUrl=https\://example.org/gradle-{}-bin.zip"
PYPROJECT = '[project]\nname = "kiln"\nversion = "{}"\n[tool.other]\nversion = "9.9.9"\n'


def results(repo, path="AGENTS.md"):
    return {each.result for each in facts(repo, path) if each.kind == "version"}


@pytest.mark.parametrize(
    ("text", "file", "content", "before", "after"),
    [
        ("It targets `net8.0`.", "src/Kiln/Kiln.csproj", CSPROJ, 8, 9),
        ("```sh\ndotnet test -f net8.0-windows\n```", "Directory.Build.props", CSPROJ, 8, 10),
        ("An ASP.NET Core 8 Web API.", "Kiln.fsproj", CSPROJ, 8, 9),
        ("- **.NET SDK**: 8.0+", "global.json", '{{"sdk": {{"version": "{}.0.100"}}}}', 8, 9),
        ("Built with Gradle 8.5.", WRAPPER, DISTRIBUTION, "8.5.1", "8.14"),
        ("| Gradle | 8 |", f"android/{WRAPPER}", DISTRIBUTION, "8.5", "9.0.0"),
        ("Needs JDK 17 or later.", "app/build.gradle.kts", "jvmToolchain({})", 17, 21),
        ("Java 1.8", "build.gradle", "sourceCompatibility = JavaVersion.VERSION_{}", "1_8", 11),
        ("It is written in Java 17.", "gradle/libs.versions.toml", 'java = "{}"', 17, 11),
        ("Fires pots. v1.4.0, MIT licence.", "pyproject.toml", PYPROJECT, "1.4.0", "1.4.10"),
        ("Kiln 1.4.0 fires pots.", "pyproject.toml", PYPROJECT, "1.4.0", "2.0.0"),
        ("**Version**: 1.4.0", "web/package.json", '{{"version": "{}"}}', "1.4.0", "1.5.0"),
        ("The current release is `2.0.0-rc.1`.", "VERSION", "{}\r\n", "2.0.0-rc.1", "2.0.0"),
        ("Version: 0.3.0", "Cargo.toml", '\ufeff[package]\nversion = "{}"', "0.3.0", "0.4.0"),
    ],
)
def test_a_version_turns_false_with_its_file(repo, text, file, content, before, after):
    repo.commit({"AGENTS.md": text, file: content.format(before)})
    assert results(repo) == {"true"}
    repo.commit({file: content.format(after)})
    [found] = facts(repo)
    assert (found.kind, found.result) == ("version", "false")
    assert f"{file} now has" in found.detail


@pytest.mark.parametrize(
    "text",
    [
        "Keyed services arrived in .NET 8.",
        "Use Java 17 features freely.",
        "We upgraded to .NET 8.",
        "Gradle 8.5+ is enough.",
        "The Android Gradle Plugin 8.5 is applied.",
        "Java 17+ will do.",
        "# Kiln\n## Changelog\n- Version 1.4.0\n- .NET 8",
        "# Kiln\n- v1.4.0: glazes\n- v1.3.0: shelves",
        "# Kiln\n## Glazes\nKiln 1.4.0 brought them.",
        "Glazes have been there since v1.4.0.",
        "It needs Helm v1.4.0.",
        "Tag it, as in `git tag v1.4.0`.",
        "- 2025-03-01: version 1.4.0",
        "Version: 9.9.9",
        "It targets .NET 7.",
    ],
)
def test_what_only_looks_stale(repo, text):
    def files(dotnet, gradle, java, own):
        return {
            "Kiln.csproj": CSPROJ.format(dotnet),
            WRAPPER: DISTRIBUTION.format(gradle),
            "build.gradle": f"sourceCompatibility = {java}",
            "pyproject.toml": PYPROJECT.format(own),
        }

    repo.commit({"AGENTS.md": text, **files(8, "8.5", 17, "1.4.0")})
    repo.commit(files(9, "9.0", 11, "1.5.0"))
    assert "false" not in results(repo)


def test_a_documents_own_first_version_is_not_the_projects(repo):
    text = "Version: 1.0.0 | Last updated in May"
    repo.commit({"AGENTS.md": text, "pyproject.toml": PYPROJECT.format("1.0.0")})
    repo.commit({"pyproject.toml": PYPROJECT.format("1.1.0")})
    assert results(repo) == set()


def test_a_sentence_that_names_a_project_speaks_of_that_one(repo):
    text = "`Kiln.Core` targets `net8.0`.\n\n`Kiln.Core.Tests` targets `net8.0`."
    old = {f"{name}.csproj": CSPROJ.format(8) for name in ("Kiln.Core", "Kiln.Core.Tests")}
    repo.commit({"AGENTS.md": text, **old})
    repo.commit({"Kiln.Core.csproj": f"{CSPROJ.format(9)}\n<!-- was net8.0 -->"})
    assert [each.result for each in facts(repo)] == ["false", "true"]


def test_a_nested_file_gives_the_version_of_its_own_package(repo):
    files = {f"{folder}pyproject.toml": PYPROJECT.format("1.4.0") for folder in ("", "lib/")}
    repo.commit({"lib/AGENTS.md": "Version: 1.4.0", **files})
    repo.commit({"pyproject.toml": PYPROJECT.format("2.0.0")})
    assert results(repo, "lib/AGENTS.md") == {"true"}
    repo.commit({"lib/pyproject.toml": PYPROJECT.format("2.0.0")})
    assert results(repo, "lib/AGENTS.md") == {"false"}
