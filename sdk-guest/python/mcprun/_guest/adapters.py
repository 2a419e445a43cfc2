"""Changes to libraries, made whenever one is imported, for what WASI lacks: sockets with TLS, threads and system files."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from . import client_adapter, httpx_adapter, ssl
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
    for module in (asyncio, asyncio.events):
        vars(module)["new_event_loop"] = Loop
    for name in _ADAPTERS.keys() & sys.modules.keys():
        _ADAPTERS[name](sys.modules[name])
    sys.meta_path.insert(0, _Finder())


def enter_folder(folder: str) -> None:
    """Starts relative paths at the first granted folder, as in Go."""
    with suppress(OSError):
        os.chdir(folder)
