"""A small server with OpenAI's chat API on loopback, whose replies a test decides."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def says(content, ending="stop", **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": ending,
    }
    return Response(200, {"id": "1", "object": "chat.completion", "model": "m", "choices": [choice]})


def error(status, message="no", code=None, **headers):
    return Response(status, {"error": {"message": message, "code": code}}, headers)


class Server(ThreadingHTTPServer):
    """`reply` takes the prompt's own text, and gives a Response, or None to hang up."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.extractor = f"openai:m@{self.url}"
        self.reply = lambda text: says({"entities": [], "facts": []})
        self.requests = []
        self.ending = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.ending.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.arrived = time.monotonic()
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.prompt = self.body["messages"][-1]["content"]
        self.server.requests.append(self)
        if response := self.server.reply(self.prompt.rpartition("\nText: ")[2]):
            is_text = isinstance(response.body, str)
            self.send_response(response.status)
            self.send_header("Content-Type", "text/html" if is_text else "application/json")
            for name, value in response.headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write((response.body if is_text else json.dumps(response.body)).encode())

    def do_GET(self):
        self.server.requests.append(self)
        self.send_error(404)

    def log_message(self, *details):
        pass
