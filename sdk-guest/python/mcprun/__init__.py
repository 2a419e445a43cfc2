"""Write mcprun plugins in Python.

    from mcprun import MCPServer

    mcp = MCPServer("hello")

    @mcp.tool(risk="read")
    def greet(name: str) -> str:
        '''Greets a person by name.

        Args:
            name: The name of the person to greet.
        '''
        return f"Hello, {name}!"

Files, variables and HTTP (httpx, requests, urllib) work as they do anywhere,
within what the manifest declares and the user grants.
"""

from .content import AssistantMessage, Audio, Image, Message, Resource, ResourceLink, ToolResult, UserMessage
from .context import Context, Elicited, Root, Sampled
from .environment import assets_dir, file_mode, folders, log, move_file, path, replace_file, secret, setting, storage_dir
from .errors import INTERNAL_ERROR, INVALID_PARAMS, Denied, ErrorData, FileChanged, HostError, MCPError, ResourceNotFound, ToolError
from .fields import Field
from .host import Folder
from .server import MCPServer
from .tools import Risk, ToolAnnotations

FastMCP = MCPServer
"""The name of the same class in the first version of the official SDK."""

McpError = MCPError
"""The same."""

__all__ = [
    "INTERNAL_ERROR",
    "INVALID_PARAMS",
    "AssistantMessage",
    "Audio",
    "Context",
    "Denied",
    "Elicited",
    "ErrorData",
    "FastMCP",
    "Field",
    "FileChanged",
    "Folder",
    "HostError",
    "Image",
    "MCPError",
    "MCPServer",
    "McpError",
    "Message",
    "Resource",
    "ResourceLink",
    "ResourceNotFound",
    "Risk",
    "Root",
    "Sampled",
    "ToolAnnotations",
    "ToolError",
    "ToolResult",
    "UserMessage",
    "assets_dir",
    "file_mode",
    "folders",
    "log",
    "move_file",
    "path",
    "replace_file",
    "secret",
    "setting",
    "storage_dir",
]
