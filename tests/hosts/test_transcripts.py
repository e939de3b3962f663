"""The reader of transcripts. `test_replay_in_hosts.py` holds it to what the real hosts write."""

import io
import json
import re
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.hosts.transcripts import lines
from retest.hosts.transcripts.compressed import zstd
from retest.hosts.transcripts.events import (
    CallResult,
    Said,
    ToolCall,
    TurnEnd,
    UnreadLine,
    Unreplayed,
    Usage,
)
from retest.hosts.transcripts.reading import Reader, events_in
from retest.hosts.transcripts.turn import text_of_turn
from tests.hosts.sessions import ClaudeCode, Codex

either_host = pytest.mark.parametrize("host", [ClaudeCode, Codex])


def read(path, kind):
    return [event for event in events_in(str(path)) if isinstance(event, kind)]


def commands(path):
    return [(call.act.command, call.result) for call in read(path, ToolCall)]


@either_host
def test_calls_come_with_their_results_and_text_comes_once(host, tmp_path):
    session = host(tmp_path).start().say("One.").say("One.").run("true").run("false", fails=True)
    path = session.edit("a b.txt").stop("Two.").path
    assert commands(path)[:2] == [("true", CallResult.SUCCEEDED), ("false", CallResult.FAILED)]
    assert read(path, ToolCall)[2].act.paths == [f"{tmp_path}/a b.txt"]
    assert [said.text for said in read(path, Said)] == ["One.", "One.", "Two."]
    assert [(e.where.session, e.where.turn) for e in read(path, TurnEnd)] == [
        (session.id, session.turn)
    ]
    assert read(path, UnreadLine | Unreplayed) == []


@either_host
def test_a_turns_text_is_all_of_it_and_no_earlier_turns(host, tmp_path):
    session = host(tmp_path).start().stop("Earlier.").start().say("All done.")
    path = str(session.run("x" * 200_000).say("Anything else?").path)
    assert text_of_turn(path) == text_of_turn(path, "Anything else?") == "All done.\nAnything else?"
    assert text_of_turn(path, "Not yet written.").endswith("else?\nNot yet written.")


def test_a_turns_text_needs_no_transcript(tmp_path):
    for path in ("", "a\0b", str(tmp_path), str(tmp_path / "gone.jsonl")):
        assert text_of_turn(path, "Done.") == "Done."


def test_a_reply_of_several_blocks_is_one_call_of_the_model(tmp_path):
    blocks = [{"type": "thinking"}, {"type": "text", "text": "Hello."}]
    path = ClaudeCode(tmp_path).start().reply(*blocks).path
    assert [usage.tokens_in for usage in read(path, Usage)] == [1000]


def test_a_turn_that_is_interrupted_or_fails_has_no_end(tmp_path):
    session = ClaudeCode(tmp_path).start().say("Done.").user("[Request interrupted by user]")
    session.start().say("Done.").run("true")
    session.write({"type": "assistant", "message": {"model": "<synthetic>", "content": "Error"}})
    session.start().say("Done, and").write({"type": "assistant", "isApiErrorMessage": True})
    assert read(session.path, TurnEnd) == []


def test_a_slow_command_is_credited_to_its_script_and_typed_text_is_not_replayed(tmp_path):
    session = Codex(tmp_path).start()
    call = {"name": "exec", "call_id": "a", "input": "tools.exec_command({cmd: 'sleep 9'})"}
    session.line("response_item", type="custom_tool_call", **call)
    session.ago = -1
    session.line("response_item", type="custom_tool_call_output", call_id="a", output="")
    began = read(session.path, Unreplayed)[0].where.at
    session.script("tools.write_stdin({session_id: 1, chars: ''})").script("text(1 + 1)").stop()
    session.item(session.execution("sleep 9"), started_at_ms=int(began * 1000) + 1)
    assert read(session.path, Unreplayed) == []
    session.script("tools.write_stdin({session_id: 1, chars: 'git push -f\\n'})")
    assert len(read(session.path, Unreplayed)) == 1


