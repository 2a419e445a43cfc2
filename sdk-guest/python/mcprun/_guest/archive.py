"""Read-only folders in memory, for the standard library, the dependencies and the author's files.

A component has no files of its own. With these behind open and os.stat, an import
that happens late, a package's data file and a traceback's lines all work as on a disk.
"""

import builtins
import errno
import importlib._bootstrap_external as path_imports
import io
import os
import stat
import tokenize
import zipfile
from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

from ..errors import SOURCE

STDLIB = "/python"
_TOPS = (STDLIB + "/", "/.mcprun/python/")
# These need a screen, a terminal or a compiler.
_USELESS = ("__pycache__", "config-", "ctypes", "curses", "ensurepip", "idlelib", "pydoc_data", "tkinter", "turtle", "venv", "_pyrepl")

_files: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
_folders: dict[str, dict[str, None]] = {}


def mount(root: str, data: bytes) -> None:
    """Shows the files of a zip archive under root."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    _folders.setdefault(root or "/", {})
    for info in archive.infolist():
        path = f"{root}/{info.filename}"
        _files[path] = archive, info
        while path.startswith(_TOPS):
            path, _, name = path.rpartition("/")
            _folders.setdefault(path, {})[name] = None
    _folders.pop("/", None)


def keep(*folders: str) -> None:
    """Copies real folders, to be found at the same paths once they are gone."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for folder in folders:
            for parent, inner, names in os.walk(folder):
                inner[:] = sorted(name for name in inner if not name.startswith(_USELESS))
                for name in sorted(names):
                    with open(f"{parent}/{name}", "rb") as file:
                        archive.writestr(f"{parent[1:]}/{name}", file.read())
    mount("", data.getvalue())


def _ours(path: Any) -> str | None:
    if not isinstance(path, str | bytes | os.PathLike):
        return None
    name = os.path.normpath(os.fsdecode(path))
    return name if (name + "/").startswith(_TOPS) or name in _files else None


def _error(code: int, path: str) -> OSError:
    hint = ""
    if code == errno.ENOENT and path.startswith(SOURCE):
        hint = " (a data file outside a package is built in only if include under [tool.mcprun] in pyproject.toml names it)"
    return OSError(code, os.strerror(code) + hint, path)


def _stat(path: str, **_: Any) -> os.stat_result:
    if path in _files:
        return os.stat_result((stat.S_IFREG | 0o444, hash(path) & 0x7FFFFFFF, 0, 1, 0, 0, _files[path][1].file_size, 0, 0, 0))
    if path in _folders:
        return os.stat_result((stat.S_IFDIR | 0o555, hash(path) & 0x7FFFFFFF, 0, 1, 0, 0, 0, 0, 0, 0))
    raise _error(errno.ENOENT, path)


def _access(path: str, mode: int, **_: Any) -> bool:
    return (path in _files or path in _folders) and not mode & os.W_OK


def _listdir(path: str) -> list[str]:
    if path not in _folders:
        raise _error(errno.ENOTDIR if path in _files else errno.ENOENT, path)
    return list(_folders[path])


class _Entry:
    """As os.DirEntry."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, f"{folder}/{name}"

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, **_: Any) -> bool:
        return self.path in _folders

    def is_file(self, **_: Any) -> bool:
        return self.path in _files

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink

    def stat(self, **_: Any) -> os.stat_result:
        return _stat(self.path)


class _Scan(nullcontext[Any]):
    """As what os.scandir returns."""

    def __init__(self, path: str) -> None:
        super().__init__(self)
        self._entries = iter([_Entry(path, name) for name in _listdir(path)])

    def __iter__(self) -> "_Scan":
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def close(self) -> None:
        self._entries = iter([])


class _File(io.BytesIO):
    name, mode = "", "rb"


def _open(
    path: str, mode: str = "r", buffering: int = -1, encoding: Any = None, errors: Any = None, newline: Any = None, *_: Any, **__: Any
) -> Any:
    if set(mode) & set("wax+"):
        raise _error(errno.EROFS, path)
    if path not in _files:
        raise _error(errno.EISDIR if path in _folders else errno.ENOENT, path)
    archive, info = _files[path]
    raw = _File(archive.read(info))
    raw.name = path
    file = io.BufferedReader(raw)
    return file if "b" in mode else io.TextIOWrapper(file, encoding or "utf-8", errors, newline)


def _open_code(path: str, mode: str = "r") -> Any:
    return _open(path, mode + "b")


class _Either:
    """Calls one function for our paths, and the original for all others. Like a built-in, it never becomes a method."""

    def __init__(self, original: Callable[..., Any], ours: Callable[..., Any]) -> None:
        self._original, self._ours, self.__name__ = original, ours, original.__name__

    def __call__(self, *args: Any, **options: Any) -> Any:
        path = _ours(args[0] if args else options.get("file", options.get("path")))
        if path is None:
            return self._original(*args, **options)
        return self._ours(path, *args[1:], **{name: value for name, value in options.items() if name not in ("file", "path")})


def install() -> None:
    """Puts the folders behind Python's file functions."""
    functions: dict[str, Callable[..., Any]] = {"stat": _stat, "lstat": _stat, "access": _access, "listdir": _listdir, "scandir": _Scan}
    for name, ours in functions.items():
        original = getattr(os, name)
        setattr(os, name, _Either(original, ours))
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in able:
                able.add(getattr(os, name))
    opener = _Either(open, _open)
    for module, name in [(builtins, "open"), (io, "open"), (tokenize, "_builtin_open")]:
        setattr(module, name, opener)
    vars(io)["open_code"] = _Either(io.open_code, _open_code)
    # The import system has its own references to the modules that are written in C.
    own = vars(path_imports)
    own["_os"] = SimpleNamespace(**{**vars(own["_os"]), "stat": os.stat, "listdir": os.listdir})
    own["_io"] = SimpleNamespace(**{**vars(own["_io"]), "open_code": io.open_code, "FileIO": _Either(io.FileIO, _open_code)})
