"""Which of the numbers that a program prints is its version."""

import pytest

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
