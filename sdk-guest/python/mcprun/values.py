"""Turns Python's values into JSON's."""

import base64
import dataclasses
import datetime
import decimal
import enum
import json
import math
import os
import typing
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from .fields import MISSING, FieldInfo

_AS_THEY_ARE = frozenset([str, int, bool, type(None)])


def plain(value: Any) -> Any:
    """Returns value as dicts, lists, strings, numbers, bools and None. NaN and the infinities become None."""
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {_key(key): plain(each) for key, each in value.items()}
    if isinstance(value, bytes | bytearray | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, FieldInfo):  # a dataclass's default, in one that the author made
        return plain(value.default_factory() if value.default_factory else None if value.default is MISSING else value.default)
    if dataclasses.is_dataclass(value):
        return _attributes(value, [field.name for field in dataclasses.fields(value)])
    if isinstance(value, Iterable):
        return [plain(each) for each in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, decimal.Decimal | uuid.UUID | os.PathLike):
        return str(value)
    if hints := typing.get_type_hints(type(value)):
        return _attributes(value, [name for name, hint in hints.items() if typing.get_origin(hint) is not typing.ClassVar])
    return str(value)


def _attributes(value: object, names: list[str]) -> dict[str, Any]:
    return {name: plain(getattr(value, name, None)) for name in names if not name.startswith("_")}


def _key(key: Any) -> str:
    key = plain(key)
    return key if isinstance(key, str) else text_of(key)


def text_of(data: Any) -> str:
    """Returns what plain made as JSON for a model to read."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def without_none(**members: Any) -> dict[str, Any]:
    return {name: value for name, value in members.items() if value is not None}
