import os
import sys
from types import ModuleType

import pytest

from mcprun import INVALID_PARAMS, ErrorData, MCPError, McpError, MCPServer
from mcprun.errors import RequestError, report
from mcprun.startup import explain, find_server

PRELUDE = """
import asyncio, sys
from mcprun import MCPServer
def full(name):
    server = MCPServer(name)
    server.add_tool(len)
    return server
"""


@pytest.fixture
def find(monkeypatch):
    def run(code, main=""):
        module = ModuleType("demo")
        monkeypatch.setitem(sys.modules, "demo", module)
        exec(PRELUDE + code, vars(module))
        return find_server(module, main)

    monkeypatch.setattr(MCPServer, "_made", [])
    monkeypatch.setattr(MCPServer, "_in_sandbox", True)
    return run


@pytest.mark.parametrize(
    ("code", "main"),
    [
        ("a = full('it'); b = MCPServer('empty')", ""),
        ("a = b = full('it'); full('of a library')", ""),
        ("a = full('it'); b = full('other'); a.run()", ""),
        ("def create_server(name='it'): return full(name)", ""),
        ("mcp = MCPServer('it')\ndef main(): mcp.add_tool(len); mcp.run(); sys.exit(0)", ""),
        ("async def serve(): await full('it').run_stdio_async()", ""),
        ("def cli(): full('it').run()\ndef create_server(): return full('other')", "demo:cli"),
    ],
)
def test_the_server_is_found_however_it_is_made(find, code, main):
    assert find(code, main).name == "it"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("a = full('a'); b = full('b')", "has 'a' and 'b'"),
        ("a = MCPServer()", "no tools"),
        ("def create_server(zone): return full(zone)", "made no server"),
    ],
)
def test_code_with_no_one_server_is_told_why(find, code, message):
    with pytest.raises(RequestError, match=message):
        find(code)


def test_only_a_missing_variable_is_explained_as_one():
    for mapping in (os.environ, {}):
        with pytest.raises(KeyError) as raised:
            mapping["NO_SUCH_REGION"]
        assert ('env = "NO_SUCH_REGION"' in explain(raised.value)) == (mapping is os.environ)


def test_a_missing_package_is_explained():
    with pytest.raises(ModuleNotFoundError) as raised:
        __import__("no_such_package")
    assert "provides no_such_package, add it: uv add" in explain(raised.value)


def test_a_name_is_given_once():
    mcp = MCPServer()
    for add in (mcp.tool("a"), mcp.prompt("a"), mcp.resource("a://b")):
        add(lambda: "first")
        with pytest.raises(ValueError, match="there are two"):
            add(lambda: "second")
    mcp.remove_tool("a")
    mcp.add_tool(len, "a")


def test_the_official_errors_are_tool_errors():
    assert report(MCPError(code=INVALID_PARAMS, message="no")) == report(McpError(ErrorData(INVALID_PARAMS, "no"))) == "no"
