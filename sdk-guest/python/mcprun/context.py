"""A request's way to the client."""

import itertools
from collections.abc import Awaitable, Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, overload

from . import host
from .content import Message, Resource, messages_of
from .errors import HostError
from .host import Json
from .shapes import Mismatch, shape_of
from .values import plain, without_none

if TYPE_CHECKING:
    from .server import MCPServer

T = TypeVar("T")
_requests = itertools.count(1)


@dataclass(frozen=True)
class Elicited(Generic[T]):
    """What the user did with a question."""

    action: Literal["accept", "decline", "cancel"]
    data: T | None = None
    """The form as they filled it in, if they accepted."""


@dataclass(frozen=True)
class Sampled:
    """The answer of the client's model."""

    text: str
    model: str
    stop_reason: str | None


@dataclass(frozen=True)
class Root:
    """A place that the user has open in their host. It is not a grant."""

    uri: str
    name: str | None = None


class _Sent:
    """A notification is sent at once, so a function that is not async can leave out the await."""

    def __await__(self) -> Generator[None, None, None]:
        yield from ()


def _notify(method: str, **params: Any) -> Awaitable[None]:
    host.current.notify("notifications/" + method, without_none(**params))
    return _Sent()


class Context:
    """Given to any tool, resource or prompt that has a parameter of this type.

    Questions need the manifest's `client` capability, and raise Denied without it or the user's grant.
    """

    def __init__(self, server: "MCPServer", meta: Json, lifespan_context: Any) -> None:
        self.mcp_server = server
        self.meta = meta
        """The request's _meta."""
        self.lifespan_context = lifespan_context
        """What the server's lifespan yielded."""
        self.request_id = str(next(_requests))

    def __class_getitem__(cls, _: object) -> type[Self]:
        """Accepts the type arguments of the official SDK's Context."""
        return cls

    @property
    def request_context(self) -> Self:
        """Where the official SDK keeps meta and lifespan_context."""
        return self

    def report_progress(self, progress: float, total: float | None = None, message: str | None = None) -> Awaitable[None]:
        """Says how far the call has come, if the client asked to be told. progress must grow with each report."""
        if (token := self.meta.get("progressToken")) is None:
            return _Sent()
        return _notify("progress", progressToken=token, progress=plain(progress), total=plain(total), message=message)

    def log(self, level: str, data: Any, *, logger_name: str | None = None) -> Awaitable[None]:
        """Writes to the client's log, at any of MCP's eight levels."""
        return _notify("message", level=level, data=plain(data), logger=logger_name)

    def debug(self, data: Any, *, logger_name: str | None = None) -> Awaitable[None]:
        return self.log("debug", data, logger_name=logger_name)

    def info(self, data: Any, *, logger_name: str | None = None) -> Awaitable[None]:
        return self.log("info", data, logger_name=logger_name)

    def warning(self, data: Any, *, logger_name: str | None = None) -> Awaitable[None]:
        return self.log("warning", data, logger_name=logger_name)

    def error(self, data: Any, *, logger_name: str | None = None) -> Awaitable[None]:
        return self.log("error", data, logger_name=logger_name)

    def notify_resource_updated(self, uri: str) -> Awaitable[None]:
        """Tells the clients that follow a resource to read it again."""
        return _notify("resources/updated", uri=uri)

    def notify_elicitation_complete(self, elicitation_id: str) -> Awaitable[None]:
        """Tells the client that the visit which elicit_url asked for is over."""
        return _notify("elicitation/complete", elicitationId=elicitation_id)

    @overload
    async def elicit(self, message: str) -> Elicited[None]: ...
    @overload
    async def elicit(self, message: str, schema: type[T]) -> Elicited[T]: ...
    async def elicit(self, message: str, schema: type[Any] | None = None) -> Elicited[Any]:
        """Asks the user to fill in a flat dataclass or TypedDict, or with none, to say yes or no.

        The wait does not count against the call's time.
        """
        shape = shape_of(schema) if schema else None
        form: Json = shape.schema if shape else {"type": "object", "properties": {}}
        if "properties" not in form:
            raise TypeError(f"a form is a dataclass or a TypedDict, not {schema}")
        form = {**form, "properties": {name: _without_union(field) for name, field in form["properties"].items()}}
        answer = host.current.ask("elicitation/create", {"mode": "form", "message": message, "requestedSchema": form})
        if answer["action"] != "accept" or not shape:
            return Elicited(answer["action"])
        try:
            return Elicited("accept", shape.decode(answer.get("content") or {}))
        except Mismatch as problem:
            raise HostError(f"the answer does not fit the form: {problem}") from None

    async def elicit_url(self, message: str, url: str, elicitation_id: str | None = None) -> Elicited[None]:
        """Asks the user to visit a page."""
        params = {"mode": "url", "message": message, "url": url, "elicitationId": elicitation_id or url}
        return Elicited(host.current.ask("elicitation/create", params)["action"])

    async def sample(
        self,
        messages: str | Message | Sequence[str | Message],
        *,
        system_prompt: str | None = None,
        max_tokens: int = 1024,
        temperature: float | None = None,
        stop_sequences: list[str] | None = None,
    ) -> Sampled:
        """Asks the client's model."""
        params = without_none(systemPrompt=system_prompt, maxTokens=max_tokens, temperature=temperature, stopSequences=stop_sequences)
        answer = host.current.ask("sampling/createMessage", {"messages": messages_of(messages), **params})
        blocks = answer["content"] if isinstance(answer["content"], list) else [answer["content"]]
        return Sampled("".join(block.get("text", "") for block in blocks), answer.get("model", ""), answer.get("stopReason"))

    async def list_roots(self) -> list[Root]:
        """Asks the client for its roots."""
        return [Root(root["uri"], root.get("name")) for root in host.current.ask("roots/list", {}).get("roots") or []]

    async def ask_all(self, questions: dict[str, Json]) -> dict[str, Json]:
        """Puts {"NAME": {"method": …, "params": …}} to the client in one round, and returns MCP's results by name."""
        return host.current.ask("mcprun/ask", plain(questions))

    async def read_resource(self, uri: str) -> list[Resource]:
        """Reads one of this plugin's own resources."""
        resource, arguments = self.mcp_server._find_resource(uri)
        return resource.contents(uri, await resource.function.awaited(arguments, self))


def _without_union(field: Json) -> Json:
    """Returns a field as the first of its types, since a form has no unions."""
    while "anyOf" in field:
        field = {**field["anyOf"][0], **{key: each for key, each in field.items() if key != "anyOf"}}
    return field
