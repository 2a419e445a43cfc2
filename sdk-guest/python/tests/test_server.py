import asyncio
import functools
import sys
from collections.abc import Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest

import mcprun
from mcprun import AssistantMessage, Context, Field, Image, MCPServer, ToolAnnotations, ToolError, ToolResult
from mcprun.errors import RequestError
from mcprun.testing import Host


@pytest.fixture
def mcp():
    return MCPServer("test")


@pytest.fixture
def host(mcp):
    with Host(mcp, settings={"units": "metric"}) as host:
        yield host


@dataclass
class Place:
    city: str
    floor: int | None = None


def test_a_tool_is_listed_from_its_signature(mcp, host):
    @mcp.tool(risk="read", dedupe=True, annotations=ToolAnnotations(open_world_hint=False))
    def find(
        query: Annotated[str, Field(min_length=1)],
        ctx: Context[None, None],
        order: Literal["new", "old"] = "new",
        limit: int = Field(10, le=50, description="How many."),
        tags: list[str] | None = None,
    ) -> list[Place]:
        """Finds places.

        Args:
            query: A word.
        """
        return [Place(f"{query} {order} {limit} {tags}")]

    place = {"type": "object", "properties": {"city": {"type": "string"}, "floor": {"type": "integer"}}, "required": ["city"]}
    assert host.list_tools()["find"] == {
        "name": "find",
        "description": "Finds places.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "query": {"type": "string", "minLength": 1, "description": "A word."},
                "order": {"type": "string", "enum": ["new", "old"], "default": "new"},
                "limit": {"type": "integer", "maximum": 50, "description": "How many.", "default": 10},
                "tags": {"type": "array", "items": {"type": "string"}},
            },
            "required": ["query"],
        },
        "outputSchema": {"type": "object", "properties": {"result": {"type": "array", "items": place}}, "required": ["result"]},
        "annotations": {"openWorldHint": False},
        "_meta": {"mcprun/risk": "read", "mcprun/dedupe": True},
    }
    result = host.call_tool("find", query="é", limit=None)
    assert (result.text, result.structured) == ('[{"city":"é new 10 None"}]', {"result": [{"city": "é new 10 None"}]})
    assert host.call_tool("find").text == "invalid arguments: query: it is missing"


@pytest.mark.parametrize(
    ("hint", "value", "kinds", "structured"),
    [
        (str, "a", ["text"], None),
        (None, None, [], None),
        (int, 3, ["text"], {"result": 3}),
        (Place, Place("Oslo"), ["text"], {"city": "Oslo"}),
        (Place | None, None, ["text"], {}),
        (dict, {"a": None}, ["text"], {"a": None}),
        (list[str | Image], ["a", Image(data=b"x")], ["text", "image"], None),
        (list, ["a", Image(data=b"x")], ["text", "image"], None),
        (ToolResult, ToolResult(["a", "b"], Place("Oslo", 1)), ["text", "text"], {"city": "Oslo", "floor": 1}),
    ],
)
def test_each_kind_of_result(mcp, host, hint, value, kinds, structured):
    def give():
        return value

    give.__annotations__["return"] = hint
    mcp.add_tool(give)
    result = host.call_tool("give")
    assert ([block["type"] for block in result.content], result.structured) == (kinds, structured)
    assert structured is not None or "outputSchema" not in host.list_tools()["give"]


def test_any_callable_can_be_a_tool(mcp, host):
    class Scale:
        def times(self, x: int, /, by=2, *rest, **more) -> str:
            return str(x * by)

    mcp.add_tool(Scale().times)
    mcp.add_tool(functools.partial(Scale().times, by=5), "partial")
    mcp.add_tool(functools.lru_cache(Scale().times), "wrapped")
    assert [host.call_tool(name, x=3).text for name in host.list_tools()] == ["6", "15", "6"]


def test_a_schema_of_the_authors_own_passes_any_arguments(mcp, host):
    @mcp.tool(input_schema={"type": "object", "properties": {"a-b": {"type": "integer"}}})
    def echo(**arguments) -> str:
        return str(arguments)

    assert host.call_tool("echo", **{"a-b": 1}).text == "{'a-b': 1}"


def test_a_type_that_json_cannot_carry_is_named(mcp, host):
    @mcp.tool
    def apply(step: Callable[[int], int]): ...

    with pytest.raises(RequestError, match="tool apply: step: JSON cannot carry Callable"):
        host.list_tools()


