"""Uses each thing that only a build can show to work."""

import asyncio
import importlib
import logging
import os
import random
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import httpx
import requests

import mcprun
import notes
from mcprun import Context, Image, MCPServer

mcp = MCPServer("features", instructions="Call anything.")
AT_START = {"greeting": os.environ.get("GREETING"), "time": time.time(), "random": random.Random().random()}
API = os.environ["API"]
(mcprun.storage_dir() / "made at start").mkdir(exist_ok=True)


@mcp.tool(risk="read")
def echo(n: int | None = 10) -> dict[str, Any]:
    return {"n": n, "long": 2**100 + 1, "api": API}


@mcp.tool(risk="read")
def at_start() -> dict[str, Any]:
    return AT_START


@mcp.tool(risk="read")
def import_late() -> str:
    late = importlib.import_module
    assert not os.path.exists("/0/app.py")  # a folder of the build, which is no denial
    motto = late("yaml").safe_load(late("importlib.resources").files(notes).joinpath("motto.yaml").read_text())["motto"]
    return " ".join(
        [
            motto,
            *(file.name for file in Path(notes.__file__).parent.glob("*.yaml")),
            late("importlib.metadata").version("httpx"),
            late("fractions").Fraction(2, 4).__str__(),
            "é".encode("cp437").hex(),
            Path(late("certifi").where()).read_text().split()[0],
        ]
    )


@mcp.tool(risk="write")
async def send(client: Literal["httpx", "async", "requests", "urllib"], url: str, size: int = 3, timeout: float = 600) -> str:
    body, headers = b"x" * size, {"Authorization": "Bearer " + os.environ["API_TOKEN"]}
    if client == "httpx":
        return httpx.post(url, content=body, headers=headers, timeout=timeout).text
    if client == "async":
        async with httpx.AsyncClient(timeout=timeout) as session:
            return (await session.post(url, content=body, headers=headers)).text
    if client == "requests":
        return str(requests.post(url, data=iter([body]), headers=headers, timeout=timeout).text)
    urllib = importlib.import_module("urllib.request")
    return str(urllib.urlopen(urllib.Request(url, body, headers), timeout=timeout).read().decode())


@mcp.tool(risk="read")
async def get_together(url: str) -> list[str]:
    async with httpx.AsyncClient(timeout=None) as session:
        await asyncio.gather(asyncio.sleep(0.001), asyncio.to_thread(time.sleep, 0.001))
        return [response.text for response in await asyncio.gather(*(session.get(url) for _ in range(3)))]


@mcp.tool(risk="read")
async def get_many(url: str, times: int) -> int:
    async with httpx.AsyncClient(timeout=None) as session:
        return sum(response.is_success for response in await asyncio.gather(*(session.get(url) for _ in range(times))))


@mcp.tool(risk="write")
async def use_socket(host: str, port: int) -> str:
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(b"PUT / HTTP/1.0\r\n\r\n")
    answer = await reader.read()
    writer.close()
    return answer.decode()


@mcp.tool(risk="read")
def find_places() -> str:
    return f"{Path.cwd()} {Path.home()} {importlib.import_module('tempfile').gettempdir()}"


@mcp.tool(risk="read")
def divide(by: int) -> float:
    logging.warning("dividing by %d", by)
    return 1 / by


@mcp.tool(risk="read")
def count() -> int:
    file = mcprun.storage_dir() / "count"
    old = file.read_text() if file.exists() else None
    mcprun.replace_file(file, str(int(old or 0) + 1), old=old)
    try:
        mcprun.replace_file(file, "lost", old="stale")
    except mcprun.FileChanged:
        return int(file.read_text())
    return -1


@mcp.tool(risk="read")
def look_around(secret: str) -> str:
    return f"{mcprun.setting('greeting')} {mcprun.setting('absent')} {mcprun.folders()} {mcprun.secret(secret)[::-1]}"


@dataclass
class Form:
    city: str


@mcp.tool(risk="read")
async def converse(ctx: Context) -> str:
    await ctx.report_progress(1, 2, "halfway")
    await ctx.warning("careful")
    answer = await ctx.elicit("Where are you?", Form)
    return f"{answer} {(await ctx.sample('Say hello.')).text} {await ctx.list_roots()}"


@mcp.tool(risk="read")
def draw() -> Image:
    return Image(data=b"\x89PNG", format="png")


@mcp.resource("notes://{number}")
def note(number: int) -> str:
    if number > 9:
        raise mcprun.ResourceNotFound(f"notes://{number}")
    return f"note {number + 1}"


@mcp.prompt()
def review(tone: Literal["kind", "keen", "blunt"]) -> str:
    return f"Be {tone}."
