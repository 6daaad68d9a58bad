"""Values as MessagePack, in which lineage is kept and compared."""

import msgspec
from msgspec import Raw


def packed(value: object) -> Raw:
    # The encoder's bytes have room to spare, and a copy has none.
    return Raw(bytes(memoryview(msgspec.msgpack.encode(value))))
