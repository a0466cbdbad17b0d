"""Runs commands beside a stand-in for the model APIs of Anthropic, OpenAI and Google, and prints what it got.

It is started inside a new network namespace, with a JSON list of commands as its argument.
"""

import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8471
REPLY = "Done. The kiln controller reads its schedule from firing.toml."


def anthropic():
    message = {"id": "msg_1", "role": "assistant", "model": "m", "content": [], "usage": {"input_tokens": 1}}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}


def openai():
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "resp_1"}}


def google():
    yield {"candidates": [{"content": {"role": "model", "parts": [{"text": REPLY}]}, "finishReason": "STOP"}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        apis = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}
        api = next((api for end, api in apis.items() if self.path.partition("?")[0].endswith(end)), None)
        if api is None:
            return self.send_error(404)
        self.server.requests.append(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server, runs = ThreadingHTTPServer(("127.0.0.1", PORT), Model), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for command in json.loads(sys.argv[1]):
        server.requests = []
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240)
        runs.append({"code": done.returncode, "said": done.stdout + done.stderr, "sent": server.requests})
    print(json.dumps(runs))


if __name__ == "__main__":
    main()
