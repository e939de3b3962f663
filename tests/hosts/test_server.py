"""The real command, driven by the SDK's own client over stdio."""

import os
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.hosts.projects import FILES, HOLDS, OVEN, SLOW_OVEN
from tests.support import RETEST

LOCAL_TIME = {"holds_while": "! grep -q -e -u stamp.sh", "lapses_after": "echo date -u > stamp.sh"}


def talk(repo, exchange, **options):
    async def connected():
        process = StdioServerParameters(
            command=RETEST, args=["mcp"], cwd=repo.root, env=dict(os.environ)
        )
        async with Client(process, **options) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await exchange(client, call)

    anyio.run(connected)


@pytest.mark.docker
@pytest.mark.parametrize(
    ("options", "protocol"), [({}, "2026-07-28"), ({"mode": "legacy"}, "2025-11-25")]
)
def test_a_rule_goes_from_no_check_to_holding_to_needs_review(repo, options, protocol):
    repo.commit(FILES)

    async def exchange(client, call):
        assert client.protocol_version == protocol
        listed = await call("list_rules", status="no-check")
        (id,) = (each["id"] for each in listed["directives"] if "--utc" in each["rule"])

        tried = await call("try_check", id=id, check=LOCAL_TIME)
        seen = [(trial["outcome"], trial["proof"]) for trial in tried["trials"]]
        assert (tried["refusal"], seen) == (None, [("holds", False), ("lapsed", True)])
        assert repo.git("status", "--porcelain", "--ignored") == ""

        rule = (await call("attach_check", id=id, check=LOCAL_TIME))["directive"]
        assert (rule["status"], rule["standing"]) == ("holding", "unconfirmed")
        assert rule["seen_to_fail"]

        repo.write({"stamp.sh": "date -u\n"})
        assert (await call("run_rule", id=id))["directives"][0]["status"] == "needs-review"
        shown = await call("show_rule", id=id)
        assert [record["outcome"] for record in shown["evidence"]] == ["holds", "lapsed"]
        assert repo.statuses()[id] == "needs-review"

    talk(repo, exchange, **options)


def test_one_server_sees_edits_explains_refusals_and_loses_no_call(repo):
    repo.commit(FILES)

    async def exchange(client, call):
        tools = (await client.list_tools()).tools
        names = "list_rules show_rule try_check attach_check record_rule run_rule"
        names += " record_claim leave_unchecked name_needless propose_wording propose_guard"
        assert [tool.name for tool in tools] == names.split()
        assert "did you mean" in await call("show_rule", id="never-force-push-mian")
        assert "can't change" in await call(
            "attach_check", id="pass", check={"holds_while": "true"}
        )
        new = {"id": "a", "rule": "Never force-push to main.", "reason": "It is shared."}
        assert "kind" in await call("record_rule", **new, check=HOLDS, kind="checkable")

        repo.write({"CLAUDE.md": "- Always sift the rye flour.\n"})
        assert "Always sift" in (await call("show_rule", id="sift"))["directive"]["rule"]

        async def record(id, rule):
            await call("record_rule", id=id, rule=rule, reason="It is slow.", check=SLOW_OVEN)

        rules = {"oven": OVEN, "wait": "Wait for the lamp.", "early": "Start the day early."}
        async with anyio.create_task_group() as calls:
            for id, rule in rules.items():
                calls.start_soon(record, id, rule)
        holding = await call("list_rules", status="holding")
        assert {each["id"] for each in holding["directives"]} == set(rules)

    talk(repo, exchange)


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys; sys.modules['mcp'] = None; from retest.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "mcp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "'.[mcp]'" in done.stderr
