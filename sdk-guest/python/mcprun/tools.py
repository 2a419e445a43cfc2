"""A tool's listing and results."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, get_args

from .content import Content, ToolResult, blocks_of
from .fields import MISSING
from .function import Function
from .host import Json
from .records import Member, object_shape
from .shapes import Shape, shape_of
from .values import plain, text_of, without_none

Risk = Literal["public", "read", "write", "destructive"]
"""What a tool may do. mcprun enforces it while the tool runs."""


def ToolAnnotations(**hints: bool | str | None) -> Json:
    """Returns MCP's annotations, from names such as read_only_hint or readOnlyHint."""
    return without_none(**{_camel(name): value for name, value in hints.items()})


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


@dataclass
class Tool:
    function: Function
    listed: Json
    """What the author stated, which overrides what the function shows."""
    structured: bool | None

    @cached_property
    def _output(self) -> tuple[Shape, bool] | None:
        """The shape of the structured output, if there is any, and whether it has the result under "result"."""
        hint = self.function.hints.get("return", Any)
        if self.structured is False or "outputSchema" in self.listed or _has_content(hint):
            return None
        try:
            shape = shape_of(hint)
        except TypeError:
            if self.structured:
                raise
            return None
        if not self.structured and (hint is Decimal or shape.schema.get("type", "anyOf" in shape.schema) in ("string", "null", False)):
            return None  # text would be sent twice
        if not self.structured and shape.schema.get("items") == {}:
            return None  # a list of anything may hold Content
        if shape.schema.get("type") == "object" and not shape.nullable:
            return shape, False
        return object_shape([Member("result", hint, MISSING, None)], dict), True

    def describe(self) -> Json:
        derived = without_none(description=self.function.description)
        if "inputSchema" not in self.listed:
            derived["inputSchema"] = self.function.input.schema
        if self._output:
            derived["outputSchema"] = {"properties": {}, **self._output[0].schema}
        return {**derived, **self.listed}

    def result(self, value: Any) -> Json:
        if isinstance(value, ToolResult):
            structured = plain(value.structured_content)
            content = blocks_of(value.content or structured)
            if isinstance(value.content, list | tuple) and value.content:
                content = [block for item in value.content for block in blocks_of(item)]
            return without_none(content=content, structuredContent=structured, isError=value.is_error or None)
        if self._output:
            shape, wrapped = self._output
            structured = shape.trim(plain({"result": value} if wrapped else value))
            shown = structured.get("result") if wrapped else structured
        elif "outputSchema" in self.listed:
            shown = structured = plain(value)
        else:
            return {"content": blocks_of(value)}
        return {"content": [{"type": "text", "text": shown if isinstance(shown, str) else text_of(shown)}], "structuredContent": structured}


def _has_content(hint: Any) -> bool:
    if isinstance(hint, type) and issubclass(hint, Content | ToolResult):
        return True
    return any(_has_content(arg) for arg in get_args(hint))
