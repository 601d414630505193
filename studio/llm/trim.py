"""Making a conversation fit a model's context. Whatever is left out is marked as left out."""

from studio.llm.client import Message
from studio.llm.usage import estimate_tokens

_DROPPED = "[This result was removed to save room. Use the tool again if you need it.]"
_SHORTEST_CUT = 600


def clip(text: str, limit: int) -> str:
    """The start and the end of a long text, with a note of how much is missing between them."""
    if len(text) <= limit:
        return text
    head, tail = limit * 3 // 4, limit // 4
    return f"{text[:head]}\n[{len(text) - head - tail:,} characters are left out here.]\n{text[len(text) - tail :]}"


def trim(messages: list[Message], task: Message, most_tokens: int) -> bool:
    """Shrink a conversation in place, and say whether anything went.

    Old tool results go first, then the oldest turns, then part of the newest results. The system message and
    `task` stay whole, and a tool's result never loses the call that it answers.
    """
    before = size = estimate_tokens(messages)
    newest = max((index for index, each in enumerate(messages) if each["role"] == "assistant"), default=0)
    if any(each is task for each in messages[newest:]):
        newest = next(index for index, each in enumerate(messages) if each is task)
    old, recent = messages[:newest], messages[newest:]

    for index, message in enumerate(old):
        is_result = message["role"] == "tool" or (message is not task and isinstance(message.get("content"), list))
        saved = estimate_tokens(message.get("content") or "") - estimate_tokens(_DROPPED)
        if size > most_tokens and is_result and saved > 0:
            old[index] = {**message, "content": _DROPPED}
            size -= saved

    kept: list[Message] = []
    dropping = False
    for message in old:
        stays = message["role"] == "system" or message is task
        if message["role"] != "tool":
            # Providers want a conversation to open with the user's turn.
            would_open = message["role"] == "assistant" and all(each["role"] == "system" for each in kept)
            dropping = not stays and (size > most_tokens or would_open)
        if dropping:
            size -= estimate_tokens(message)
        else:
            kept.append(message)

    for index, message in enumerate(recent):
        if size > most_tokens and message["role"] == "tool" and len(message["content"]) > _SHORTEST_CUT:
            recent[index] = {**message, "content": clip(message["content"], len(message["content"]) // 2)}
            size -= estimate_tokens(message) - estimate_tokens(recent[index])

    messages[:] = kept + recent
    return size < before
