"""The SDK's own tool runner, against a scripted model on loopback."""

import asyncio
import os
import shlex
import socket
import subprocess
import sys

import anthropic
import pytest

from retest.memory import AsyncMemoryTool, MemoryTool
from tests.docs.examples import ROOT, examples
from tests.hosts.rig.model import Model, Native
from tests.memory_tool.support import APART, Folder, files_in

PAGE = ROOT / "docs/memory-tool.md"
NOTE = "/memories/a.md"
SCRIPT = [
    {"command": "create", "path": NOTE, "file_text": "The freeze lasts until 2020-01-31.\n"},
    {"command": "view", "path": NOTE},
    {"command": "str_replace", "path": NOTE, "old_str": "2020", "new_str": "2099"},
    {"command": "insert", "path": NOTE, "insert_line": 0, "insert_text": "# Releases"},
    {"command": "rename", "old_path": NOTE, "new_path": "/memories/d/b.md"},
    {"command": "create", "path": "/memories/retest.toml", "file_text": ""},
    {"command": "delete", "path": "/memories/d"},
]
ASKED = {"model": "scripted", "max_tokens": 100, "messages": [{"role": "user", "content": "Go."}]}


@pytest.fixture
def scripted(monkeypatch):
    """Starts a model, and leaves the SDK no variable but its address and a dummy key."""
    models = []

    def start(commands):
        listener = socket.create_server(("127.0.0.1", 0))
        for name in list(os.environ):
            if name.startswith("ANTHROPIC_") or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        models.append(Model([Native("memory", each) for each in commands], listener))
        return models[-1]

    yield start
    for model in models:
        model.close()


def run_plainly(root, **options):
    with anthropic.Anthropic() as client:
        client.beta.messages.tool_runner(tools=[MemoryTool(root)], **ASKED, **options).until_done()


def run_async(root, **options):
    async def run():
        async with anthropic.AsyncAnthropic() as client:
            tools = [AsyncMemoryTool(root)]
            await client.beta.messages.tool_runner(tools=tools, **ASKED, **options).until_done()

    asyncio.run(run())


@pytest.mark.parametrize("run", [run_plainly, run_async])
@pytest.mark.parametrize("stream", [False, True])
def test_the_runner_uses_all_six_commands(scripted, tmp_path, run, stream):
    model = scripted(SCRIPT)
    run(tmp_path, stream=stream)
    first, *later = model.requests
    assert first.body["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    failed = [each.body["messages"][-1]["content"][0].get("is_error", False) for each in later]
    assert failed == [False] * 5 + [True, False]
    created, viewed, replaced, *_, refused, _ = (each.results[-1] for each in later)
    assert "Expired" in created.partition(APART)[2]
    assert "     1\tThe freeze lasts until 2020-01-31.\n" in viewed.partition(APART)[0]
    assert "Expired" in viewed.partition(APART)[2]
    assert APART not in replaced
    assert "belongs to retest" in refused
    assert files_in(tmp_path) == {}
    standings = [(path, standing) for path, _, standing in Folder(tmp_path).standings()]
    assert standings == [("a.md", "superseded")] * 2 + [("d/b.md", "withdrawn")]


@pytest.mark.slow
def test_the_manuals_example_does_what_it_says(scripted, tmp_path):
    text = "The deploy script is `~/bin/deploy.sh`.\n"
    path = "/memories/deploy.md"
    model = scripted(
        [
            {"command": "create", "path": path, "file_text": text},
            {"command": "delete", "path": path},
        ]
    )
    (program,) = examples("python", [PAGE])
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed == "Done.\n"
    assert f"{model.requests[1].results[0]}\n" == examples("text", [PAGE])[0]
    folder = Folder(tmp_path / "notes")
    lines = [line for text in examples("sh", [PAGE]) for line in text.splitlines()]
    for line in (line for line in lines if line.startswith("retest -C notes ")):
        reply = folder.retest(*shlex.split(line, comments=True)[3:])
        assert reply.code == 0, reply
    assert files_in(folder.root) == {"deploy.md": text.encode()}


def test_without_the_extra_the_error_says_what_to_install():
    program = "import sys; sys.modules['anthropic'] = None; import retest.memory"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ImportError: retest.memory needs the `anthropic` extra" in done.stderr
