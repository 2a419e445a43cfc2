"""What tools and prompts can return, beside text and data."""

import mimetypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from .host import Json
from .values import plain, text_of, without_none


class Content:
    """One of MCP's content blocks."""

    def block(self) -> Json:
        raise NotImplementedError


class _Media(Content):
    kind: ClassVar[str]
    usual_format: ClassVar[str]

    def __init__(self, path: str | os.PathLike[str] | None = None, data: bytes | None = None, format: str | None = None) -> None:
        if (path is None) == (data is None):
            raise ValueError("give either path or data")
        self.data = data if path is None else Path(path).read_bytes()
        guessed = mimetypes.guess_type(f"file.{format}" if format else os.fspath(path or ""))[0]
        self.mime_type = (guessed or f"{self.kind}/{(format or self.usual_format).lower()}").replace("/x-wav", "/wav")

    def block(self) -> Json:
        return {"type": self.kind, "mimeType": self.mime_type, "data": plain(self.data)}


class Image(_Media):
    """A picture, from a file or from bytes: `Image(data=png, format="png")`."""

    kind, usual_format = "image", "png"


class Audio(_Media):
    """A sound, from a file or from bytes: `Audio(data=wav, format="wav")`."""

    kind, usual_format = "audio", "wav"


@dataclass
class Resource(Content):
    """A resource, with its contents."""

    uri: str
    data: str | bytes
    mime_type: str | None = None

    def contents(self) -> Json:
        key = "text" if isinstance(self.data, str) else "blob"
        return without_none(uri=self.uri, mimeType=self.mime_type, **{key: plain(self.data)})

    def block(self) -> Json:
        return {"type": "resource", "resource": self.contents()}


@dataclass
class ResourceLink(Content):
    """A resource that the client can read if it wants."""

    uri: str
    name: str
    description: str | None = None
    mime_type: str | None = None

    def block(self) -> Json:
        return without_none(type="resource_link", uri=self.uri, name=self.name, description=self.description, mimeType=self.mime_type)


@dataclass
class ToolResult:
    """A tool's whole answer, for one that needs both content and structured output."""

    content: str | Content | Sequence[str | Content] = ()
    structured_content: Any = None
    is_error: bool = False


@dataclass
class Message:
    """A message of a prompt, or of a request to the client's model."""

    content: str | Content
    role: Literal["user", "assistant"] = "user"


class UserMessage(Message):
    def __init__(self, content: str | Content) -> None:
        super().__init__(content, "user")


class AssistantMessage(Message):
    def __init__(self, content: str | Content) -> None:
        super().__init__(content, "assistant")


def block_of(value: Any) -> Json:
    if isinstance(value, Content):
        return value.block()
    data = plain(value)
    return {"type": "text", "text": data if isinstance(data, str) else text_of(data)}


def blocks_of(value: Any) -> list[Json]:
    """Returns a block for each item of a list that holds Content, and else one for the whole value."""
    if isinstance(value, list | tuple) and any(isinstance(item, Content) for item in value):
        return [block_of(item) for item in value]
    return [] if value is None else [block_of(value)]


def messages_of(value: Any) -> list[Json]:
    messages = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, dict) and item.keys() >= {"role", "content"}:
            role, content = item["role"], item["content"]
        else:
            role, content = (item.role, item.content) if isinstance(item, Message) else ("user", item)
        is_block = isinstance(content, dict) and "type" in content
        messages.append({"role": role, "content": content if is_block else block_of(content)})
    return messages
