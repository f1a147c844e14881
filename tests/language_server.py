"""An OpenAI-compatible server on loopback, with scripted answers."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from models.language.endpoint import Endpoint


def completion(content, **more):
    return json.dumps({"choices": [{"message": {"content": content, **more}}]}).encode()


def wanted(request):
    """The fields that the answer must have, with their schemas."""
    return request["response_format"]["json_schema"]["schema"]["properties"]


def instructions(request):
    return request["messages"][0]["content"]


def data(request):
    return json.loads(request["messages"][1]["content"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "headers": self.headers})
        answer = self.server.answer(request)
        if isinstance(answer, dict):
            answer = completion(json.dumps(answer))
        with suppress(OSError):  # the client has given up
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Location", self.server.location)
            self.end_headers()
            if not isinstance(answer, int):
                self.wfile.writelines([answer] if isinstance(answer, bytes) else answer)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(answer):
    """`answer` turns a request into the model's JSON object, an HTTP status, a raw body or its pieces."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.requests = answer, []
        server.location = server.url = f"http://127.0.0.1:{server.server_port}"
        server.endpoint = lambda seconds=30: Endpoint(server.url, "scripted", seconds)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
