"""HTTP over wasi:http. mcprun does the connecting, TLS and decompressing, and puts in the secrets."""

import re
import weakref
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any

from componentize_py_types import Err
from wit_world.imports import outgoing_handler, streams, types

from .loop import Steps

_CHUNK = 1 << 20


class Failure(ConnectionError):
    """A request that got no response, or a response that broke off."""


class Response:
    def __init__(self, incoming: types.IncomingResponse) -> None:
        # A resource must be dropped before the one that it came from, and the collector keeps no order.
        held = self.held = ExitStack()
        self.close = weakref.finalize(self, held.close)
        self.status = held.enter_context(incoming).status()
        with incoming.headers() as fields:
            self.headers = fields.entries()
        self._stream = held.enter_context(held.enter_context(incoming.consume()).stream())
        self._readable = held.enter_context(self._stream.subscribe())

    def read(self) -> Steps[bytes]:
        """Returns the next piece of the body, or nothing at its end."""
        while self.close.alive:
            try:
                if data := self._stream.read(_CHUNK):
                    return data
            except Err as failure:
                error = failure.value
            else:
                yield self._readable
                continue
            cause = _stream_failure(error)
            self.close()
            if cause:
                raise Failure(cause)
        return b""


def send(method: str, scheme: str, authority: str, target: str, headers: Iterable[tuple[str, bytes]], body: bytes) -> Steps[Response]:
    """Makes one request, and follows no redirect."""
    try:
        request = _request(method, scheme, authority, target, headers)
        outgoing = request.body()
        future = outgoing_handler.handle(request, None)
    except Err as failure:
        raise Failure(_words(failure.value)) from None
    with future:
        if body:
            yield from _write(outgoing, body)
        with suppress(Err):  # the response says why
            types.OutgoingBody.finish(outgoing, None)
        with future.subscribe() as answered:
            while (outcome := future.get()) is None:
                yield answered
        result: Any = outcome.value
    if isinstance(result, Err):
        raise Failure(_words(result.value))
    return Response(result.value)


def _request(method: str, scheme: str, authority: str, target: str, headers: Iterable[tuple[str, bytes]]) -> types.OutgoingRequest:
    fields = types.Fields()
    for name, value in headers:
        try:
            fields.append(name, value)
        except Err as failure:
            if not isinstance(failure.value, types.HeaderError_Forbidden):  # such as Host, which mcprun sets
                raise Failure(f"the header {name!r} is malformed") from None
    request = types.OutgoingRequest(fields)
    known: Any = getattr(types, "Method_" + method.title(), types.Method_Other)
    request.set_method(types.Method_Other(method) if known is types.Method_Other else known())
    request.set_scheme(types.Scheme_Https() if scheme == "https" else types.Scheme_Http())
    request.set_authority(authority)
    request.set_path_with_query(target)
    return request


def _write(outgoing: types.OutgoingBody, body: bytes) -> Steps[None]:
    with outgoing.write() as stream, stream.subscribe() as writable:
        at = 0
        try:
            while at < len(body):
                if room := stream.check_write():
                    stream.write(body[at : at + room])
                    at += room
                else:
                    yield writable
        except Err as failure:
            _stream_failure(failure.value)  # a server may answer before it has read all


def _stream_failure(error: streams.StreamError) -> str | None:
    if isinstance(error, streams.StreamError_Closed):
        return None
    with error.value as cause:
        return cause.to_debug_string() or "the response broke off"


def _words(code: Any) -> str:
    """Turns an error-code such as ErrorCode_ConnectionRefused into "connection refused"."""
    if code is None:
        return "the request's method or URL is malformed"
    detail = getattr(code, "value", None)
    if isinstance(code, types.ErrorCode_InternalError) and detail:
        return str(detail)
    return " ".join(re.findall("[A-Z][a-z]*", type(code).__name__.removeprefix("ErrorCode_"))).lower()
