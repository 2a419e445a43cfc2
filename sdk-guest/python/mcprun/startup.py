"""Finds the server that a plugin's code makes, and says why when that fails."""

import asyncio
import importlib
import inspect
import os
import re
import runpy
import traceback
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any

from .errors import RequestError, format_traceback
from .server import MCPServer

_FACTORY = re.compile(r"(create|make|build|get)_\w*(server|mcp|app)")


def find_server(module: ModuleType, main: str = "") -> MCPServer:
    """Returns the server that importing module made, or else that the program's main function or a factory makes.

    Args:
        main: How the project is started: "package.module:function", or a module to run as __main__.
    """
    if server := _chosen(module):
        return server
    for start in _starters(module, main):
        try:
            if inspect.iscoroutine(started := start()):
                asyncio.run(started)
        except SystemExit as ending:
            if ending.code:
                raise
        if server := _chosen(module):
            return server
    if MCPServer._made:
        raise RequestError(f"{module.__name__} made a server with no tools, resources or prompts: add one with @mcp.tool()")
    raise RequestError(
        f'{module.__name__} made no server: write mcp = MCPServer("name") at its top level, or mcp = f() if a function makes it'
    )


def _chosen(module: ModuleType) -> MCPServer | None:
    offering = [server for server in MCPServer._made if server._tools or server._resources or server._prompts]
    named = [server for server in offering if any(value is server for value in vars(module).values())]
    servers = [server for server in offering if server._was_run] or named or offering
    if len(servers) > 1:
        names = " and ".join(repr(server.name) for server in servers)
        raise RequestError(f"a plugin is one server, and this has {names}: merge them, or call run() on one at the top level")
    return servers[0] if servers else None


def _starters(module: ModuleType, main: str) -> Iterator[Callable[[], Any]]:
    path, _, function = main.partition(":")
    if function:
        yield getattr(importlib.import_module(path), function)
    elif path:
        yield lambda: runpy.run_module(path, run_name="__main__")
    own = {name: f for name, f in vars(module).items() if inspect.isfunction(f) and f.__module__ == module.__name__}
    wanted = [name for name in ("main", "serve") if name in own] + [name for name in own if _FACTORY.fullmatch(name)]
    yield from (own[name] for name in wanted if not _needs_arguments(inspect.signature(own[name]).parameters.values()))


def _needs_arguments(parameters: Iterable[inspect.Parameter]) -> bool:
    return any(p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters)


def explain(error: BaseException) -> str:
    """Returns what to tell the author of an exception in top-level code."""
    text = "it failed to start:\n" + format_traceback(error)
    if isinstance(error, KeyError) and any(frame.f_locals.get("self") is os.environ for frame, _ in traceback.walk_tb(error.__traceback__)):
        name = error.args[0]
        text += f'\nThe variable {name} is not set. Declare a required setting or secret with env = "{name}" in plugin.toml'
        text += ", or read it with os.environ.get."
    elif type(error) is ModuleNotFoundError and error.name:
        text += f"\nA plugin has only its project's dependencies. If a package provides {error.name}, add it: uv add PACKAGE"
    return text
