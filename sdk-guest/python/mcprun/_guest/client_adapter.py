"""Puts wasi:http under http.client, and so under urllib, urllib3 and requests.

Their connections get a socket that reads the request as it is written, and spells out the response.
"""

import io
from functools import cached_property
from http import HTTPStatus
from itertools import takewhile
from typing import Any

from . import http
from .loop import block


def adapt(module: Any) -> None:
    """Takes http.client or urllib3.connection, which name their classes alike."""

    def connect(connection: Any) -> None:
        scheme = "https" if isinstance(connection, module.HTTPSConnection) else "http"
        host = f"[{connection.host}]" if ":" in connection.host else connection.host.encode("idna").decode()
        port = "" if connection.port == connection.default_port else f":{connection.port}"
        connection.sock = _Socket(scheme, host + port, connection.timeout)
        connection.is_verified = True  # by mcprun

    module.HTTPConnection.connect = module.HTTPSConnection.connect = connect


def adapt_urllib(module: Any) -> None:
    """Makes a failure to connect a URLError, although it now comes when the response is read."""
    do_open = module.AbstractHTTPHandler.do_open

    def open_url(*args: Any, **options: Any) -> Any:
        try:
            return do_open(*args, **options)
        except http.Failure as failure:
            raise module.URLError(failure) from None

    module.AbstractHTTPHandler.do_open = open_url


class _Socket:
    def __init__(self, scheme: str, authority: str, timeout: object) -> None:
        self._scheme, self._authority, self._written = scheme, authority, io.BytesIO()
        self.settimeout(timeout)

    def settimeout(self, timeout: object) -> None:
        self.timeout = timeout if isinstance(timeout, int | float) else None

    def sendall(self, data: bytes) -> None:
        self._written.write(data)

    def close(self) -> None:
        """The response is closed through its file."""

    @cached_property
    def response(self) -> http.Response:
        """Sends the request, once all of it has been written."""
        written = self._written
        written.seek(0)
        method, target, _version = written.readline().decode("latin-1").split(" ")
        lines = takewhile(bytes.strip, written)
        headers = [(name.decode("latin-1"), value.strip()) for name, _, value in (line.partition(b":") for line in lines)]
        is_chunked = any(name.lower() == "transfer-encoding" for name, _ in headers)
        body = _unchunk(written) if is_chunked else written.read()
        return block(http.send(method, self._scheme, self._authority, target, headers, body), self.timeout)

    def makefile(self, *_: Any) -> io.BufferedReader:
        return io.BufferedReader(_Answer(self))


def _unchunk(written: io.BytesIO) -> bytes:
    pieces = []
    while size := int(written.readline().partition(b";")[0], 16):
        pieces.append(written.read(size))
        written.readline()
    return b"".join(pieces)


class _Answer(io.RawIOBase):
    def __init__(self, socket: _Socket) -> None:
        self._socket = socket
        self._pending: memoryview | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        response = self._socket.response
        if self._pending is None:
            self._pending = memoryview(_head(response))
        pending = self._pending or memoryview(block(response.read(), self._socket.timeout))
        size = min(len(buffer), len(pending))
        buffer[:size], self._pending = pending[:size], pending[size:]
        return size

    def close(self) -> None:
        if self._pending is not None:
            self._socket.response.close()
        super().close()


def _head(response: http.Response) -> bytes:
    phrase = next((status.phrase for status in HTTPStatus if status == response.status), "")
    lines = [f"HTTP/1.1 {response.status} {phrase}".encode(), b"Connection: close"]
    for name, value in response.headers:
        if name.lower() not in ("connection", "transfer-encoding"):
            lines.append(name.encode() + b": " + value)
    return b"\r\n".join([*lines, b"", b""])
