"""What the SDK needs of mcprun. In a build that is the WIT world, and in a unit test a mcprun.testing.Host."""

from dataclasses import dataclass
from typing import Any, Literal, NoReturn, Protocol, cast

Json = dict[str, Any]
Level = Literal["debug", "info", "warning", "error"]


@dataclass(frozen=True)
class Folder:
    """A path that the user granted."""

    path: str
    write: bool = False
    file: bool = False
    """The grant is for this one file."""


class Host(Protocol):
    storage: str
    assets: str

    def notify(self, method: str, params: Json) -> None: ...
    def ask(self, method: str, params: Json) -> Json: ...
    def setting(self, key: str) -> str | None: ...
    def secret(self, key: str) -> str: ...
    def log(self, level: Level, message: str) -> None: ...
    def folders(self) -> list[Folder]: ...
    def resolve(self, path: str) -> str: ...
    def replace(self, path: str, data: bytes, old: bytes | None) -> None: ...
    def move(self, source: str, destination: str) -> None: ...
    def mode(self, path: str) -> int: ...


class _Absent:
    """Lets a plugin's module be imported outside mcprun, settings at its top included."""

    def setting(self, key: str) -> None:
        return None

    def __getattr__(self, name: str) -> NoReturn:
        raise RuntimeError("this needs mcprun: run it with `mcprun dev` or `mcprun test`, or inside a mcprun.testing.Host")


current = cast(Host, _Absent())
