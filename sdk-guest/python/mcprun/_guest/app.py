"""What componentize-py runs once, at build, and the export that mcprun calls afterwards.

The build imports the dependencies and none of the author's code. That is put into the
finished component, and runs when an instance starts, so it sees that moment's variables,
time and files, and changing it needs no new snapshot.
"""

import gc
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.server import Error

from .. import host
from ..errors import SOURCE, RequestError, format_traceback
from ..server import MCPServer
from ..session import FAILURES, Session
from ..startup import explain, find_server
from . import adapters, archive, compiled
from .bridge import WorldHost

PACKAGES = "/.mcprun/python/packages"
STAGE = Path(__file__).parents[2]
"""Holds the SDK and the build's inputs, and is gone afterwards."""

PLAN: dict[str, Any] = json.loads((STAGE / "plan.json").read_bytes())
ROOM = PLAN["filler"].encode() * PLAN["fillers"]
"""`mcprun build` finds these bytes in the component, and writes over them a length and a zip of the author's files."""


def _prepare() -> None:
    sys.dont_write_bytecode = True
    packages = (STAGE / "packages.zip").read_bytes()
    archive.keep(archive.STDLIB, str(STAGE / "mcprun"), "/world", "/bundled")
    archive.mount(PACKAGES, packages)
    archive.install()
    sys.path[:] = [archive.STDLIB, PACKAGES]
    sys.path_importer_cache.clear()
    sys.meta_path.append(compiled.Finder(PLAN["compiled"]))
    adapters.install()
    with adapters.without_sockets():
        for name in PLAN["imports"]:
            _preload(name)
    os.environ.clear()
    MCPServer._in_sandbox = True
    host.current = WorldHost()
    gc.collect()
    gc.freeze()  # or each collection would touch, and so copy, every page of the snapshot


def _preload(name: str) -> None:
    try:
        importlib.import_module(name)
    except FAILURES as error:  # any other is for the author's own import to meet, or to catch
        if cause := compiled.cause_of(error):
            (STAGE / "compiled.json").write_text(json.dumps({"import": name, "package": cause.package}))
            raise


def _start() -> Session:
    root = SOURCE.rstrip("/")
    archive.mount(root, ROOM[4 : 4 + int.from_bytes(ROOM[:4], "little")])
    start = json.loads(Path(root, ".start.json").read_bytes())
    sys.path[:] = [*(os.path.normpath(f"{root}/{folder}") for folder in start["path"]), archive.STDLIB, PACKAGES]
    for name in [name for name in sys.modules if name.partition(".")[0] in start["own"] and name not in sys.builtin_module_names]:
        del sys.modules[name]  # the author's calendar.py comes before the library's, as it would have
    adapters.settle_in()
    sys.argv[:] = [start["module"]]
    return Session(find_server(importlib.import_module(start["module"]), start.get("main", "")))


class Server(exports.Server):
    session: Session | None = None

    def handle(self, method: str, params: str) -> str:
        try:
            self.session = self.session or _start()
            # In ASCII, since a Python string can hold half a surrogate pair and a WIT string cannot.
            return json.dumps(self.session.handle(method, json.loads(params)), allow_nan=False, separators=(",", ":"))
        except RequestError as error:
            code, message = error.code, str(error)
        except BaseException as error:
            code, message = 0, format_traceback(error) if self.session else explain(error)
        raise Err(Error(code, message.encode(errors="replace").decode()))


_prepare()
