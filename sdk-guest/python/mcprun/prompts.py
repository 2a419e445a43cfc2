"""A prompt's listing and messages."""

from dataclasses import dataclass
from typing import Any

from .content import messages_of
from .function import Function
from .host import Json
from .values import without_none


@dataclass
class Prompt:
    function: Function
    listed: Json

    def describe(self) -> Json:
        arguments = [
            without_none(name=member.name, description=member.schema.get("description"), required=member.required)
            for member in self.function.members
        ]
        return {**without_none(description=self.function.description), "arguments": arguments, **self.listed}

    def result(self, value: Any) -> Json:
        return without_none(description=self.listed.get("description", self.function.description), messages=messages_of(value))
