"""Answers MCP's requests with a server's functions."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any, TypeVar

from .context import Context
from .errors import RequestError, ResourceNotFound, ToolError, report
from .function import Function
from .host import Json
from .prompts import Prompt
from .resources import Readable
from .server import MCPServer
from .tools import Tool
from .values import plain, without_none

T = TypeVar("T")

METHOD_NOT_FOUND = -32601
RESOURCE_NOT_FOUND = -32002
MAX_COMPLETIONS = 100
"""As many as MCP allows in one answer."""

# sys.exit in a tool ends its call, and not the instance.
FAILURES = (Exception, SystemExit, asyncio.CancelledError)


class Session:
    """One instance of a plugin. Its event loop lasts as long, so clients and tasks can be kept from call to call."""

    def __init__(self, server: MCPServer) -> None:
        self.server = server
        self._entered = AsyncExitStack()
        resources = server._resources
        self._methods: dict[str, Callable[[Json], Json]] = {
            "server/discover": lambda _: without_none(instructions=server.instructions),
            "tools/list": lambda _: {"tools": _describe("tool", server._tools)},
            "prompts/list": lambda _: {"prompts": _describe("prompt", server._prompts)},
            "resources/list": lambda _: {"resources": [each for each in _describe("resource", resources) if "uri" in each]},
            "resources/templates/list": lambda _: {
                "resourceTemplates": [each for each in _describe("resource", resources) if "uriTemplate" in each]
            },
            "tools/call": self._call_tool,
            "prompts/get": self._get_prompt,
            "resources/read": self._read_resource,
            "resources/subscribe": lambda _: {},
            "resources/unsubscribe": lambda _: {},
            "completion/complete": self._complete,
        }

    def handle(self, method: str, params: Json) -> Json:
        """Raises RequestError, and nothing else that the author's code may have."""
        if method not in self._methods:
            raise RequestError(f"the plugin does not support {method}", METHOD_NOT_FOUND)
        self.server._serving = True
        try:
            return self._methods[method](params)
        except RequestError:
            raise
        except ResourceNotFound as error:
            raise RequestError(f"resource not found: {error}", RESOURCE_NOT_FOUND) from error
        except FAILURES as error:
            raise RequestError(report(error)) from error
        finally:
            self.server._serving = False

    def close(self) -> None:
        """Leaves the lifespan. Only tests get to do that."""
        self._wait(self._entered.aclose())
        self._loop.close()

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def _wait(self, result: Any) -> Any:
        if not inspect.isawaitable(result):
            return result
        task = asyncio.ensure_future(result, loop=self._loop)
        try:
            return self._loop.run_until_complete(task)
        finally:
            task.cancel()  # if the loop itself failed

    @cached_property
    def _lifespan_context(self) -> Any:
        lifespan = self.server.lifespan
        return lifespan and self._wait(self._entered.enter_async_context(lifespan(self.server)))

    def _run(self, function: Function, arguments: Json | None, params: Json) -> Any:
        context = Context(self.server, params.get("_meta") or {}, self._lifespan_context)
        return self._wait(function.call(arguments or {}, context))

    def _call_tool(self, params: Json) -> Json:
        tool = _find("tool", self.server._tools, params["name"])
        try:
            return tool.result(self._run(tool.function, params.get("arguments"), params))
        except MemoryError:
            raise  # for mcprun to name the limit
        except FAILURES as error:
            return {"content": [{"type": "text", "text": report(error)}], "isError": True}

    def _get_prompt(self, params: Json) -> Json:
        prompt = _find("prompt", self.server._prompts, params["name"])
        return prompt.result(self._run(prompt.function, params.get("arguments"), params))

    def _read_resource(self, params: Json) -> Json:
        resource, arguments = self.server._find_resource(params["uri"])
        value = self._run(resource.function, arguments, params)
        return {"contents": [each.contents() for each in resource.contents(params["uri"], value)]}

    def _complete(self, params: Json) -> Json:
        ref, name, typed = params["ref"], params["argument"]["name"], params["argument"].get("value", "")
        key = ref.get("name") or ref.get("uri", "")
        owner = (self.server._prompts if ref["type"] == "ref/prompt" else self.server._resources).get(key)
        choices = [m.schema.get("enum", []) for m in owner.function.members if m.name == name] if owner else []
        source = self.server._completers.get(f"{ref['type']} {key}", {}).get(name, choices[0] if choices else [])
        if callable(source):
            values = [str(value) for value in plain(self._wait(source(typed)))]
        else:
            values = [str(value) for value in plain(source) if str(value).lower().startswith(typed.lower())]
        return {"completion": {"values": values[:MAX_COMPLETIONS], "total": len(values), "hasMore": len(values) > MAX_COMPLETIONS}}


def _find(kind: str, offered: Mapping[str, T], name: str) -> T:
    if name not in offered:
        raise ToolError(f"there is no {kind} named {name!r}")
    return offered[name]


def _describe(kind: str, offered: Mapping[str, Tool | Prompt | Readable]) -> list[Json]:
    described = []
    for name, each in offered.items():
        try:
            described.append(each.describe())
        except (TypeError, NameError, ValueError) as error:
            raise ToolError(f"{kind} {name}: {error}") from error
    return described
