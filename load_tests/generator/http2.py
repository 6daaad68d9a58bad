"""As much of an HTTP/2 client (RFC 9113) as gRPC needs."""

import asyncio
import struct
from collections import deque
from collections.abc import Sequence
from typing import Protocol, cast

import hpack

from load_tests.generator.wires import LOST, Endpoint

_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE, _CONTINUATION = 0, 1, 3, 4, 6, 8, 9
_END_STREAM = _ACK = 1
_END_HEADERS, _PADDED, _PRIORITY = 4, 8, 32
_MAX_CONCURRENT_STREAMS, _INITIAL_WINDOW_SIZE = 3, 4
_FIRST_WINDOW, _WIDE_WINDOW = 65_535, 1 << 30
_FRAME_BYTES = 16_384
_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_REFUSED = 7
_HEAD = struct.Struct(">IBI")


class Listener(Protocol):
    def on_data(self, data: bytes) -> None: ...

    def on_end(self, headers: dict[str, str], fault: str) -> None:
        """With all the headers and trailers received."""


class Stream:
    __slots__ = ("ends", "headers", "id", "listener", "received", "request", "unsent", "window")

    def __init__(self, listener: Listener, data: bytes, ends: bool) -> None:
        self.listener = listener
        self.request = self.unsent = data
        self.ends = ends
        self.id = self.window = self.received = 0
        self.headers: dict[str, str] = {}


