"""A model that follows a script, in Anthropic's protocol and in OpenAI's.

A script has a turn for each request, and says "Done." once they run out. A turn is text, a `Call`,
a `Native`, a list of those, an `HttpError`, or a function from the `Request` to any of these.
"""

import json
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_IN, TOKENS_OUT = 1000, 100  # of every reply


class Call:
    """A call of one of retest's tools, in whichever way the host offers them."""

    def __init__(self, tool, /, **arguments):
        self.tool, self.arguments = tool, arguments


@dataclass
class Native:
    """A call of the host's own tool. Text as the input makes it one of Codex's custom calls."""

    tool: str
    input: dict | str
    namespace: str = ""  # Codex keeps some of its tools in one


@dataclass
class HttpError:
    """The answer to this request and to every later one."""

    status: int


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def text(self):
        """Every string that the model was sent."""
        return "\n".join(_strings(self.body))

    @property
    def results(self):
        """The text that each tool call so far gave back."""
        if "messages" in self.body:
            contents = (message["content"] for message in self.body["messages"])
            blocks = [block for each in contents if isinstance(each, list) for block in each]
            found = [block["content"] for block in blocks if block["type"] == "tool_result"]
        else:
            found = [item["output"] for item in self.body["input"] if "output" in item]
        return [
            each if isinstance(each, str) else "\n".join(part.get("text", "") for part in each)
            for each in found
        ]


class Model:
    def __init__(self, script, listener):
        self.requests = []
        self._script = list(script)
        self._server = ThreadingHTTPServer(None, _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket, self._server.model = listener, self
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def answer(self, request):
        self.requests.append(request)
        turn = self._script.pop(0) if self._script else "Done."
        if callable(turn):
            turn = turn(request)
        if isinstance(turn, HttpError):
            self._script = [turn]
        return turn

    def close(self):
        self._server.shutdown()
        self._server.socket.close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        events = _PROTOCOLS.get(self.path.partition("?")[0])
        if not events:
            self.send_error(404)
            return
        request = Request(json.loads(sent), {k.lower(): v for k, v in self.headers.items()})
        turn = self.server.model.answer(request)
        with suppress(ConnectionError):  # a test may have ended the host by now
            if isinstance(turn, HttpError):
                error = {"type": "error", "error": {"type": "error", "message": "scripted refusal"}}
                self._send(turn.status, "application/json", json.dumps(error))
            elif events is _anthropic_events and not request.body.get("stream"):
                stream = events(turn if isinstance(turn, list) else [turn], request.body)
                self._send(200, "application/json", json.dumps(_whole_message(stream)))
            else:
                stream = events(turn if isinstance(turn, list) else [turn], request.body)
                lines = (f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in stream)
                self._send(200, "text/event-stream", "".join(lines))

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _anthropic_events(blocks, body):
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 0}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "content": []}
    yield {"type": "message_start", "message": message | {"model": body["model"], "usage": usage}}
    for index, block in enumerate(blocks):
        if isinstance(block, Call):
            block = Native(f"mcp__retest__{block.tool}", block.arguments)
        if isinstance(block, Native):
            empty = {"type": "tool_use", "id": _id("toolu"), "name": block.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block.input)}
        else:
            empty, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": block}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if all(isinstance(block, str) for block in blocks) else "tool_use"
    usage = {"output_tokens": TOKENS_OUT}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _whole_message(events):
    message = next(events)["message"]
    for event in events:
        match event:
            case {"content_block": block}:
                message["content"].append(block)
            case {"delta": {"partial_json": sent}}:
                block["input"] = json.loads(sent)
            case {"delta": {"text": text}}:
                block["text"] = text
            case {"delta": ending}:
                message |= ending
    return message


def _openai_events(blocks, _body):
    response = {"id": _id("resp")}
    yield {"type": "response.created", "response": response}
    for index, block in enumerate(blocks):
        item = _openai_item(block)
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    usage["total_tokens"] = TOKENS_IN + TOKENS_OUT
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _openai_item(block):
    if isinstance(block, str):
        content = [{"type": "output_text", "text": block}]
        return {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    if isinstance(block, Call):  # Codex's models reach tools through JavaScript
        name = f"ALL_TOOLS.find(tool => /^mcp__retest.*__{block.tool}$/.test(tool.name)).name"
        patient = '// @exec: {"yield_time_ms": 300000}'
        call = f"text(await tools[{name}]({json.dumps(block.arguments)}))"
        block = Native("exec", f"{patient}\n{call}")
    item = {"call_id": _id("call"), "name": block.tool}
    item |= {"namespace": block.namespace} if block.namespace else {}
    if isinstance(block.input, str):
        return item | {"type": "custom_tool_call", "input": block.input}
    return item | {"type": "function_call", "arguments": json.dumps(block.input)}


_PROTOCOLS = {"/v1/messages": _anthropic_events, "/v1/responses": _openai_events}


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
