"""A tool that a model may use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from studio.base.text import shorten

M = TypeVar("M", bound=BaseModel)


class ToolError(Exception):
    """The model asked for something wrong. It is told why, and carries on. Any other exception ends the loop."""


@dataclass(frozen=True)
class Image:
    """A picture for a model that can see."""

    media_type: str
    data: bytes


@dataclass(frozen=True)
class Output:
    """A tool's result, where text alone will not do."""

    text: str
    images: tuple[Image, ...] = ()
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    """A name, what it is for, the JSON Schema of its arguments, and the function that takes them."""

    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[[dict[str, Any]], str | Output]

    @property
    def declaration(self) -> dict[str, Any]:
        """The tool as a provider is told of it."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


def typed_tool(name: str, arguments: type[M], run: Callable[[M], str | Output]) -> Tool:
    """A tool described by a pydantic model: its docstring is the description, and it validates the arguments."""

    def checked(data: dict[str, Any]) -> str | Output:
        return run(validated(arguments, data))

    schema = schema_of(arguments)
    return Tool(name, schema.pop("description", ""), schema, checked)


def validated(model: type[M], data: Any) -> M:
    """A model's arguments as a typed value, or a `ToolError` that says what is wrong with them."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {each['msg']}" for each in error.errors()]
        raise ToolError(shorten("; ".join(faults), 600)) from None


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """A JSON Schema with no titles, which only cost tokens, and no references, which some providers refuse."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def plain(node: Any) -> Any:
        if isinstance(node, list):
            return [plain(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            node = {**definitions[node["$ref"].rpartition("/")[2]], **node}
        return {
            key: plain(value)
            for key, value in node.items()
            if not (key in ("$ref", "title") and isinstance(value, str))
        }

    result: dict[str, Any] = plain(schema)
    return result
