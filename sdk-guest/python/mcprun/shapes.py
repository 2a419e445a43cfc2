"""Turns a type hint into a JSON Schema, and a way to make a value of that type from JSON.

Schemas have no $ref, const or list of types, since some hosts refuse those.
"""

import base64
import collections
import collections.abc as abc
import datetime
import decimal
import enum
import json
import pathlib
import types
import typing
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from .fields import constrain
from .host import Json
from .values import plain


class Mismatch(ValueError):
    """A value that is not of the type that its hint names."""

    def __init__(self, problem: str, path: str = "") -> None:
        super().__init__(f"{path.lstrip('.')}: {problem}" if path else problem)
        self.problem, self.path = problem, path


@dataclass(frozen=True)
class Shape:
    schema: Json
    """Of the values other than None."""
    convert: Callable[[Any], Any]
    nullable: bool = False
    trim: Callable[[Any], Any] = lambda value: value
    """Takes out of a result's JSON the null fields, which the schema has as optional."""

    def decode(self, value: Any, path: str = "") -> Any:
        try:
            return None if value is None and self.nullable else self.convert(value)
        except Mismatch as inner:
            raise Mismatch(inner.problem, path + inner.path) from None

    def inside(self) -> Json:
        """Returns the schema for an item of a collection, where None cannot be left out."""
        if not self.nullable or not self.schema.keys() & {"type", "anyOf", "enum"}:
            return self.schema
        return {"anyOf": [self.schema, {"type": "null"}]}


def expect(value: Any, kind: type | types.UnionType, what: str) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise Mismatch(f"{value!r:.80} is not {what}")
    return value


def _integer(value: Any) -> int:
    return int(value) if isinstance(value, float) and value.is_integer() else int(expect(value, int, "an integer"))


def _parsed(parse: Callable[[str], Any], what: str, **keywords: str) -> Shape:
    def convert(value: Any) -> Any:
        try:
            return parse(expect(value, str, what))
        except (ValueError, ArithmeticError):
            raise Mismatch(f"{value!r:.80} is not {what}") from None

    return Shape({"type": "string", **keywords}, convert)


_DECIMAL_TEXT = _parsed(decimal.Decimal, "a decimal number")


def _decimal(value: Any) -> Any:
    if isinstance(value, float) and float(f"{value:.15g}") != value:
        raise Mismatch(f"{value!r} has more digits than a JSON number keeps: send it as a string")
    return _DECIMAL_TEXT.convert(repr(value) if type(value) in (int, float) else value)


ANYTHING = Shape({}, lambda value: value, nullable=True)

_SCALARS: dict[object, Shape] = {
    str: Shape({"type": "string"}, lambda value: expect(value, str, "a string")),
    bool: Shape({"type": "boolean"}, lambda value: expect(value, bool, "true or false")),
    int: Shape({"type": "integer"}, _integer),
    float: Shape({"type": "number"}, lambda value: float(expect(value, int | float, "a number"))),
    types.NoneType: Shape({"type": "null"}, lambda value: expect(value, types.NoneType, "null"), nullable=True),
    bytes: _parsed(lambda text: base64.b64decode(text, validate=True), "base64", contentEncoding="base64"),
    datetime.datetime: _parsed(datetime.datetime.fromisoformat, "a date and time in ISO 8601", format="date-time"),
    datetime.date: _parsed(datetime.date.fromisoformat, "a date such as 2030-01-31", format="date"),
    datetime.time: _parsed(datetime.time.fromisoformat, "a time such as 14:30:00", format="time"),
    decimal.Decimal: Shape({"anyOf": [{"type": "string"}, {"type": "number"}]}, _decimal),
    uuid.UUID: _parsed(uuid.UUID, "a UUID", format="uuid"),
    pathlib.Path: _parsed(pathlib.Path, "a path"),
    datetime.timedelta: Shape(
        {"type": "number", "description": "In seconds."},
        lambda value: datetime.timedelta(seconds=expect(value, int | float, "a number of seconds")),
    ),
}

_COLLECTIONS: dict[object, Callable[[Any], Any]] = {
    **dict.fromkeys([list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection, abc.Iterator], list),
    **dict.fromkeys([set, abc.Set, abc.MutableSet], set),
    frozenset: frozenset,
    tuple: tuple,
    collections.deque: collections.deque,
}

# Inside is the classes and aliases whose shapes are being made, around the one in hand, and their type variables.
Inside = dict[object, list[Shape]]


def shape_of(hint: Any, inside: Inside | None = None) -> Shape:
    """Raises TypeError for a type that JSON cannot carry."""
    inside = inside or {}
    origin, args = get_origin(hint) or hint, get_args(hint)
    if hint is Any or hint is object or isinstance(hint, typing.TypeVar):
        return inside.get(hint, [ANYTHING])[-1]
    if origin is Annotated:
        inner = shape_of(args[0], inside)
        return Shape(constrain(inner.schema, args[1:]), inner.convert, inner.nullable, inner.trim)
    if isinstance(hint, typing.NewType):
        return shape_of(hint.__supertype__, inside)
    if origin is Union or origin is types.UnionType:
        return _union(args, inside)
    if origin is Literal:
        return _choice(args)
    if scalar := _SCALARS.get(types.NoneType if origin is None else origin):
        return scalar
    if origin is tuple and args and args[-1] is not ...:
        return _tuple([shape_of(arg, inside) for arg in args])
    if origin in _COLLECTIONS:
        return _array(_COLLECTIONS[origin], shape_of(args[0] if args else Any, inside))
    if origin in (dict, abc.Mapping, abc.MutableMapping, collections.OrderedDict, collections.defaultdict):
        return _mapping(*(shape_of(arg, inside) for arg in args or (str, Any)))
    if isinstance(origin, enum.EnumMeta):
        return _choice(tuple(origin))
    return _named(hint, inside)


