"""Gives httpx transports that send over wasi:http."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from . import http
from .loop import Steps, block, wait

# Further requests wait, as for a pool, where mcprun would refuse one past its limit on open files and sockets.
_AT_ONCE = 64


def adapt(httpx: Any) -> None:
    """Changes the two classes in place, so that an author's own HTTPTransport(retries=…) and subclasses work too."""

    @contextmanager
    def as_httpx_error(failed: Any) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise httpx.ReadTimeout("timed out") from None
        except http.Failure as failure:
            raise failed(str(failure)) from None

    def timeout_of(request: Any, kind: str = "read") -> float | None:
        timeout: float | None = request.extensions.get("timeout", {}).get(kind)
        return timeout

    def send(request: Any, body: bytes) -> Steps[http.Response]:
        url = request.url
        if url.scheme not in ("http", "https"):
            raise httpx.UnsupportedProtocol(f"the URL {str(url)!r} does not start with http:// or https://")
        headers = [(name.decode("latin-1"), value) for name, value in request.headers.raw]
        return http.send(request.method, url.scheme, url.netloc.decode(), url.raw_path.decode(), headers, body)

    class Body(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, response: http.Response, timeout: float | None) -> None:
            self._response, self._timeout = response, timeout

        def __iter__(self) -> Iterator[bytes]:
            with as_httpx_error(httpx.ReadError):
                while data := block(self._response.read(), self._timeout):
                    yield data

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with as_httpx_error(httpx.ReadError):
                while data := await wait(self._response.read(), self._timeout):
                    yield data

        def close(self) -> None:
            self._response.close()

        async def aclose(self) -> None:
            self._response.close()

    def answer(request: Any, response: http.Response) -> Any:
        headers = [(name.encode(), value) for name, value in response.headers]
        return httpx.Response(response.status, headers=headers, stream=Body(response, timeout_of(request)))

    def handle_request(_: Any, request: Any) -> Any:
        with as_httpx_error(httpx.ConnectError):
            return answer(request, block(send(request, b"".join(request.stream)), timeout_of(request)))

    async def handle_async_request(transport: Any, request: Any) -> Any:
        body = b"".join([piece async for piece in request.stream])
        try:
            async with asyncio.timeout(timeout_of(request, "pool")):
                await transport._turns.acquire()
        except TimeoutError:
            raise httpx.PoolTimeout("timed out waiting for other requests to end") from None
        with ExitStack() as turn, as_httpx_error(httpx.ConnectError):
            turn.callback(transport._turns.release)
            response = await wait(send(request, body), timeout_of(request))
            response.held.push(turn.pop_all())
            return answer(request, response)

    def start(transport: Any, *args: Any, **options: Any) -> None:
        asked = getattr(options.get("limits"), "max_connections", None)
        transport._turns = asyncio.Semaphore(min(asked or _AT_ONCE, _AT_ONCE))
        if options.get("uds"):
            raise httpx.ConnectError("a plugin cannot reach a Unix socket")

    for transport, base in [(httpx.HTTPTransport, httpx.BaseTransport), (httpx.AsyncHTTPTransport, httpx.AsyncBaseTransport)]:
        for name in ("__enter__", "__exit__", "close", "__aenter__", "__aexit__", "aclose"):
            if name in vars(base):  # there is no pool to open or close
                setattr(transport, name, vars(base)[name])
        transport.__init__ = start
    httpx.HTTPTransport.handle_request = handle_request
    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request
