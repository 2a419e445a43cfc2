"""Waiting on WASI's pollables, by blocking or in an asyncio loop that needs no threads and no socket pair."""

import asyncio
import selectors
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, TypeVar

from wit_world.imports import monotonic_clock
from wit_world.imports.poll import Pollable, poll

T = TypeVar("T")

Steps = Generator[Pollable, None, T]
"""An operation that yields what it must wait for, so that one piece of code serves both block and wait."""

# The C library cannot wait on our pollables, nor we on its sockets, so with both in use they take turns.
_TURN = 0.005
# A duration is 64 bits of nanoseconds.
_LONGEST = 86400.0


def _ready(pollables: list[Pollable], timeout: float | None) -> list[Pollable]:
    if timeout is None:
        return [pollables[i] for i in poll(pollables)]
    with monotonic_clock.subscribe_duration(int(min(max(timeout, 0), _LONGEST) * 1e9)) as timer:
        return [pollables[i] for i in poll([*pollables, timer]) if i < len(pollables)]


def block(steps: Steps[T], timeout: float | None) -> T:
    """Runs an operation, and raises TimeoutError if any one wait is longer than timeout."""
    with closing(steps):
        try:
            while _ready([next(steps)], timeout):
                pass
        except StopIteration as end:
            result: T = end.value
            return result
    raise TimeoutError("timed out")


async def wait(steps: Steps[T], timeout: float | None) -> T:
    """Is block for a coroutine."""
    loop = asyncio.get_running_loop()
    assert isinstance(loop, Loop)
    with closing(steps):
        while True:
            try:
                pollable = next(steps)
            except StopIteration as end:
                result: T = end.value
                return result
            loop.selector.waiting[pollable] = loop.create_future()
            try:
                async with asyncio.timeout(timeout):
                    await loop.selector.waiting[pollable]
            finally:
                del loop.selector.waiting[pollable]


class _Selector(selectors.SelectSelector):
    def __init__(self) -> None:
        super().__init__()
        self.waiting: dict[Pollable, asyncio.Future[None]] = {}

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        pollables = [pollable for pollable, future in self.waiting.items() if not future.done()]
        events = []
        if self.get_map():
            events = super().select(min(_TURN, _TURN if timeout is None else timeout) if pollables else timeout)
            timeout = 0
        if not pollables and timeout is None:
            raise RuntimeError("every task waits for something that can never happen: a plugin has no threads or signals")
        if pollables or timeout:
            for pollable in _ready(pollables, timeout):
                self.waiting[pollable].set_result(None)
        return events


class Loop(asyncio.selector_events.BaseSelectorEventLoop):
    def __init__(self) -> None:
        self.selector = _Selector()
        super().__init__(self.selector)

    def _make_self_pipe(self) -> None:
        """Only another thread or a signal would write to it."""

    _close_self_pipe = _write_to_self = _make_self_pipe

    def run_in_executor(self, executor: Any, func: Callable[..., T], *args: Any) -> asyncio.Future[T]:  # type: ignore[override]
        """Runs func at once, since there is no other thread."""
        future: asyncio.Future[T] = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future
