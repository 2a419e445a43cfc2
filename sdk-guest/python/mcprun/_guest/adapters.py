"""Changes to libraries, made whenever one is imported, for what WASI lacks: sockets with TLS, threads and system files."""

import asyncio
import io
import os
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from . import client_adapter, httpx_adapter, ssl
from .bridge import WorldHost
from .loop import Loop


def _pool_without_threads(module: Any) -> None:
    def submit(_: Any, function: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **options))
        except Exception as error:
            future.set_exception(error)
        return future

    module.ThreadPoolExecutor.submit = submit


def _anyio_without_threads(module: Any) -> None:
    async def run_sync(function: Callable[..., Any], *args: Any, **_: Any) -> Any:
        return function(*args)

    module.run_sync = run_sync


_ADAPTERS: dict[str, Callable[[Any], object]] = {
    "httpx": httpx_adapter.adapt,
    "httpx2": httpx_adapter.adapt,
    "http.client": client_adapter.adapt,
    "urllib.request": client_adapter.adapt_urllib,
    "urllib3.connection": client_adapter.adapt,
    "concurrent.futures.thread": _pool_without_threads,
    "anyio.to_thread": _anyio_without_threads,
    # These would look for the system's files, and each refusal would be logged.
    "mimetypes": lambda module: module.knownfiles.clear(),
    "zoneinfo": lambda module: module.reset_tzpath([]),
    # Its last resort would be the user's folder.
    "tempfile": lambda module: setattr(module, "_candidate_tempdir_list", lambda: [WorldHost.storage]),
    "requests.utils": lambda module: setattr(module, "NETRC_FILES", ()),
}


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _ADAPTERS[self.name](module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _ADAPTERS else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def install() -> None:
    sys.modules["ssl"] = ssl
    vars(asyncio.unix_events)["_UnixDefaultEventLoopPolicy"]._loop_factory = Loop
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for name in _ADAPTERS.keys() & sys.modules.keys():
        _ADAPTERS[name](sys.modules[name])
    sys.meta_path.insert(0, _Finder())


@contextmanager
def without_sockets() -> Iterator[None]:
    """Keeps imports off the network. The C library would hold on to a handle of the build's, and trap at its next use."""

    building = True

    def guard(owner: object, name: str) -> None:
        original = getattr(owner, name)

        def guarded(*args: Any, **options: Any) -> Any:  # it stays in place, since a library may have kept it anyway
            if building:
                raise OSError("there is no network during a build")
            return original(*args, **options)

        setattr(owner, name, guarded)

    guard(socket.socket, "__init__")
    for name in ("getaddrinfo", "getnameinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
        guard(socket, name)
    yield
    building = False


def settle_in() -> None:
    """Starts relative paths at the first granted folder, and lets ~ be the user's home, as in Go."""
    with suppress(OSError):
        os.chdir(os.environ.get("PWD", "/"))
    if "~" not in (home := WorldHost().resolve("~")):
        os.environ.setdefault("HOME", home)
