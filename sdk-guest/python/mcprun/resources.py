"""Resources, and the URI templates that stand for many."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote

from .content import Resource
from .function import Function
from .host import Json
from .values import plain, text_of, without_none

_EXPRESSION = re.compile(r"\{([^{}]*)\}")
# What a variable matches, by RFC 6570's operator. The official SDK's {name*} is as {+name}.
_PATTERNS = {"": "([^/?#]+)", "+": "([^?#]+)", "/": "/([^/?#]+)", ".": r"\.([^/?#]+)", "#": "#(.+)"}


class Template:
    """Matches URIs against {name}, {+path}, {/segment}, {.extension}, {#fragment} and {?one,two}."""

    def __init__(self, text: str) -> None:
        self.in_path: list[str] = []
        self.in_query: list[str] = []
        self._source = ""
        for i, part in enumerate(_EXPRESSION.split(text)):
            if i % 2 == 0:
                self._source += re.escape(part)
            elif part.startswith(("?", "&")):
                self.in_query += part[1:].split(",")
            elif found := re.fullmatch(r"([+/.#]?)(\w+)(\*?)", part):
                self.in_path.append(found[2])
                self._source += ("/" if found[1] == "/" else "") + _PATTERNS["+"] if found[3] else _PATTERNS[found[1]]
            else:
                raise ValueError(f"{text}: {{{part}}} is not one of {{name}}, {{+path}}, {{/segment}} and {{?one,two}}")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source + (r"(?:[?&](.*))?" if self.in_query else "()"))

    def match(self, uri: str) -> dict[str, str] | None:
        if not (found := self._pattern.fullmatch(uri)):
            return None
        *values, query = found.groups()
        asked = {name: value for name, value in parse_qsl(query or "", keep_blank_values=True) if name in self.in_query}
        return {**asked, **dict(zip(self.in_path, map(unquote, values), strict=True))}


@dataclass
class Readable:
    """A resource, or with variables in its URI, a template."""

    function: Function
    uri: str
    listed: Json

    @cached_property
    def template(self) -> Template | None:
        return Template(self.uri) if _EXPRESSION.search(self.uri) else None

    def describe(self) -> Json:
        variables = {*self.template.in_path, *self.template.in_query} if self.template else set()
        parameters = {member.name: member for member in self.function.members}
        if unknown := variables - parameters.keys():
            raise TypeError(f"the function has no parameter for {{{min(unknown)}}}")
        if unfilled := [name for name, member in parameters.items() if member.required and name not in variables]:
            raise TypeError(f"the URI has no {{{unfilled[0]}}} for the function's parameter")
        key = "uriTemplate" if self.template else "uri"
        return {key: self.uri, **without_none(description=self.function.description), **self.listed}

    def contents(self, uri: str, value: Any) -> list[Resource]:
        items = value if isinstance(value, list) else [value]
        if items and all(isinstance(item, Resource) for item in items):
            return items
        if isinstance(value, str):
            return [Resource(uri, value, self.listed.get("mimeType", "text/plain"))]
        if isinstance(value, bytes | bytearray):
            return [Resource(uri, bytes(value), self.listed.get("mimeType", "application/octet-stream"))]
        return [Resource(uri, text_of(plain(value)), self.listed.get("mimeType", "application/json"))]