def test_only_an_unforeseen_failure_is_logged(mcp, host):
    @mcp.tool()
    async def fail(how: str):
        if how == "foreseen":
            raise ToolError("No such note.")
        if how == "exit":
            sys.exit(2)
        return {}[how]

    assert (host.call_tool("fail", how="foreseen").text, host.logs) == ("No such note.", [])
    assert host.call_tool("fail", how="exit").text == "SystemExit: 2"
    result = host.call_tool("fail", how="x")
    assert (result.text, result.is_error) == ("KeyError: 'x'", True)
    assert "return {}[how]" in "".join(host.logs) and "session.py" not in "".join(host.logs)


def test_the_lifespan_and_the_loop_outlast_a_call():
    @asynccontextmanager
    async def lifespan(_):
        yield [asyncio.get_running_loop()]

    mcp = MCPServer(lifespan=lifespan)

    @mcp.tool()
    async def count(ctx: Context) -> str:
        loops = ctx.request_context.lifespan_context
        loops.append(asyncio.get_running_loop())
        return f"{len(loops)} {len(set(loops))}"

    with Host(mcp) as host:
        assert [host.call_tool("count").text for _ in range(2)] == ["2 1", "3 1"]


def test_questions_and_notifications(mcp, host):
    @mcp.tool()
    async def ask(ctx: Context) -> str:
        ctx.report_progress(1, 2)
        mcp.remove_tool("gone")
        return f"{await ctx.elicit('Where?', Place)} {mcprun.setting('units')}"

    mcp.add_tool(lambda: "", "gone")
    assert host.call_tool("ask").text == "Elicited(action='decline', data=None) metric"
    assert [method for method, _ in host.notifications] == ["notifications/progress", "notifications/tools/list_changed"]
    host.elicitation = {"city": "Oslo"}
    assert "Place(city='Oslo', floor=None)" in host.call_tool("ask").text
    host.elicitation = {"city": 5}
    assert "does not fit the form: city" in host.call_tool("ask").text


def test_resources_and_templates(mcp, host):
    @mcp.resource("notes://{day}/{+path}{?limit}", complete={"path": lambda typed: [typed + "/a"]})
    def note(day: int, path: str, limit: int = 1):
        return [day, path, limit]

    @mcp.resource("notes://1/logo", mime_type="image/png")
    def logo() -> bytes:
        return b"x"

    assert [each["uri"] for each in host.request("resources/list")["resources"]] == ["notes://1/logo"]
    assert [each["name"] for each in host.request("resources/templates/list")["resourceTemplates"]] == ["note"]
    assert host.request("resources/read", uri="notes://07/a/b%20c?limit=3")["contents"][0]["text"] == '[7,"a/b c",3]'
    assert host.request("resources/read", uri="notes://1/logo")["contents"][0]["blob"] == "eA=="
    ref = {"type": "ref/resource", "uri": "notes://{day}/{+path}{?limit}"}
    assert host.request("completion/complete", ref=ref, argument={"name": "path", "value": "x"})["completion"]["values"] == ["x/a"]
    with pytest.raises(RequestError) as missing:
        host.request("resources/read", uri="notes://1")
    assert missing.value.code == -32002

    mcp.resource("bad://{nothing}")(logo)
    with pytest.raises(RequestError, match=r"no parameter for \{nothing\}"):
        host.request("resources/templates/list")


def test_a_prompts_arguments_are_read_from_text(mcp, host):
    @mcp.prompt
    def plan(days: int, strict: bool = False):
        """Plans a trip.

        :param days: How long.
        """
        return [f"{days + 1} {strict}", AssistantMessage("Where?")]

    assert host.request("prompts/list")["prompts"][0]["arguments"] == [
        {"name": "days", "description": "How long.", "required": True},
        {"name": "strict", "required": False},
    ]
    messages = host.request("prompts/get", name="plan", arguments={"days": "2", "strict": "True"})["messages"]
    assert [(each["role"], each["content"]["text"]) for each in messages] == [("user", "3 True"), ("assistant", "Where?")]


def test_a_form_has_no_unions(mcp, host):
    @dataclass
    class Form:
        seats: int | None = 2

    @mcp.tool()
    async def book(ctx: Context) -> str:
        return (await ctx.elicit("How many?", Form)).action

    host.call_tool("book")
    assert host.questions[0][1]["requestedSchema"]["properties"] == {"seats": {"type": "integer", "default": 2}}