def test_a_direct_call_of_codex_is_read_with_or_without_its_item(tmp_path):
    session = Codex(tmp_path).start()
    for id, output in enumerate(["Process exited with code 3\nOutput:\nExit code: 0", None]):
        given = {"name": "exec_command", "arguments": json.dumps({"cmd": f"job {id}"})}
        session.line("response_item", type="function_call", call_id=str(id), **given)
        if not output:
            session.item(session.execution(f"job {id}") | {"id": str(id)})
        session.line("response_item", type="function_call_output", call_id=str(id), output=output)
    session.item(session.execution("typed by a person") | {"source": "user_shell"})
    assert commands(session.path) == [("job 0", CallResult.FAILED), ("job 1", CallResult.SUCCEEDED)]


@either_host
def test_damaged_lines_are_counted_and_the_rest_is_read(host, tmp_path):
    path = host(tmp_path).start().run("true").path
    damage = [b"\xff\xfe", b"[]", b"{}", b'{"type": "assistant"}', b"[" * 10**5, b'{"type": "us']
    damage.insert(0, b'{"type": "renamed", "uuid": "a", "message": {"content": "Done."}}')
    whole = path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(b"\xef\xbb\xbf" + whole + b'\n{"type": "new"}\n' + b"\n".join(damage))
    assert (len(read(path, UnreadLine)), commands(path)) == (len(damage), [("true", "succeeded")])


def test_a_compressed_transcript_is_read_as_far_as_it_goes(tmp_path):
    plain = Codex(tmp_path).start().run("true").path
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    assert (commands(packed), read(packed, UnreadLine)) == (commands(plain), [])
    packed.write_bytes(packed.read_bytes() + zstd.compress(b"{}\n" * 99)[:-4])
    assert (commands(packed), len(read(packed, UnreadLine))) == (commands(plain), 1)


def test_a_call_is_read_beside_an_output_too_long_to_hold(tmp_path):
    session = Codex(tmp_path).start()
    output = {"aggregated_output": 'é"\\\n' * (lines.LONGEST_LINE // 8)}
    path = session.item(output | session.execution("make")).run("true").path
    assert [command for command, _ in commands(path)] == ["make", "true"]
    assert [each.is_partly_read for each in read(path, UnreadLine)] == [True]


@given(st.lists(st.text('a"\\\né😀', max_size=60), min_size=1, max_size=4), st.booleans())
def test_a_line_that_is_cut_keeps_its_shape_and_the_start_of_each_text(texts, is_ascii):
    row = json.dumps({"type": "t", "pad": "x" * 400, "texts": texts}, ensure_ascii=is_ascii)
    with patch.multiple(lines, LONGEST_LINE=400, LONGEST_TEXT=37):
        (first, was_cut), second = lines.rows_in(io.BytesIO(row.encode() + b"\nnext\n"))
    assert (was_cut, second) == (True, (b"next\n", False))
    for whole, kept in zip(texts, lines.parsed(first)["texts"], strict=True):
        assert whole.startswith(re.sub("[\ufffd\ud83d]$", "", kept))
        assert kept == whole or len(whole) > 3


def _spoilt(value, data):
    """With one part, at any depth, replaced."""
    if not (isinstance(value, dict | list) and value) or data.draw(st.integers(0, 4)) == 0:
        return data.draw(st.sampled_from([None, 7, 10**400, True, "", "x", [], [[]], {}, [{}]]))
    key = data.draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
    copy = value.copy()
    copy[key] = _spoilt(value[key], data)
    return copy


@either_host
def test_no_change_of_shape_is_an_error(host, tmp_path):
    session = host(tmp_path).start().tell("A notice.").run("true").edit("a").stop()
    if host is Codex:
        session.item(session.execution("slow"), started_at_ms=1)
    entries = [json.loads(line) for line in session.path.read_text().splitlines()]

    @given(st.data())
    def check(data):
        reader = Reader()
        rows = (json.dumps(_spoilt(entry, data)).encode() for entry in entries)
        events = [
            each
            for entry in filter(None, map(lines.parsed, rows))
            for each in reader.read(entry, 1)
        ]
        assert all(event.where.line == 1 for event in [*events, *reader.finish()])

    check()
