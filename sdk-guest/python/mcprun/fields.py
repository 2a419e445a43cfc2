"""Descriptions and constraints for a parameter or a field."""

from collections.abc import Callable, Iterable
from typing import Any

from .host import Json

MISSING: Any = type("Missing", (), {"__repr__": lambda _: "MISSING"})()

# The attributes have the names that pydantic and annotated-types gave them, so the markers of the latter work too.
_KEYWORDS = {
    "title": "title",
    "description": "description",
    "documentation": "description",
    "examples": "examples",
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
    "format": "format",
}


class FieldInfo:
    """What Field returns."""

    def __init__(self, default: Any, default_factory: Callable[[], Any] | None, **facts: Any) -> None:
        self.default, self.default_factory = default, default_factory
        vars(self).update(facts)


def Field(
    default: Any = MISSING,
    *,
    default_factory: Callable[[], Any] | None = None,
    title: str | None = None,
    description: str | None = None,
    examples: list[Any] | None = None,
    gt: float | None = None,
    ge: float | None = None,
    lt: float | None = None,
    le: float | None = None,
    multiple_of: float | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    pattern: str | None = None,
    format: str | None = None,
    json_schema_extra: Json | None = None,
) -> Any:
    """Describes a value: `limit: Annotated[int, Field(le=50)] = 10`, or `limit: int = Field(10, le=50)`.

    mcprun checks a call's arguments against the constraints before the tool runs.
    """
    return FieldInfo(**{**locals(), "default": MISSING if default is ... else default})


def constrain(schema: Json, markers: Iterable[object]) -> Json:
    """Returns schema with what the markers of an Annotated say. A string is a description."""
    schema = dict(schema)
    counted = {"array": "Items", "object": "Properties"}.get(schema.get("type", ""), "Length")
    keywords = {**_KEYWORDS, "min_length": "min" + counted, "max_length": "max" + counted}
    for marker in markers:
        if isinstance(marker, str):
            schema["description"] = marker
            continue
        for attribute, keyword in keywords.items():
            if isinstance(value := getattr(marker, attribute, None), str | int | float | list):
                schema[keyword] = value
        schema.update(getattr(marker, "json_schema_extra", None) or {})
    return schema
