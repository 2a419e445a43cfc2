"""An author's function, as something that takes JSON."""

import functools
import inspect
import typing
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin

from . import docstrings
from .context import Context
from .errors import ToolError
from .fields import MISSING
from .host import Json
from .records import Member, object_shape
from .shapes import Mismatch, Shape, from_text


class Function:
    """Its hints are read at first use: they may name what is defined later, and a new instance pays only for what it runs."""

    def __init__(self, run: Callable[..., Any], *, takes_text: bool = False) -> None:
        self.run = run
        self.takes_text = takes_text
        """Set if MCP sends every argument as a string."""
        self._defined: Any = run
        while isinstance(self._defined, functools.partial):
            self._defined = self._defined.func
        self.name: str = getattr(self._defined, "__name__", type(run).__name__)
        if not inspect.isroutine(self._defined):
            self._defined = self._defined.__call__

    @cached_property
    def _doc(self) -> tuple[str, dict[str, str]]:
        return docstrings.parse(self._defined.__doc__)

    @property
    def description(self) -> str | None:
        return self._doc[0] or None

    @cached_property
    def hints(self) -> dict[str, Any]:
        return typing.get_type_hints(self._defined, include_extras=True)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.run)

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return [p for p in self._signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]

    @cached_property
    def members(self) -> list[Member]:
        return [
            Member(p.name, self.hints.get(p.name, _guess(p)), MISSING if p.default is p.empty else p.default, self._doc[1].get(p.name))
            for p in self._parameters
            if not _is_context(self.hints.get(p.name))
        ]

    @cached_property
    def input(self) -> Shape:
        return object_shape(self.members, dict)

    def call(self, arguments: Json, context: Context) -> Any:
        """Returns the function's result, which may be awaitable."""
        if self.takes_text:
            arguments = {m.name: from_text(m.shape, arguments[m.name]) for m in self.members if m.name in arguments}
        try:
            values = self.input.decode(arguments)
        except Mismatch as problem:
            raise ToolError(f"invalid arguments: {problem}") from None
        values = {p.name: values.get(p.name, context) for p in self._parameters}
        if any(p.kind is p.VAR_KEYWORD for p in self._signature.parameters.values()):
            values = {**arguments, **values}
        positional = [values.pop(p.name) for p in self._parameters if p.kind is p.POSITIONAL_ONLY]
        return self.run(*positional, **values)

    async def awaited(self, arguments: Json, context: Context) -> Any:
        result = self.call(arguments, context)
        return await result if inspect.isawaitable(result) else result


def _guess(parameter: inspect.Parameter) -> Any:
    """Returns the type of a parameter with no hint: that of its default, else a string."""
    if parameter.default is None:
        return str | None
    return type(parameter.default) if isinstance(parameter.default, bool | int | float | list | dict) else str


def _is_context(hint: Any) -> bool:
    if get_origin(hint) is Annotated:
        return _is_context(get_args(hint)[0])
    return hint is Context or Context in get_args(hint)
