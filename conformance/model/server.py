import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from conformance.model import anthropic, google, openai_chat, openai_responses
from conformance.model.script import Reply, Silence, Usage, UsageLimit

PROTOCOLS = {
    "/messages": anthropic,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":streamGenerateContent": google,
}
LAST_REPLY = Reply("The script is over.")


@dataclass(frozen=True)
class Request:
    text: str
    headers: str
    path: str
    body: dict


class ScriptedModel:
    """Each request of the agent takes the next step. Side requests, as for a title, take none."""

    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self._lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.play()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def play(self, *steps):
        with self._lock:
            self._steps = list(steps)
            self.requests = []
            self._for_next_client = []
            self._subagent_prompt, self._subagent_steps = None, []
            self.subagent_requests = []
            # What the replies since then have reported: to agents and subagents, and to the rest.
            self.usage, self.side_usage = Usage(), Usage()

    def play_for_subagent(self, prompt, *steps):
        """A request that holds `prompt` takes these: a subagent may run beside its parent."""
        self._subagent_prompt, self._subagent_steps = prompt, list(steps)

    def play_for_next_client(self, *steps):
        """These replace the script, and its requests, once another protocol is spoken."""
        self._for_next_client = list(steps)

    def answer(self, request):
        with self._lock:
            if self._subagent_prompt and self._subagent_prompt in request.text:
                self.subagent_requests.append(request)
                return self._subagent_steps.pop(0) if self._subagent_steps else LAST_REPLY
            if self._for_next_client and self.requests and self.requests[0].path != request.path:
                self._steps, self._for_next_client, self.requests = self._for_next_client, [], []
            self.requests.append(request)
            if not self._steps:
                return LAST_REPLY
            step = self._steps[0] if isinstance(self._steps[0], UsageLimit) else self._steps.pop(0)
            # A step that depends on what the client said is a function of the request.
            return step(request) if callable(step) else step

    def note_usage(self, usage, is_agent_turn):
        with self._lock:
            if is_agent_turn:
                self.usage += usage
            else:
                self.side_usage += usage


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = urlsplit(self.path).path
        protocol = next((PROTOCOLS[end] for end in PROTOCOLS if path.endswith(end)), None)
        if protocol is None:
            self.do_GET()
            return
        body = json.loads(content)
        step = Reply("Billing work")
        if protocol.is_agent_turn(body):
            request = Request("\n".join(_strings(body)), str(self.headers), path, body)
            step = self.server.model.answer(request)
        if isinstance(step, Silence):
            with suppress(ConnectionError):
                self.rfile.read()
        elif isinstance(step, UsageLimit):
            self._send(429, "application/json", json.dumps(step.body), step.headers)
        else:
            self.server.model.note_usage(step.usage, protocol.is_agent_turn(body))
            events = "".join(f"{event}\n\n" for event in protocol.stream(step, body))
            self._send(200, "text/event-stream", events, step.headers)

    def do_GET(self):
        self._send(404, "application/json", "{}")

    def _send(self, status, content_type, text, headers=None):
        content = text.encode()
        headers = {"Content-Type": content_type, "Content-Length": len(content), **(headers or {})}
        with suppress(ConnectionError):  # A client that exits drops its side requests.
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
