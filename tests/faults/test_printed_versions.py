"""Which of the numbers that a program prints is its version."""

import pytest

from retest.language.banners import versions_printed
from tests.faults.commands import observer  # noqa: F401
from tests.sandbox.rigs import write


@pytest.fixture
def read(repo, observe):
    def read(program, stdout, stderr, range):
        script = "#!/bin/sh\ncat stderr >&2; cat stdout\n"
        write(repo.root, {program: script, "stdout": stdout + "\n", "stderr": stderr + "\n"})
        return observe({"version": f"./{program} --version", "is": range})

    return read


@pytest.mark.parametrize(
    ("program", "stdout", "stderr", "version"),
    [
        ("tool", "5.2.1", "warning: config 1.0 is old", "5.2.1"),
        ("tool", "5.2.1", "tool 1.0 settings were found", "5.2.1"),
        ("tool", "release 590", "config 1.0", "590"),
        ("tool", "Warning: config 1.0 is deprecated\n5.2.1", "", "5.2.1"),
        ("tool", "loaded /opt/conf-1.0/a.ini\n5.2.1", "", "5.2.1"),
        ("tool", "config 1.0\ntool version 5.2.1", "", "5.2.1"),
        ("tool", "tool 5.2.1 (deprecated)", "", "5.2.1"),
        ("tool", "tool 7\nconfig 1.0", "", "7"),
        ("java", "", 'openjdk version "17.0.2" 2022-01-18\nRuntime (build 17.0.2+8-1.1)', "17.0.2"),
        ("java", "", 'Picked up JAVA_TOOL_OPTIONS: -Da=0.5\nopenjdk version "21" 2023-09-19', "21"),
        ("gcc", "gcc (Debian 12.2.0-14) 12.2.0\nCopyright (C) 2022", "", "12.2.0"),
        ("cc", "cc (Distro 9.1) 12.2.0", "", "12.2.0"),
        ("tool", "pip 23.2.1 from /usr/lib/python3.11/pip (python 3.11)", "", "23.2.1"),
        ("go", "go version go1.22.1 linux/amd64", "", "1.22.1"),
        ("perl", "This is perl 5, version 36, subversion 0 (v5.36.0) built for x", "", "5.36.0"),
        ("curl", "curl 7.88.1 (x86_64) libcurl/7.88.1 OpenSSL/3.0.11", "", "7.88.1"),
        ("ssh", "", "OpenSSH_9.2p1 Debian-2, OpenSSL 3.0.11 19 Sep 2023", "9.2"),
        ("aws", "aws-cli/2.15.0 Python/3.11.6 Linux/6.1.0", "", "2.15.0"),
        ("mvn", "Apache Maven 3.8.7\nJava version: 17.0.2, vendor: x", "", "3.8.7"),
        ("php", "PHP 8.2.7 (cli)\nZend Engine v4.2.7", "", "8.2.7"),
    ],
)
def test_the_programs_own_version_is_read(read, program, stdout, stderr, version):
    assert f"prints {version}, which is {version}" in read(program, stdout, stderr, version)


@pytest.mark.parametrize(
    ("stdout", "stderr"),
    [
        ("Client: 1.0\nServer: 5.2.1", ""),
        ("config 1.0, engine 5.2.1", ""),
        ("engine 5 (config 1.0)", ""),
        ("config 1\nengine 5", ""),
        ("", "config 1.0\nengine 5.2.1"),
        ("development build", "warning: config 1.0 is old"),
    ],
)
def test_a_version_that_is_in_doubt_is_inconclusive(read, stdout, stderr):
    assert read("tool", stdout, stderr, "<2").startswith("inconclusive")


def test_a_doubt_that_cannot_sway_the_result_is_none(read):
    assert read("tool", "Client: 5.1\nServer: 5.2.1", "", ">=5").startswith("holds")


FLAKE8 = "6.1.0 (mccabe: 0.7.0, pyflakes: 3.1.0) CPython 3.11.2 on Linux"
KUBECTL = "Client Version: v1.28.2\nKustomize Version: v5.0.4-0.20230601165947-6ce0bf390ce3"
BANNERS = [
    ("golangci-lint --version", "golangci-lint has version 1.55.2 built with go1.21.3", "1.55.2"),
    ("lint --version", "checker 1.55.2 built with go1.21.3 from e3c2265f", "1.55.2"),
    ("flake8 --version", FLAKE8, "6.1.0"),
    ("python3 -m flake8 --version", FLAKE8, "6.1.0"),
    ("python3 -m pylint --version", "pylint 3.0.2\nastroid 3.0.1\nPython 3.11.2", "3.0.2"),
    ("python3 -c 'import sys;print(sys.version)'", "3.11.2 (main) [GCC 12.2.0]", "3.11.2"),
    ("helm version", 'version.BuildInfo{Version:"v3.13.2", GoVersion:"go1.20.10"}', "3.13.2"),
    ("gcloud --version", "Google Cloud SDK 456.0.0\nbq 2.0.98\ngcloud-crc32c 1.0.0", "456.0.0"),
    ("rg --version", "ripgrep 14.1.0\n\nPCRE2 10.42 is available", "14.1.0"),
    ("ansible --version", "ansible [core 2.15.5]\n  jinja version = 3.1.2", "2.15.5"),
    ("tool -c a.ini --version", "tool 5.2.1\nlibrary 1.0", "5.2.1"),
    ("kubectl version --client", KUBECTL, "1.28.2"),
    (
        "kubectl version --client",
        'Client Version: version.Info{Major:"1", GitVersion:"v1.27.3", GoVersion:"go1.20.5"}',
        "1.27.3",
    ),
    ("yarn tsc --version", "yarn run v1.22.19\n$ tsc --version\nVersion 5.2.1", "5.2.1"),
    ("yarn v", "yarn run v1.22.19\n$ tsc -v\nCompiler 5.2.1\nDone in 0.31s.", "5.2.1"),
    ("npm run v", "\n> app@1.0.0 v\n> tsc --version\n\nVersion 5.2.1", "5.2.1"),
    ("pkg --version", "A program, version 1.2\nSee the Public License version 2 or later", "1.2"),
    ("deno --version", "deno 1.38.0 (release)\nv8 12.0.267\ntypescript 5.2.2", "1.38.0"),
    # In doubt.
    ("kubectl version", KUBECTL, "1.28.2 5.0.4"),
    ("mariadb --version", "mariadb  Ver 15.1 Distrib 10.11.4-MariaDB", "15.1 10.11.4"),
    ("python3 -m tool --version", "Other Name 5.2.1\nPython 3.11.2", "5.2.1 3.11.2"),
]


@pytest.mark.parametrize(("command", "banner", "versions"), BANNERS)
def test_a_banner_is_read_in_the_light_of_its_command(command, banner, versions):
    assert versions_printed(banner, command) == versions.split()
