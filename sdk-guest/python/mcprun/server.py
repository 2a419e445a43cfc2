"""The decorators with which an author says what a plugin offers."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any, ClassVar, TypeVar, get_args, overload

from . import host
from .errors import ResourceNotFound
from .function import Function
from .host import Json
from .prompts import Prompt
from .resources import Readable
from .tools import Risk, Tool
from .values import plain, without_none

F = TypeVar("F", bound=Callable[..., Any])

Completers = Mapping[str, Callable[[str], Any] | Iterable[str]]
"""For each argument, its possible values, or a function (async or not) from what was typed to the values that fit."""


class MCPServer:
    """A plugin's tools, resources and prompts. Its name and version are the manifest's, whatever is given here."""

    _made: ClassVar[list["MCPServer"]] = []
    _in_sandbox: ClassVar[bool] = False

    def __init__(
        self,
        name: str | None = None,
        instructions: str | None = None,
        *,
        lifespan: Callable[["MCPServer"], AbstractAsyncContextManager[Any]] | None = None,
        **transport_settings: Any,
    ) -> None:
        """lifespan is entered before an instance's first call. It is never left, since an instance ends without notice."""
        self.name, self.instructions, self.lifespan = name, instructions, lifespan
        self._tools: dict[str, Tool] = {}
        self._prompts: dict[str, Prompt] = {}
        self._resources: dict[str, Readable] = {}
        self._completers: dict[str, Completers] = {}
        self._serving = False
        """Set during a request, when a change to a list is news to the client."""
        self._was_run = False
        self._made.append(self)

    @overload
    def tool(self, name: F, /) -> F: ...
    @overload
    def tool(
        self,
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        annotations: Json | None = None,
        *,
        risk: Risk | None = None,
        idempotent: bool = False,
        dedupe: bool = False,
        writes_files: bool = False,
        structured_output: bool | None = None,
        input_schema: Json | None = None,
        output_schema: Json | None = None,
        icons: list[Json] | None = None,
        meta: Json | None = None,
    ) -> Callable[[F], F]: ...
    def tool(self, name: Any = None, *more: Any, **options: Any) -> Any:
        """Offers a function as a tool. See add_tool for the options."""
        return _decorator(self.add_tool, name, *more, **options)

    def add_tool(
        self,
        fn: Callable[..., Any],
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        annotations: Json | None = None,
        *,
        risk: Risk | None = None,
        idempotent: bool = False,
        dedupe: bool = False,
        writes_files: bool = False,
        structured_output: bool | None = None,
        input_schema: Json | None = None,
        output_schema: Json | None = None,
        icons: list[Json] | None = None,
        meta: Json | None = None,
    ) -> None:
        """Offers fn as a tool. Clients see only those that were there at install.

        During a call it replaces any of the same name. At any other time a second of one name is an error.

        Args:
            risk: What the tool may do. By default it follows the annotations, else it is "write".
            idempotent: Repeating a call changes nothing more.
            dedupe: An identical call within five minutes gets the first one's result.
            writes_files: The tool is not listed while no folder is granted for writing.
            structured_output: Whether the result is also sent as data. By default it is, unless it is text or has no hint.
            input_schema: Replaces the schema that the hints give.
            output_schema: The same for the result, which must then be an object.
        """
        if risk is not None and risk not in get_args(Risk):
            raise ValueError(f"risk is {risk!r}: use one of {', '.join(get_args(Risk))}")
        function = Function(fn)
        ours = {"mcprun/risk": risk, "mcprun/dedupe": dedupe, "mcprun/writesFiles": writes_files}
        listed = without_none(
            name=name or function.name,
            title=title,
            description=description,
            inputSchema=input_schema,
            outputSchema=output_schema,
            icons=plain(icons),
            annotations={**(annotations or {}), **({"idempotentHint": True} if idempotent else {})} or None,
            _meta={**(meta or {}), **{key: value for key, value in ours.items() if value}} or None,
        )
        self._check_new("tool", listed["name"], self._tools)
        self._tools[listed["name"]] = Tool(function, listed, structured_output)
        self._changed("tools")

    def remove_tool(self, name: str) -> None:
        """Hides a tool until it is added again."""
        if self._tools.pop(name, None):
            self._changed("tools")

    def resource(
        self,
        uri: str,
        *,
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        mime_type: str | None = None,
        complete: Completers | None = None,
    ) -> Callable[[F], F]:
        """Offers what a function returns as a resource. A {variable} in the URI is passed to the parameter of that name."""
        if not isinstance(uri, str):
            raise TypeError('a resource needs its URI: write @mcp.resource("notes://today")')

        def add(fn: F) -> F:
            function = Function(fn, takes_text=True)
            listed = without_none(name=name or function.name, title=title, description=description, mimeType=mime_type)
            self._check_new("resource", uri, self._resources)
            self._resources[uri] = Readable(function, uri, listed)
            self._completers["ref/resource " + uri] = complete or {}
            self._changed("resources")
            return fn

        return add

    def remove_resource(self, uri: str) -> None:
        if self._resources.pop(uri, None):
            self._changed("resources")

    @overload
    def prompt(self, name: F, /) -> F: ...
    @overload
    def prompt(
        self, name: str | None = None, title: str | None = None, description: str | None = None, *, complete: Completers | None = None
    ) -> Callable[[F], F]: ...
    def prompt(self, name: Any = None, *more: Any, **options: Any) -> Any:
        """Offers a function as a prompt. It returns a string, a Message or a list of those."""
        return _decorator(self._add_prompt, name, *more, **options)

    def _add_prompt(
        self,
        fn: Callable[..., Any],
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        *,
        complete: Completers | None = None,
    ) -> None:
        function = Function(fn, takes_text=True)
        name = name or function.name
        self._check_new("prompt", name, self._prompts)
        self._prompts[name] = Prompt(function, without_none(name=name, title=title, description=description))
        self._completers["ref/prompt " + name] = complete or {}
        self._changed("prompts")

    def remove_prompt(self, name: str) -> None:
        if self._prompts.pop(name, None):
            self._changed("prompts")

    def run(self, *transport: Any, **transport_settings: Any) -> None:
        """In a plugin it marks this server as the one for mcprun to serve, and returns at once."""
        if not self._in_sandbox:
            raise SystemExit("This is an mcprun plugin. To serve it, run `mcprun dev` in its folder.")
        self._was_run = True

    async def run_stdio_async(self, *transport: Any, **transport_settings: Any) -> None:
        """As run."""
        self.run()

    run_async = run_stdio_async

    def _check_new(self, kind: str, name: str, offered: Mapping[str, object]) -> None:
        if name in offered and not self._serving:
            raise ValueError(f"there are two {kind}s named {name!r}: rename one, or call remove_{kind} first")

    def _changed(self, kind: str) -> None:
        if self._serving:
            host.current.notify(f"notifications/{kind}/list_changed", {})

    def _find_resource(self, uri: str) -> tuple[Readable, Json]:
        if (exact := self._resources.get(uri)) and not exact.template:
            return exact, {}
        for resource in self._resources.values():
            if resource.template and (arguments := resource.template.match(uri)) is not None:
                return resource, arguments
        raise ResourceNotFound(uri)


def _decorator(add: Callable[..., None], name: Any, *more: Any, **options: Any) -> Any:
    """Serves for both @decorator and @decorator(...)."""
    if callable(name):
        add(name, *more, **options)
        return name

    def decorate(fn: F) -> F:
        add(fn, name, *more, **options)
        return fn

    return decorate
