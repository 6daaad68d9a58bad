"""Messages between a worker and its query process. Nobody else has either end of their socket."""

import asyncio
import pickle
import struct
from typing import Any

_LENGTH = struct.Struct("<Q")


def send(writer: asyncio.StreamWriter, *message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    writer.writelines([_LENGTH.pack(len(data)), data])


async def receive(reader: asyncio.StreamReader) -> Any:
    """Raises `EOFError` or `OSError` once the other end has gone."""
    (length,) = _LENGTH.unpack(await reader.readexactly(_LENGTH.size))
    return pickle.loads(await reader.readexactly(length))
