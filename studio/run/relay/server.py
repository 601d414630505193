"""The relay's outer end: it adds the real key, holds the spending cap and counts what the model used."""

import json
import shutil
import socketserver
import tempfile
import threading
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from studio.llm.budget import ASSUMED_PRICE
from studio.llm.client import REPLY_TOKENS, TIMEOUT_SECONDS, Client
from studio.llm.errors import Denied, ModelError, OverBudget, Unavailable
from studio.llm.usage import Usage, estimate_tokens
from studio.run.relay.wire import ANTHROPIC_PATHS, OPENAI_PATHS, Tokens, confined, tokens_in

INSIDE = "/studio/relay"
PORT = 18080
DUMMY_KEY = "sk-the-real-key-stays-outside"
MAX_REQUEST_BYTES = 32 << 20
MAX_CONNECTIONS = 16
_MOST_REPLIES = 128
_LARGEST_CONTEXT = 1_000_000
_PASSED_ON = ("accept", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta")
_LENGTH_OPTIONS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@contextmanager
def relaying(client: Client) -> Iterator["Relay"]:
    """Serve one turn. On leaving, raises a `ModelError` if the model failed the agent, so that it is not scored."""
    with tempfile.TemporaryDirectory(prefix="studio-relay-") as scratch:
        relay = Relay(client, Path(scratch))
        with _Server(relay) as server:
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            try:
                yield relay
            finally:
                server.shutdown()
                server.drain()
    if relay.failure:
        raise relay.failure


class Relay:
    """What a command needs in order to reach the model: mount `mounts`, set `env`, and run `command(argv)`."""

    def __init__(self, client: Client, folder: Path) -> None:
        self.client, self.endpoint, self.folder = client, client.endpoint, folder
        self.usage = Usage()
        self.failure: ModelError | None = None
        self._lock = threading.Lock()
        shutil.copyfile(Path(__file__).with_name("bridge.py"), folder / "bridge.py")
        self.mounts = {INSIDE: folder}
        base = f"http://127.0.0.1:{PORT}"
        self.env = {"STUDIO_MODEL": self.endpoint.name} | (
            {"ANTHROPIC_BASE_URL": base, "ANTHROPIC_API_KEY": DUMMY_KEY}
            if self.endpoint.anthropic
            else {"OPENAI_BASE_URL": f"{base}/v1", "OPENAI_API_KEY": DUMMY_KEY}
        )

    def command(self, argv: Sequence[str]) -> list[str]:
        """The command, started behind the bridge."""
        return ["python3", "-I", f"{INSIDE}/bridge.py", str(PORT), *argv]

    def send(self, path: str, request: dict[str, Any], headers: dict[str, str]) -> HTTPResponse:
        """Make the real call. A redirect is not followed, since the key would go with it."""
        endpoint, base = self.endpoint, self.endpoint.base.rstrip("/")
        if endpoint.anthropic:
            base = base.removesuffix("/messages").removesuffix("/v1") + "/v1"
        key = (
            {"x-api-key": endpoint.key} if endpoint.anthropic else {"authorization": f"Bearer {endpoint.key or 'none'}"}
        )
        opener = urllib.request.OpenerDirector()
        for handler in (urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
            opener.add_handler(handler())
        headers = {**headers, **key, "content-type": "application/json"}
        response: HTTPResponse = opener.open(
            urllib.request.Request(base + path, json.dumps(request).encode(), headers), timeout=TIMEOUT_SECONDS
        )
        return response

    def charge(self, tokens: Tokens) -> None:
        """Count one call."""
        price = self.client.abilities.price
        cached = {"cache_read": tokens.cache_read, "cache_write": tokens.cache_write}
        cost = price.of(tokens.input - sum(cached.values()), tokens.output, **cached) if price else None
        usage = Usage(1, tokens.input, tokens.output, cost)
        self.client.budget.charge(usage)
        with self._lock:
            self.usage += usage

    def note(self, failure: ModelError | None) -> None:
        """An outage is forgotten once a call succeeds. A bad key or a spent cap is not."""
        with self._lock:
            if not isinstance(self.failure, Denied | OverBudget):
                self.failure = failure


class _Server(socketserver.ThreadingMixIn, socketserver.UnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, relay: Relay) -> None:
        super().__init__(str(relay.folder / "relay.sock"), _Handler)
        self.relay = relay
        self.slots = threading.Semaphore(MAX_CONNECTIONS)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self.slots.acquire(timeout=5)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with suppress(OSError):
                super().finish_request(request, client_address)
        finally:
            self.slots.release()

    def drain(self) -> None:
        """Give calls that are still open a moment to be counted in this turn. The cap counts them in any case."""
        all(self.slots.acquire(timeout=2) for _ in range(MAX_CONNECTIONS))


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def log_message(self, format: str, *args: Any) -> None:
        """An agent's requests are not for our terminal."""

    def do_POST(self) -> None:
        relay = self.server.relay
        path = self.path.partition("?")[0].removeprefix("/v1")
        try:
            length = int(self.headers.get("content-length", ""))
            if not 0 < length <= MAX_REQUEST_BYTES:
                raise ValueError(f"A request may hold up to {MAX_REQUEST_BYTES >> 20} MB.")
            body = self.rfile.read(length)
            if path not in (ANTHROPIC_PATHS if relay.endpoint.anthropic else OPENAI_PATHS):
                return self._refuse(404, "Only calls to the run's model pass this relay.")
            request = confined(body, relay.endpoint.name, path)
        except ValueError as error:
            return self._refuse(400, f"The relay takes a JSON object with a Content-Length. {error}")
        limits = (request.get(name) for name in _LENGTH_OPTIONS)
        most = next((limit for limit in limits if isinstance(limit, int) and limit > 0), REPLY_TOKENS)
        abilities = relay.client.abilities
        # An absurd size must earn the agent the provider's refusal, not a pause at the cap.
        asked = min(estimate_tokens(request), abilities.context_tokens or _LARGEST_CONTEXT)
        replies = n if isinstance(n := request.get("n"), int) and 1 <= n <= _MOST_REPLIES else 1
        most = replies * min(most, abilities.reply_tokens or REPLY_TOKENS)
        try:
            with relay.client.budget.holding((abilities.price or ASSUMED_PRICE).of(asked, most)):
                self._forward(path, request, asked)
        except ModelError as error:
            relay.note(error)
            self._refuse(503 if isinstance(error, Unavailable) else 402, "The model cannot be used now.")
        return None

    def _forward(self, path: str, request: dict[str, Any], asked: int) -> None:
        relay, model = self.server.relay, self.server.relay.client.model
        try:
            response = relay.send(
                path, request, {name: self.headers[name] for name in _PASSED_ON if name in self.headers}
            )
        except (OSError, HTTPException) as error:
            raise Unavailable(f"{model} could not be reached.", "Try again later.") from error
        with response:
            if response.status in (401, 402, 403):
                raise Denied(f"{model} needs a valid key with credit.", "Set the provider's key in your environment.")
            outage = response.status in (408, 429) or response.status >= 500
            relay.note(
                Unavailable(f"{model} answered with status {response.status}.", "Try again later.") if outage else None
            )
            if response.status != 200:
                key = relay.endpoint.key.encode()
                body = response.read(1 << 20)
                self._head(response.status, {name: response.headers[name] for name in ("content-type", "retry-after")})
                self.wfile.write(body.replace(key, b"[key]") if key else body)
                return
            reply = bytearray()
            try:
                self._head(200, {"content-type": response.headers["content-type"]})
                while chunk := self._next(response):
                    reply += chunk
                    self.wfile.write(chunk)
            finally:
                if not path.endswith("count_tokens"):
                    relay.charge(tokens_in(bytes(reply)) or Tokens(asked, len(reply) // 3))

    def _next(self, response: HTTPResponse) -> bytes:
        try:
            return response.read1(1 << 16)
        except (OSError, HTTPException):
            relay = self.server.relay
            relay.note(Unavailable(f"{relay.client.model} broke off its reply.", "Try again later."))
            return b""

    def _head(self, status: int, headers: dict[str, str | None]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            if value:
                self.send_header(name, value)
        self.end_headers()

    def _refuse(self, status: int, message: str) -> None:
        self._head(status, {"content-type": "application/json"})
        self.wfile.write(json.dumps({"type": "error", "error": {"type": "relay_error", "message": message}}).encode())
