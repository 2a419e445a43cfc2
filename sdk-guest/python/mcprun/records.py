"""The shapes of things with named members: dataclasses, TypedDicts, other annotated classes, and parameter lists."""

import dataclasses
import inspect
import typing
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, get_args, get_origin

from . import docstrings
from .fields import MISSING, FieldInfo, constrain
from .host import Json
from .shapes import Inside, Mismatch, Shape, expect, shape_of
from .values import plain


class Member:
    """A field or a parameter."""

    def __init__(self, name: str, hint: Any, default: Any, description: str | None, inside: Inside | None = None) -> None:
        markers = [marker for marker in get_args(hint)[1:] if get_origin(hint) is Annotated and isinstance(marker, FieldInfo)]
        markers.append(default if isinstance(default, FieldInfo) else FieldInfo(default, None))
        try:
            self.shape = shape_of(hint, inside)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        self.name = name
        self.default = next((marker.default for marker in reversed(markers) if marker.default is not MISSING), MISSING)
        self.factory = next((marker.default_factory for marker in markers if marker.default_factory), None)
        self.omissible = False
        """Set if whatever is made from the members does without this one."""
        self.schema = constrain({**({"description": description} if description else {}), **self.shape.schema}, markers[-1:])
        if self.default is not MISSING and self.default is not None:
            self.schema["default"] = self.shape.trim(plain(self.default))

    @property
    def required(self) -> bool:
        may_be_none = self.shape.nullable and bool(self.shape.schema.keys() & {"type", "anyOf", "enum"})
        return self.default is MISSING and not (self.factory or self.omissible or may_be_none)

    @property
    def keeps_null(self) -> bool:
        """Whether None means something other than leaving the member out."""
        has_other_default = self.default is not MISSING and self.default is not None
        return self.shape.nullable and bool(has_other_default or self.factory or self.omissible)

    @property
    def listed(self) -> Json:
        """The schema, with null where that must get through: mcprun drops a null that a schema has no place for."""
        if not self.keeps_null or not self.schema.keys() & {"type", "anyOf", "enum"}:
            return self.schema
        notes: Json = {key: self.schema[key] for key in ("title", "description", "default", "examples") if key in self.schema}
        return {"anyOf": [{key: each for key, each in self.schema.items() if key not in notes}, {"type": "null"}], **notes}


def object_shape(members: list[Member], make: Callable[..., Any]) -> Shape:
    schema: Json = {"type": "object", "properties": {member.name: member.listed for member in members}}
    if required := [member.name for member in members if member.required]:
        schema["required"] = required

    def convert(value: Any) -> Any:
        given, made = expect(value, dict, "an object"), {}
        for member in members:
            # Models send null for what they mean to leave out.
            if given.get(member.name) is not None or (member.name in given and member.shape.nullable):
                made[member.name] = member.shape.decode(given[member.name], "." + member.name)
            elif member.required:
                raise Mismatch("it is missing", "." + member.name)
            elif not member.omissible:
                made[member.name] = member.factory() if member.factory else None if member.default is MISSING else member.default
        return make(**made)

    by_name = {member.name: member for member in members}

    def trim(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {
            name: by_name[name].shape.trim(each) if name in by_name else each
            for name, each in value.items()
            if each is not None or name not in by_name or by_name[name].required or by_name[name].keeps_null
        }

    return Shape(schema, convert, trim=trim)


def record_shape(cls: Any, inside: Inside) -> Shape:
    hints = typing.get_type_hints(cls, include_extras=True) if isinstance(cls, type) else {}
    hints = {name: hint for name, hint in hints.items() if (get_origin(hint) or hint) is not ClassVar and name[0] != "_"}
    if not hints and not dataclasses.is_dataclass(cls) and not hasattr(cls, "__required_keys__"):
        name = getattr(cls, "__name__", cls)
        raise TypeError(f"JSON cannot carry {name}: use str, a number, bool, list, dict, an Enum, a dataclass or a TypedDict")
    described = docstrings.parse(cls.__doc__)[1]
    if hasattr(cls, "__required_keys__"):
        return object_shape([_key(cls, name, hint, described.get(name), inside) for name, hint in hints.items()], dict)
    if dataclasses.is_dataclass(cls):
        return _dataclass(cls, hints, described, inside)
    defaults = getattr(cls, "_field_defaults", None)  # a NamedTuple's attributes are not its defaults
    if defaults is None:
        defaults = {name: value for name, value in inspect.getmembers(cls) if not inspect.isdatadescriptor(value)}
    members = [Member(name, hint, defaults.get(name, MISSING), described.get(name), inside) for name, hint in hints.items()]

    def make(**values: Any) -> Any:
        if cls.__init__ is not object.__init__ or cls.__new__ is not object.__new__:
            return cls(**values)
        made = cls()
        vars(made).update(values)
        return made

    return object_shape(members, make)


def _key(cls: Any, name: str, hint: Any, description: str | None, inside: Inside) -> Member:
    # __required_keys__ is wrong where annotations are strings.
    omissible, markers = name not in cls.__required_keys__, []
    while (wrapper := getattr(get_origin(hint), "__name__", "")) in ("Required", "NotRequired", "ReadOnly", "Annotated"):
        omissible = {"Required": False, "NotRequired": True}.get(wrapper, omissible)
        hint, *more = get_args(hint)
        markers += more
    member = Member(name, Annotated[hint, *markers] if markers else hint, MISSING, description, inside)
    member.omissible = omissible
    return member


def _dataclass(cls: Any, hints: dict[str, Any], described: dict[str, str], inside: Inside) -> Shape:
    members, computed = [], set()
    for field in dataclasses.fields(cls):
        if field.name not in hints:
            continue
        default = MISSING if field.default is dataclasses.MISSING else field.default
        description = field.metadata.get("description", described.get(field.name))
        members.append(Member(field.name, hints[field.name], default, description, inside))
        members[-1].omissible = field.default_factory is not dataclasses.MISSING or not field.init
        if not field.init:
            computed.add(field.name)
    return object_shape(members, lambda **values: cls(**{name: each for name, each in values.items() if name not in computed}))
