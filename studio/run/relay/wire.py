"""What may pass the relay in a request, and how many tokens a reply says it used."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

OPENAI_PATHS = ("/chat/completions", "/responses", "/responses/compact")
ANTHROPIC_PATHS = ("/messages", "/messages/count_tokens")

# A provider runs any other kind of tool itself: a web search, a fetch, its own code runner or a remote MCP server.
_CLIENT_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch", "bash_", "text_editor_", "memory_")
_HOSTED_OPTIONS = (
    "mcp_servers",
    "web_search_options",
    "search_parameters",
    "container",
    "plugins",
    "models",
    "background",
)
_ADDRESS_KEYS = ("url", "image_url", "file_url")


def confined(request: dict[str, Any], model: str, path: str) -> dict[str, Any]:
    """The request for the run's own model, without the features that would reach the web on the agent's behalf.

    Raises `ValueError` for one that asks the provider to fetch an address.
    """
    kept = {name: value for name, value in request.items() if name not in _HOSTED_OPTIONS} | {"model": model}
    if isinstance(kept.get("tools"), list):
        kept["tools"] = [
            tool
            for tool in kept["tools"]
            if isinstance(tool, dict) and str(tool.get("type") or "custom").startswith(_CLIENT_TOOLS)
        ]
    if path == "/chat/completions" and kept.get("stream"):
        # Without this a streamed reply does not say what it used.
        kept["stream_options"] = {"include_usage": True}
    if any(_names_an_address(kept.get(name)) for name in ("messages", "input", "system")):
        raise ValueError("Pictures and files must be sent as data, not as an address to fetch.")
    return kept


def _names_an_address(node: Any) -> bool:
    if isinstance(node, list):
        return any(map(_names_an_address, node))
    if not isinstance(node, dict) or node.get("type") == "tool_use":
        return False
    named = (node.get(key) for key in _ADDRESS_KEYS)
    return any(isinstance(text, str) and not text.startswith("data:") for text in named) or any(
        map(_names_an_address, node.values())
    )


@dataclass(frozen=True)
class Tokens:
    """A reply's own count. `input` includes what was read from or written to the provider's cache."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


def tokens_in(reply: bytes) -> Tokens | None:
    """The count in a whole or streamed reply of the Chat, Responses or Messages API."""
    usage: dict[str, Any] = {}
    for document in _documents(reply):
        for holder in (document, document.get("message"), document.get("response")):
            if isinstance(holder, dict) and isinstance(holder.get("usage"), dict):
                usage |= {name: value for name, value in holder["usage"].items() if value}
    if not usage:
        return None
    read, written = usage.get("cache_read_input_tokens", 0), usage.get("cache_creation_input_tokens", 0)
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details") or {}
    return Tokens(
        usage.get("prompt_tokens") or usage.get("input_tokens", 0) + read + written,
        usage.get("completion_tokens") or usage.get("output_tokens", 0),
        read or details.get("cached_tokens") or 0,
        written,
    )


def _documents(reply: bytes) -> Iterator[dict[str, Any]]:
    events = [line[5:] for line in reply.splitlines() if line.startswith(b"data:") and b'"usage"' in line]
    for text in events or [reply]:
        try:
            document = json.loads(text)
        except ValueError:
            continue
        if isinstance(document, dict):
            yield document
