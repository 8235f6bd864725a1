"""How requests share the server: a bound on what waits, a turn for each size, and slices."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from fastapi import Request
from starlette.types import Send

from outroll.messages.errors import InputError

MAX_BYTES = 10_000_000
# Up to this, handing the work to a thread costs more than the others lose by waiting.
_SMALL_BYTES = 8_000
_SECONDS_AT_ONCE = 0.02
_JSON = (b"content-type", b"application/json")


@dataclass(frozen=True)
class Limits:
    requests: int = 1000
    # Of all bodies together. Small ones are always let in.
    bytes: int = 5 * MAX_BYTES
    # How long a client may send or take nothing, and how long it may need for a body or an answer.
    idle_seconds: float = 10
    transfer_seconds: float = 120


class Load:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.requests = self.bytes = 0
        # Work needs many times its body in memory. With a turn for each power of ten, a request
        # waits only for those of about its own size.
        self.turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextmanager
    def admitted(self, request: Request, send: Send) -> Iterator["Exchange"]:
        if self.requests >= self.limits.requests:
            raise InputError("server-busy")
        self.requests += 1
        exchange = Exchange(self, request, send)
        try:
            yield exchange
        finally:
            self.requests -= 1
            exchange.let_go()


class Exchange:
    """One request, from the first byte of its body to the last of its answer."""

    def __init__(self, load: Load, request: Request, send: Send) -> None:
        self._load, self._request, self._send = load, request, send
        self._held = 0

    def let_go(self) -> None:
        self._load.bytes -= self._held
        self._held = 0

    async def body(self) -> bytes:
        """Counted as it comes, since a chunked body does not state its length."""
        load, pieces, size, has_more = self._load, list[bytes](), 0, True
        stated, began = int(self._request.headers.get("content-length", 0)), time.monotonic()
        while has_more and max(stated, size) <= MAX_BYTES:
            try:
                async with self._patience(began):
                    message = await self._request.receive()
            except TimeoutError:
                raise InputError("body-stalled", seconds=load.limits.idle_seconds) from None
            if message["type"] == "http.disconnect":
                raise InputError("body-cut-off")
            pieces.append(message.pop("body", b""))
            has_more, more = message.get("more_body", False), len(pieces[-1])
            is_whole, size = self._held == size, size + more
            if is_whole and (size <= _SMALL_BYTES or load.bytes + more <= load.limits.bytes):
                self._held, load.bytes = size, load.bytes + more
            else:  # The rest is read all the same, since most clients listen only after sending.
                pieces.clear()
                self.let_go()
        if max(stated, size) > MAX_BYTES:
            raise InputError("request-too-large.bytes", megabytes=MAX_BYTES // 10**6)
        if self._held < size:
            raise InputError("server-busy")
        return b"".join(pieces)

    async def reply(self, slices: Iterator[bytes]) -> None:
        """Works the answer out, unless the client leaves, and sends it."""
        pieces, began = list[bytes](), time.monotonic()
        while self._held <= _SMALL_BYTES and time.monotonic() < began + _SECONDS_AT_ONCE:
            if (piece := next(slices, None)) is None:
                return await self._deliver([b"".join(pieces)])
            pieces.append(piece)
        async with self._load.turns[len(str(self._held - 1))]:
            while not await self._request.is_disconnected():
                if (piece := await asyncio.to_thread(next, slices, None)) is None:
                    return await self._deliver(pieces)
                pieces.append(piece)

    async def _deliver(self, pieces: list[bytes]) -> None:
        headers = [_JSON, (b"content-length", b"%d" % sum(map(len, pieces)))]
        began = time.monotonic()
        # No refusal can follow half an answer. Uvicorn closes the connection.
        with suppress(TimeoutError, asyncio.CancelledError):
            async with self._patience(began):
                await self._send({"type": "http.response.start", "status": 200, "headers": headers})
            for count, piece in enumerate(pieces, 1):
                more = {"body": piece, "more_body": count < len(pieces)}
                async with self._patience(began):
                    await self._send({"type": "http.response.body", **more})

    def _patience(self, began: float) -> asyncio.Timeout:
        limits = self._load.limits
        left = began + limits.transfer_seconds - time.monotonic()
        return asyncio.timeout(min(limits.idle_seconds, left))