def _named(hint: Any, inside: Inside) -> Shape:
    from .records import record_shape  # which needs this module for its fields

    origin = get_origin(hint) or hint
    is_alias = type(origin).__name__ == "TypeAliasType"
    if hint in inside:  # it contains itself, and the schema says no more from here down
        made = inside[hint]
        schema = {} if is_alias else {"type": "object"}
        return Shape(schema, lambda value: made[-1].decode(value), trim=lambda value: made[-1].trim(value))
    made = [ANYTHING]
    bound = zip(getattr(origin, "__parameters__", ()), get_args(hint), strict=False)
    inside = {**inside, hint: made, **{variable: [shape_of(arg, inside)] for variable, arg in bound}}
    made.append(shape_of(origin.__value__, inside) if is_alias else record_shape(origin, inside))
    return made[-1]


def _choice(options: tuple[Any, ...]) -> Shape:
    pairs = [(plain(option), option) for option in options if option is not None]
    schema: Json = {"enum": [sent for sent, _ in pairs]}
    if len(kinds := {type(sent) for sent, _ in pairs}) == 1 and (scalar := _SCALARS.get(kinds.pop())):
        schema = {**scalar.schema, **schema}

    def convert(value: Any) -> Any:
        for sent, option in pairs:
            if sent == value and isinstance(sent, bool) == isinstance(value, bool):
                return option
        raise Mismatch(f"{value!r:.80} is not one of {schema['enum']}")

    return Shape(schema, convert, nullable=None in options)


def _union(hints: tuple[Any, ...], inside: Inside) -> Shape:
    # An int is tried first, since a float would take it too, and a Decimal either.
    ordered = sorted(hints, key=lambda hint: (hint is not int, hint is not float))
    members = [shape_of(hint, inside) for hint in ordered if hint is not types.NoneType]
    nullable = len(members) < len(hints) or any(member.nullable for member in members)
    if len(members) == 1:
        return Shape(members[0].schema, members[0].convert, nullable, members[0].trim)

    def nearest(value: Any) -> list[Shape]:
        """Puts first the records that have the most of an object's keys, and the fewest others."""
        if not isinstance(value, dict):
            return members
        return sorted(members, key=lambda member: len(value.keys() ^ member.schema.get("properties", {}).keys()))

    def choose(value: Any) -> tuple[Shape, Any]:
        problems = []
        for member in nearest(value):
            try:
                return member, member.convert(value)
            except Mismatch as problem:
                problems.append(str(problem))
        raise Mismatch(", and ".join(problems))

    def trim(value: Any) -> Any:
        try:
            return choose(value)[0].trim(value)
        except Mismatch:
            return value

    return Shape({"anyOf": [member.schema for member in members]}, lambda value: choose(value)[1], nullable, trim)


def _array(collect: Callable[[Any], Any], item: Shape) -> Shape:
    return Shape(
        {"type": "array", "items": item.inside()},
        lambda value: collect(item.decode(each, f"[{i}]") for i, each in enumerate(expect(value, list, "a list"))),
        trim=lambda value: [item.trim(each) for each in value] if isinstance(value, list) else value,
    )


def _tuple(items: list[Shape]) -> Shape:
    kinds = [item.inside() for item in items]
    kinds = [kind for i, kind in enumerate(kinds) if kind not in kinds[:i]]

    def fits(value: Any) -> bool:
        return isinstance(value, list) and len(value) == len(items)

    def convert(value: Any) -> tuple[Any, ...]:
        if not fits(value):
            raise Mismatch(f"{value!r:.80} is not a list of {len(items)} items")
        return tuple(item.decode(value[i], f"[{i}]") for i, item in enumerate(items))

    schema = {"type": "array", "items": kinds[0] if len(kinds) == 1 else {"anyOf": kinds}}
    return Shape(
        {**schema, "minItems": len(items), "maxItems": len(items)},
        convert,
        trim=lambda value: [item.trim(value[i]) for i, item in enumerate(items)] if fits(value) else value,
    )


def _mapping(key: Shape, item: Shape) -> Shape:
    def convert(value: Any) -> dict[Any, Any]:
        entries = expect(value, dict, "an object").items()
        return {key.decode(from_text(key, name), "." + name): item.decode(each, "." + name) for name, each in entries}

    return Shape(
        {"type": "object", "additionalProperties": item.inside() or True},
        convert,
        trim=lambda value: {name: item.trim(each) for name, each in value.items()} if isinstance(value, dict) else value,
    )


def from_text(shape: Shape, text: Any) -> Any:
    """Reads a value that MCP can only send as a string, such as a prompt's argument or a part of a URI."""
    kinds = {member.get("type", "string") for member in shape.schema.get("anyOf", [shape.schema])}
    if "string" in kinds or not isinstance(text, str):
        return text
    try:
        return json.loads(text.lower() if kinds == {"boolean"} else text)
    except ValueError:
        return int(text) if text.isdecimal() else text  # JSON has no 007
