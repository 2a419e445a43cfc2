"""Runs the scripts of testdata/guests/internal/script through Python's APIs."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx

import mcprun

mcp = mcprun.MCPServer("fileops")

FLAGS = {"w": os.O_WRONLY, "+": os.O_RDWR, "a": os.O_APPEND, "c": os.O_CREAT, "x": os.O_EXCL, "t": os.O_TRUNC, "n": os.O_NOFOLLOW}
opened: list[int] = []


def open_file(path: str, letters: str = "") -> None:
    access = 0 if set(letters) & set("w+") else os.O_RDONLY
    opened.append(os.open(path, access | sum(FLAGS[letter] for letter in letters)))


def remove_all(path: str) -> None:
    with suppress(FileNotFoundError):
        (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)


def request(method: str, url: str) -> str:
    headers = {"Authorization": f"Bearer {os.environ.get('API_TOKEN')}"}
    response = httpx.request(method, url, headers=headers, follow_redirects=True, timeout=None)
    return f"{response.status_code} {response.text}"[::-1]


def spin() -> None:
    while True:
        pass


OPERATIONS: dict[str, Callable[..., object]] = {
    "read": lambda path: Path(path).read_text(),
    "file_read": lambda path: mcprun.path(path).read_bytes(),
    "list": os.listdir,
    "file_list": lambda path: [entry.name for entry in os.scandir(path)],
    "stat": lambda path: os.stat(path).st_size,
    "file_mode": mcprun.file_mode,
    "write": lambda path, text: Path(path).write_text(text),
    "file_replace": mcprun.replace_file,
    "truncate": lambda path, size: os.truncate(path, int(size)),
    "touch": lambda path, when: os.utime(path, (int(when), int(when))),
    "mkdir": os.mkdir,
    "unlink": os.unlink,
    "rmdir": os.rmdir,
    "removeall": remove_all,
    "rename": os.rename,
    "file_move": mcprun.move_file,
    "link": os.link,
    "symlink": os.symlink,
    "open": open_file,
    "resize": lambda size: os.ftruncate(opened[-1], int(size)),
    "close": lambda: os.close(opened.pop()),
    "http": request,
    "environ": lambda: " ".join(f"{name}={value}" for name, value in os.environ.items())[::-1],
    "sleep": lambda: time.sleep(3600),
    "spin": spin,
    "hoard": lambda: [bytearray(4 << 20) for _ in range(1 << 20)],
}


def run(script: str) -> str:
    out = ""
    for line in script.split("\n"):
        name, *arguments = line.split("\t")
        try:
            out += f"{line} => ok {OPERATIONS[name](*arguments)!r}\n"
        except (OSError, ValueError, httpx.HTTPError, httpx.InvalidURL) as error:
            out += f"{line} => failed {getattr(error, 'strerror', error)}\n"
    while opened:
        os.close(opened.pop())
    return out


mcp.add_tool(run, "write", risk="write")
mcp.add_tool(run, "read", risk="read")
