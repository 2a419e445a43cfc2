"""The SDK's exceptions, and how any other is told to the model and the author."""

import os
import traceback
from dataclasses import dataclass

from . import host

_SDK = os.path.dirname(__file__) + os.sep

SOURCE = "/.mcprun/python/src/"
"""Where a built plugin has the author's files."""


class ToolError(Exception):
    """A failure that the author foresaw. The model reads its message, and nothing is logged."""


class ResourceNotFound(ToolError):
    """Raised by a resource's function for a URI that names nothing."""


INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


@dataclass
class ErrorData:
    """What the first version of the official SDK makes an McpError of."""

    code: int
    message: str
    data: object = None


class MCPError(ToolError):
    """A ToolError that is made as either version of the official SDK makes this one. Only its message is sent."""

    def __init__(self, code: int | ErrorData = INTERNAL_ERROR, message: str = "", data: object = None) -> None:
        self.error = code if isinstance(code, ErrorData) else ErrorData(code, message, data)
        self.code, self.message, self.data = self.error.code, self.error.message, self.error.data
        super().__init__(self.message)


class HostError(Exception):
    """mcprun or the client could not do what the plugin asked."""


class Denied(HostError, PermissionError):
    """The manifest or the user's grant does not allow it. The message says what would."""


class FileChanged(OSError):
    """The file no longer holds what was read. Read it again, and redo the edit."""


class RequestError(Exception):
    """A request that failed as a whole, with its JSON-RPC code or 0."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


def format_traceback(error: BaseException) -> str:
    """Returns the traceback without the SDK's frames, and with the author's files named as in their folder."""
    top = traceback.TracebackException.from_exception(error)
    pending = [top]
    while pending:
        each = pending.pop()
        each.stack[:] = [frame for frame in each.stack if not frame.filename.startswith((_SDK, "<frozen importlib"))]
        pending += [other for other in (each.__cause__, each.__context__, *(each.exceptions or ())) if other]
    return "".join(top.format()).replace(SOURCE, "").rstrip()


def report(error: BaseException) -> str:
    """Logs an unforeseen error's traceback, and returns one line that says what it was and where."""
    if isinstance(error, ToolError):
        return str(error)
    for line in format_traceback(error).splitlines():
        host.current.log("error", line)
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:  # as from a TaskGroup
        error = error.exceptions[0]
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    own = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [(code, line) for code, line in own if code.co_filename.startswith(SOURCE)]
    if own:
        code, number = own[-1]
        text += f" ({code.co_filename}, line {number}, in {code.co_name})"
    return text.replace(SOURCE, "")
