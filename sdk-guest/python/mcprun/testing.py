"""Unit tests of a plugin, on the machine's own Python.

    with Host(mcp, settings={"units": "metric"}) as host:
        assert host.call_tool("greet", name="Ana").text == "Hello, Ana!"

Nothing is sandboxed here, and constraints and risk levels are not enforced: `mcprun test` does that.
"""

import errno
import json
import os
import stat
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from . import host
from .errors import Denied, FileChanged, HostError
from .host import Folder, Json, Level
from .server import MCPServer
from .session import Session
from .values import plain


@dataclass(frozen=True)
class Result:
    """A tool's result, as a client gets it."""

    content: list[Json]
    structured: Any
    is_error: bool

    @property
    def text(self) -> str:
        return "\n".join(block["text"] for block in self.content if block["type"] == "text")


class Host:
    """Stands in for mcprun and the client. The working directory is the granted folder, and storage starts empty."""

    def __init__(
        self,
        server: MCPServer,
        *,
        settings: Mapping[str, str] | None = None,
        secrets: Mapping[str, str] | None = None,
        assets: str = "assets",
    ) -> None:
        self.settings, self.secrets, self.assets = dict(settings or {}), dict(secrets or {}), assets
        self.elicitation: Json | None = None
        """The form as the user fills it in. With None, they decline."""
        self.sampling: str | None = None
        """The model's answer."""
        self.roots: list[str] = []
        self.questions: list[tuple[str, Json]] = []
        self.notifications: list[tuple[str, Json]] = []
        self.logs: list[str] = []
        self._session = Session(server)

    def __enter__(self) -> Self:
        self._storage = tempfile.TemporaryDirectory()
        self.storage = self._storage.name
        self._previous, host.current = host.current, self
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()
        host.current = self._previous
        self._storage.cleanup()

    def request(self, method: str, **params: Any) -> Json:
        """Makes any of MCP's requests, such as "prompts/get", and returns its result."""
        return _wire(self._session.handle(method, _wire({"_meta": {"progressToken": 1}, **plain(params)})))

    def list_tools(self) -> dict[str, Json]:
        return {tool["name"]: tool for tool in self.request("tools/list")["tools"]}

    def call_tool(self, tool: str, /, **arguments: Any) -> Result:
        result = self.request("tools/call", name=tool, arguments=arguments)
        return Result(result["content"], result.get("structuredContent"), result.get("isError", False))

    # The rest is what the plugin calls.

    def notify(self, method: str, params: Json) -> None:
        self.notifications.append((method, _wire(params)))

    def ask(self, method: str, params: Json) -> Json:
        if method == "mcprun/ask":
            return {name: self.ask(question["method"], question.get("params", {})) for name, question in params.items()}
        self.questions.append((method, _wire(params)))
        if method == "elicitation/create":
            return {"action": "decline"} if self.elicitation is None else {"action": "accept", "content": self.elicitation}
        if method == "roots/list":
            return {"roots": [{"uri": uri} for uri in self.roots]}
        if self.sampling is None:
            raise HostError("the test has no answer: set the Host's sampling")
        return {"role": "assistant", "content": {"type": "text", "text": self.sampling}, "model": "test"}

    def setting(self, key: str) -> str | None:
        return self.settings.get(key)

    def secret(self, key: str) -> str:
        if key not in self.secrets:
            raise Denied(f"the plugin may not read the secret {key}: it is not among the Host's secrets")
        return self.secrets[key]

    def log(self, level: Level, message: str) -> None:
        self.logs.append(message)
        print(message)  # a test runner shows it on failure

    def folders(self) -> list[Folder]:
        return [Folder(os.getcwd(), write=True)]

    def resolve(self, path: str) -> str:
        return os.path.abspath(os.path.expanduser(path))

    def replace(self, path: str, data: bytes, old: bytes | None) -> None:
        if old is not None and Path(path).read_bytes() != old:
            raise FileChanged(errno.ESTALE, "the file has changed since it was read", path)
        Path(path).write_bytes(data)

    def move(self, source: str, destination: str) -> None:
        if os.path.lexists(destination):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), destination)
        os.rename(source, destination)

    def mode(self, path: str) -> int:
        return stat.S_IMODE(os.stat(path).st_mode)


def _wire(message: Json) -> Json:
    decoded: Json = json.loads(json.dumps(message, allow_nan=False))
    return decoded
