"""A plugin's settings, secrets, folders and log. Python's own file functions obey the same grant."""

import os
from pathlib import Path
from typing import overload

from . import host
from .host import Folder, Level

AnyPath = str | os.PathLike[str]


@overload
def setting(key: str) -> str | None: ...
@overload
def setting(key: str, default: str) -> str: ...
def setting(key: str, default: str | None = None) -> str | None:
    """Returns the user's value for a [config.KEY] of the manifest, else the manifest's default, else this one."""
    value = host.current.setting(key)
    return default if value is None else value


def secret(key: str) -> str:
    """Returns a secret that the manifest marks expose = true, and raises Denied for any other.

    Prefer to let mcprun add a secret to your requests: then the plugin never sees it.
    """
    return host.current.secret(key)


def log(message: object, level: Level = "info") -> None:
    """Writes to the author's log, as print and logging do. The client never sees it."""
    host.current.log(level, str(message))


def storage_dir() -> Path:
    """Returns the private folder that outlasts restarts and updates. The manifest must declare storage = true."""
    return Path(host.current.storage)


def assets_dir() -> Path:
    """Returns the read-only folder that the manifest names as assets."""
    return Path(host.current.assets)


def folders() -> list[Folder]:
    """Returns the granted paths, in the user's order."""
    return host.current.folders()


def path(typed: AnyPath) -> Path:
    r"""Turns a path as a person writes it, such as ~/notes or C:\notes, into one that the plugin can open."""
    return Path(host.current.resolve(os.fspath(typed)))


def replace_file(name: AnyPath, data: str | bytes, *, old: str | bytes | None = None) -> None:
    """Gives a file new contents in one step, and keeps its mode. Text is written as UTF-8.

    With old, it raises FileChanged unless the file still holds that.
    """
    host.current.replace(os.fspath(name), _bytes(data), None if old is None else _bytes(old))


def move_file(source: AnyPath, destination: AnyPath) -> None:
    """Renames a file or folder, and raises FileExistsError where os.rename would replace something."""
    host.current.move(os.fspath(source), os.fspath(destination))


def file_mode(name: AnyPath) -> int:
    """Returns a file's permission bits, which os.stat does not have under WASI."""
    return host.current.mode(os.fspath(name))


def _bytes(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else bytes(data)