class Connection(asyncio.Protocol):
    """Every stream on it has the same request headers."""

    def __init__(self, headers: Sequence[tuple[str, str]]) -> None:
        self._settled = asyncio.get_running_loop().create_future()
        encoder = hpack.Encoder()
        # The second encoding refers to what the first put in the table, and so holds for all later streams.
        self._first_block, self._later_block = encoder.encode(headers), encoder.encode(headers)
        self._decoder = hpack.Decoder()
        self._streams: dict[int, Stream] = {}
        self._unopened: deque[Stream] = deque()
        self._blocked: dict[Stream, None] = {}
        self._next_id = 1
        self._most_streams = 1 << 31
        self._window = self._stream_window = _FIRST_WINDOW
        self._received = 0
        self._buffer = self._block = b""
        self._block_ends_stream = False
        self._output: list[bytes] = []

    @classmethod
    async def open(cls, endpoint: Endpoint, headers: Sequence[tuple[str, str]]) -> "Connection":
        if context := endpoint.tls and endpoint.tls():
            context.set_alpn_protocols(["h2"])
        _, connection = await asyncio.get_running_loop().create_connection(
            lambda: cls(headers), endpoint.host, endpoint.port, ssl=context
        )
        await connection._settled
        return connection

    def start(self, listener: Listener, data: bytes, *, ends: bool) -> Stream:
        stream = Stream(listener, data, ends)
        if self._transport.is_closing():
            listener.on_end({}, LOST)
        else:
            self._unopened.append(stream)
            self._flush()
        return stream

    def write(self, stream: Stream, data: bytes) -> None:
        stream.unsent += data
        if stream.id:
            self._push(stream)
            self._flush()

    def close(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._output.append(_PREFACE)
        self._frame(_SETTINGS, 0, 0, struct.pack(">HI", _INITIAL_WINDOW_SIZE, _WIDE_WINDOW))
        self._frame(_WINDOW_UPDATE, 0, 0, _WIDE_WINDOW.to_bytes(4))
        self._flush()

    def connection_lost(self, _: Exception | None) -> None:
        if not self._settled.done():
            self._settled.set_exception(
                ConnectionError("it does not speak HTTP/2; is it the gRPC port, with or without TLS?")
            )
        streams = [*self._streams.values(), *self._unopened]
        self._streams.clear()
        self._unopened.clear()
        for stream in streams:
            stream.listener.on_end({}, LOST)

    def data_received(self, data: bytes) -> None:
        data, position = self._buffer + data, 0
        while len(data) - position >= _HEAD.size:
            size_and_kind, flags, number = _HEAD.unpack_from(data, position)
            if (end := position + _HEAD.size + (size_and_kind >> 8)) > len(data):
                break
            self._take(size_and_kind & 0xFF, flags, number, data[position + _HEAD.size : end])
            position = end
        self._buffer = data[position:]
        self._flush()

    def _take(self, kind: int, flags: int, number: int, body: bytes) -> None:
        if kind == _DATA:
            self._take_data(flags, number, body)
        elif kind in (_HEADERS, _CONTINUATION):
            self._take_headers(kind, flags, number, body)
        elif kind == _RESET:
            self._take_reset(number, int.from_bytes(body))
        elif kind == _PING and not flags & _ACK:
            self._frame(_PING, _ACK, 0, body)
        elif kind == _SETTINGS and not flags & _ACK:
            self._take_settings(dict(struct.iter_unpack(">HI", body)))
        elif kind == _WINDOW_UPDATE:
            if not number:
                self._window += int.from_bytes(body)
            elif stream := self._streams.get(number):
                stream.window += int.from_bytes(body)
            self._unblock()

    def _take_data(self, flags: int, number: int, body: bytes) -> None:
        self._received = self._granting(0, self._received + len(body))
        if stream := self._streams.get(number):
            stream.received = self._granting(number, stream.received + len(body))
            stream.listener.on_data(_unpadded(flags, body))
        if flags & _END_STREAM:
            self._end(number, "")

    def _take_headers(self, kind: int, flags: int, number: int, body: bytes) -> None:
        if kind == _HEADERS:
            self._block = _unpadded(flags, body)[5 if flags & _PRIORITY else 0 :]
            self._block_ends_stream = bool(flags & _END_STREAM)
        else:
            self._block += body
        if flags & _END_HEADERS:
            headers = cast(list[tuple[str, str]], self._decoder.decode(self._block))
            if stream := self._streams.get(number):
                stream.headers.update(headers)
            if self._block_ends_stream:
                self._end(number, "")

    def _take_reset(self, number: int, code: int) -> None:
        """gRPC may count a stream against its limit for a moment after ending it. Stock clients try again."""
        if code == _REFUSED and (stream := self._streams.get(number)) and stream.ends:
            del self._streams[number]
            self._blocked.pop(stream, None)
            self._unopened.appendleft(Stream(stream.listener, stream.request, ends=True))
        else:
            self._end(number, f"stream reset with code {code}")

    def _take_settings(self, settings: dict[int, int]) -> None:
        self._most_streams = settings.get(_MAX_CONCURRENT_STREAMS, self._most_streams)
        growth = settings.get(_INITIAL_WINDOW_SIZE, self._stream_window) - self._stream_window
        self._stream_window += growth
        for stream in self._streams.values():
            stream.window += growth
        self._frame(_SETTINGS, _ACK, 0, b"")
        self._unblock()
        if not self._settled.done():
            self._settled.set_result(None)

    def _granting(self, number: int, received: int) -> int:
        if received < _WIDE_WINDOW // 2:
            return received
        self._frame(_WINDOW_UPDATE, 0, number, received.to_bytes(4))
        return 0

    def _end(self, number: int, fault: str) -> None:
        if stream := self._streams.pop(number, None):
            self._blocked.pop(stream, None)
            stream.listener.on_end(stream.headers, fault)

    def _unblock(self) -> None:
        blocked, self._blocked = self._blocked, {}
        for stream in blocked:
            self._push(stream)

    def _push(self, stream: Stream) -> None:
        while (size := min(len(stream.unsent), stream.window, self._window, _FRAME_BYTES)) > 0:
            data, stream.unsent = stream.unsent[:size], stream.unsent[size:]
            stream.window -= size
            self._window -= size
            self._frame(_DATA, _END_STREAM if stream.ends and not stream.unsent else 0, stream.id, data)
        if stream.unsent:
            self._blocked[stream] = None

    def _frame(self, kind: int, flags: int, number: int, body: bytes) -> None:
        self._output.append(_HEAD.pack(len(body) << 8 | kind, flags, number) + body)

    def _flush(self) -> None:
        while self._unopened and len(self._streams) < self._most_streams:
            stream = self._streams[self._next_id] = self._unopened.popleft()
            stream.id, stream.window = self._next_id, self._stream_window
            self._next_id += 2
            block = self._first_block if stream.id == 1 else self._later_block
            self._frame(_HEADERS, _END_HEADERS, stream.id, block)
            self._push(stream)
        if self._output and not self._transport.is_closing():
            self._transport.write(b"".join(self._output))
        self._output.clear()


def _unpadded(flags: int, body: bytes) -> bytes:
    return body[1 : len(body) - body[0]] if flags & _PADDED else body
