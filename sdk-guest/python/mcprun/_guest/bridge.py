"""The Host of a build: the imports of the WIT world mcprun:plugin."""

import errno
import json
from collections.abc import Callable
from typing import Any, TypeVar

from componentize_py_types import Err
from wit_world.imports import files, host

from ..errors import Denied, FileChanged, HostError
from ..host import Folder, Json, Level

T = TypeVar("T")


class WorldHost:
    storage = "/.mcprun/data"
    assets = "/.mcprun/assets"

    def notify(self, method: str, params: Json) -> None:
        host.notify(method, json.dumps(params))

    def ask(self, method: str, params: Json) -> Json:
        answer: Json = json.loads(_asked(host.ask, method, json.dumps(params)))
        return answer

    def setting(self, key: str) -> str | None:
        return host.setting(_text(key))

    def secret(self, key: str) -> str:
        return _asked(host.secret, _text(key))

    def log(self, level: Level, message: str) -> None:
        host.log(host.Level[level.upper()], _text(message))

    def folders(self) -> list[Folder]:
        return [Folder(folder.path, folder.write, folder.file) for folder in files.folders()]

    def resolve(self, path: str) -> str:
        return _on_file(files.resolve, path)

    def replace(self, path: str, data: bytes, old: bytes | None) -> None:
        _on_file(files.replace, path, data, old)

    def move(self, source: str, destination: str) -> None:
        _on_file(files.move, source, destination.encode().decode())

    def mode(self, path: str) -> int:
        return _on_file(files.mode, path)


def _text(text: str) -> str:
    """The bindings trap at half a surrogate pair, and at anything that is no string."""
    return str(text).encode(errors="backslashreplace").decode()


def _asked(function: Callable[..., str], *args: str) -> str:
    try:
        return function(*args)
    except Err as failure:
        error = failure.value
    raise (Denied if isinstance(error, host.Error_Denied) else HostError)(error.value)


def _on_file(function: Callable[..., T], path: str, *args: Any) -> T:
    try:
        return function(path.encode().decode(), *args)
    except Err as failure:
        error = failure.value
    raise (FileChanged if error.code == "ESTALE" else OSError)(getattr(errno, error.code, errno.EIO), error.message, path)
