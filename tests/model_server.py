"""A stand-in for hosted models: OpenAI's protocol on loopback, at OpenAI's and Azure's URLs.

    with ModelServer() as server:
        server.script(call("save_memory", text="Likes tea"), "Noted.")
        ...                      # point a client at server.url
        assert "tea" in server.requests[-1].text

An action is a reply's text, a dict (sent as JSON text), `call(...)` or a list of calls, a `Fault`, or HANG.
A request gets `server.rule(request)`; if that is None, the script (chat only); else a default.
"""

import base64
import json
import re
import threading
import uuid
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

DEFAULT_REPLY = "This is the stand-in model."
DIMENSIONS = 64
INPUT_TOKENS, OUTPUT_TOKENS = 10, 5
HANG = object()
STALL = object()
"""Like HANG, but it keeps the connection alive with blanks."""


@dataclass(frozen=True)
class Fault:
    status: int
    code: str
    headers: dict = field(default_factory=dict)


UNAUTHORIZED = Fault(401, "invalid_api_key")
RATE_LIMITED = Fault(429, "rate_limit_exceeded", {"retry-after-ms": "10"})
QUOTA_EXHAUSTED = Fault(429, "insufficient_quota")
SERVER_ERROR = Fault(500, "server_error", {"retry-after-ms": "10"})
CONTENT_FILTERED = Fault(400, "content_filter")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str
    id: str


def call(name, /, **arguments):
    """The model calls this tool."""
    return Call(name, json.dumps(arguments), f"call_{uuid.uuid4().hex[:12]}")


@dataclass(frozen=True)
class Request:
    """`path` has the query string; header names are in lower case."""

    path: str
    headers: dict
    body: dict

    @property
    def kind(self):
        """One of completions, responses and embeddings."""
        return self.path.partition("?")[0].rpartition("/")[2]

    @property
    def text(self):
        """Every piece of text that the model would read, without the tools' descriptions."""
        return "\n".join(_strings([self.body.get(name) for name in ("instructions", "messages", "input")]))

    @property
    def tools(self):
        return [tool.get("function", tool).get("name") for tool in self.body.get("tools", [])]

    @property
    def schema(self):
        """The JSON schema that the reply must follow, if any."""
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


class ModelServer:
    def __init__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self._actions = deque()
        self.closing = threading.Event()
        self.requests = []
        self.rule = None
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"
        self.foundry_url = f"{self.origin}/api/projects/demo"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *actions):
        """Answer the next chat requests with these, in order."""
        self._actions.extend(actions)

    def always(self, action):
        """Answer every request, embeddings too, with this."""
        self.rule = lambda _: action

    def reset(self):
        self._actions.clear()
        self.requests.clear()
        self.rule = None

    def action_for(self, request):
        self.requests.append(request)
        action = self.rule(request) if self.rule else None
        if action is not None or request.kind == "embeddings":
            return action
        with suppress(IndexError):
            return self._actions.popleft()
        return _empty(request.schema) if request.schema else DEFAULT_REPLY


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        action = self.server.model.action_for(request)
        if request.kind not in ("completions", "responses", "embeddings"):
            action = Fault(404, "not_found")
        if action is HANG:
            self.server.model.closing.wait()
        elif action is STALL:
            with suppress(ConnectionError):
                self.send_response(200)
                self.end_headers()
                while not self.server.model.closing.wait(0.1):
                    self.wfile.write(b" ")
        elif isinstance(action, Fault):
            # Real services quote the key and the input in their errors, so a client must not pass these on.
            key = request.headers.get("authorization") or request.headers.get("api-key")
            error = {"code": action.code, "type": action.code, "message": f"{key}: {request.text}"}
            self._send(json.dumps({"error": error}), status=action.status, headers=action.headers)
        elif request.kind == "embeddings":
            self._send(json.dumps(_embeddings(body)))
        else:
            self._reply(request, action)

    def _reply(self, request, action):
        action = [action] if isinstance(action, Call) else action
        text = "" if isinstance(action, list) else action if isinstance(action, str) else json.dumps(action)
        calls = action if isinstance(action, list) else []
        shape = _completion if request.kind == "completions" else _response
        whole, events = shape(request.body.get("model", ""), text, calls)
        if request.body.get("stream"):
            lines = [f"data: {json.dumps(event)}\n\n" for event in events]
            self._send("".join(lines) + "data: [DONE]\n\n", "text/event-stream")
        else:
            self._send(json.dumps(whole))

    def _send(self, text, content_type="application/json", status=200, headers=()):
        payload = text.encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in dict(headers).items():
                self.send_header(name, value)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _completion(model, text, calls):
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": model}
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    tools = [
        {"index": i, "id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for i, c in enumerate(calls)
    ]
    said = {"content": None, "tool_calls": tools} if calls else {"content": text}
    last = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    whole = {"object": "chat.completion", "choices": [last | {"message": said | {"role": "assistant"}}]}
    deltas = [{"role": "assistant"}, *([said] if calls else [{"content": piece} for piece in _pieces(text)])]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    chunks = [{"choices": [choice]} for choice in [*choices, last | {"delta": {}}]]
    chunks.append({"choices": [], "usage": usage})
    return head | whole | {"usage": usage}, [head | {"object": "chat.completion.chunk"} | c for c in chunks]


def _response(model, text, calls):
    items = [
        {
            "type": "function_call",
            "id": f"fc_{c.id}",
            "call_id": c.id,
            "name": c.name,
            "arguments": c.arguments,
        }
        for c in calls
    ] or [
        {
            "type": "message",
            "id": f"msg_{uuid.uuid4().hex}",
            "role": "assistant",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }
    ]
    whole = {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": "completed",
        "output": [item | {"status": "completed"} for item in items],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(whole["output"]):
        at = {"output_index": index, "item_id": item["id"], "content_index": 0}
        opened = item | {"status": "in_progress"} | ({"arguments": ""} if calls else {"content": []})
        events.append(at | {"type": "response.output_item.added", "item": opened})
        if calls:
            events.append(at | {"type": "response.function_call_arguments.delta", "delta": item["arguments"]})
        else:
            events.append(
                at | {"type": "response.content_part.added", "part": item["content"][0] | {"text": ""}}
            )
            events += [at | {"type": "response.output_text.delta", "delta": piece} for piece in _pieces(text)]
        events.append(at | {"type": "response.output_item.done", "item": item})
    events.append({"type": "response.completed", "response": whole})
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


def _embeddings(body):
    """Hashed bags of words, so that texts with words in common are near. Not of unit length."""
    texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
    data = []
    for index, text in enumerate(texts):
        vector = np.full(DIMENSIONS, 0.01, dtype="<f4")
        for word in re.findall(r"\w+", str(text).lower()):
            vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
        packed = body.get("encoding_format") == "base64"
        embedding = base64.b64encode(vector.tobytes()).decode() if packed else vector.tolist()
        data.append({"object": "embedding", "index": index, "embedding": embedding})
    usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
    return {"object": "list", "model": body.get("model", ""), "data": data, "usage": usage}


def _empty(schema):
    """The emptiest object that fits a schema."""
    blanks = {"array": [], "string": "", "integer": 0, "number": 0, "boolean": False}
    return {name: blanks.get(part.get("type")) for name, part in schema.get("properties", {}).items()}


def _pieces(text):
    return re.findall(r"\s*\S+|\s+", text)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([part for name, part in value.items() if name not in ("role", "type")])
    elif isinstance(value, list):
        for part in value:
            yield from _strings(part)
