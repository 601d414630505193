"""litellm itself: loaded late and kept offline, with its many errors turned into our few."""

import json
import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from studio.base.text import printable, shorten
from studio.llm.errors import Denied, ModelError, Overflow, TimedOut, Unavailable
from studio.llm.usage import Price

# Without these, importing litellm contacts GitHub and loads any .env file nearby, which could redirect keyed calls.
_BEFORE_IMPORT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}
_OVERFLOW = re.compile(r"(?i)context[ _](length|size|window)|too many tokens|(prompt|input) is too long|token limit")
_NO_KEY = re.compile(r"(?i)api[ _]key.{0,80}(must be set|not set|is required)|missing.{0,40}(api[ _]key|credentials)")
_NO_MONEY = re.compile(r"(?i)insufficient[ _](quota|balance)|credit balance|exceeded your current quota")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_HOMES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_loading = threading.Lock()


@dataclass(frozen=True)
class Abilities:
    """What is known of a model. A model of one's own is usually unlisted, and then nothing is."""

    price: Price | None = None
    context_tokens: int | None = None
    reply_tokens: int | None = None
    sees: bool | None = None


@dataclass(frozen=True)
class Endpoint:
    """Where a model is served, for a program that calls it without litellm."""

    name: str
    """Without the provider's prefix."""
    base: str
    key: str = field(repr=False)
    anthropic: bool
    """Whether it speaks Anthropic's protocol rather than OpenAI's."""


def endpoint(model: str, api_base: str | None) -> Endpoint:
    """A model's address and key, as litellm would find them."""
    name, provider, key, base = _route(model, api_base)
    base_url, base_too, own_key = (
        os.environ.get(f"{provider.upper()}_{each}") for each in ("BASE_URL", "API_BASE", "API_KEY")
    )
    if not (base := base or base_url or base_too or _HOMES.get(provider)):
        hint = "Serve it through an OpenAI-compatible server, and name that with `studio config api_base`."
        raise Denied(f"The address of {model} is not known.", hint)
    return Endpoint(name, base, key or own_key or "", provider == "anthropic")


def missing_keys(model: str) -> list[str]:
    """The variables that a model's provider reads and that are not set. Raises `Denied` if it has no provider."""
    _route(model, None)
    found = _litellm().validate_environment(model)
    return [] if found["keys_in_environment"] else list(found["missing_keys"])


def abilities(model: str) -> Abilities:
    """Look a model up in the list that ships with litellm."""
    listed = _litellm().model_cost
    entry = listed.get(model) or listed.get(model.partition("/")[2])
    if not entry:
        return Abilities()
    rates = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
    cached = entry.get("cache_read_input_token_cost"), entry.get("cache_creation_input_token_cost")
    return Abilities(
        None if None in rates else Price(*rates, *cached),
        entry.get("max_input_tokens"),
        entry.get("max_output_tokens"),
        bool(entry.get("supports_vision")),
    )


def complete(model: str, request: dict[str, Any]) -> tuple[dict[str, Any], float | None]:
    """One attempt at one call: the reply as plain data, and its cost if litellm knows it."""
    litellm = _litellm()
    try:
        # Retries differ by provider, so they are off here and there is one policy in the client.
        response = litellm.completion(model=model, max_retries=0, drop_params=True, **request)
    except Exception as error:
        raise _translated(model, error) from None
    text = json.dumps(response.model_dump(exclude_none=True, warnings=False), ensure_ascii=False, default=str)
    # A reply goes back to the provider with the next turn, which half an emoji or a NaN would make impossible to send.
    sendable = json.loads(text.encode(errors="replace"), parse_constant=str)
    return sendable, response._hidden_params.get("response_cost")


def _litellm() -> Any:
    with _loading:
        os.environ.update(_BEFORE_IMPORT)
        import litellm

        litellm.disable_hf_tokenizer_download = True
        litellm.suppress_debug_info = True
        # A loop sends the same opening on every turn. Other providers cache it unasked.
        litellm.enable_anthropic_prompt_caching = True
        return litellm


def _route(model: str, api_base: str | None) -> tuple[str, str, str | None, str | None]:
    try:
        name, provider, key, base = _litellm().get_llm_provider(model, api_base=api_base)
    except Exception as error:
        raise _translated(model, error) from None
    return name, provider, key, base


def _translated(model: str, error: Exception) -> ModelError:
    litellm = _litellm()
    status = getattr(error, "status_code", 0)
    text = _without_secrets(str(error))
    said = shorten(printable(re.sub(r"^(litellm\.\w+: |\w+Error: |\w+Exception - )+", "", text)), 240).rstrip(".")
    if isinstance(error, litellm.Timeout):
        return TimedOut(f"{model} did not reply in time.", "Try again later.")
    if status in (401, 403) or _NO_KEY.search(text):
        hint = "Set the provider's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY, in your environment."
        return Denied(f"{model} needs a valid key: {said}.", hint)
    if status == 402 or _NO_MONEY.search(text):
        return Denied(f"The account behind {model} has no credit: {said}.", "Add credit, or choose another model.")
    if status == 404 or "LLM Provider NOT provided" in text:
        return Denied(f"There is no model '{model}'.", "Name it as litellm does: provider/model.")
    if status != 429 and (isinstance(error, litellm.ContextWindowExceededError) or _OVERFLOW.search(text)):
        return Overflow(f"The conversation is too long for {model}.", "Choose a model with a larger context.")
    if status in (408, 409, 429) or status >= 500:
        cause = "is over its rate limit" if status == 429 else "could not be reached"
        unavailable = Unavailable(f"{model} {cause}: {said}.", "Try again later.")
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            unavailable.retry_after = float(error.litellm_response_headers["retry-after"])  # type: ignore[attr-defined]
        return unavailable
    return ModelError(f"{model} refused the request: {said}.")


def _without_secrets(text: str) -> str:
    """Servers echo keys and addresses in their errors, and our messages end up in signed records."""
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, f"[{name}]")
    return re.sub(r"https?://[^\s'\"]+", "[address]", text)
