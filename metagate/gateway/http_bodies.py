"""Reading a request's body, within the limit both as sent and as inflated."""

import asyncio
import zlib

from aiohttp import web

from metagate.model import errors, limits

_WINDOWS = {"gzip": 16 + zlib.MAX_WBITS, "x-gzip": 16 + zlib.MAX_WBITS, "deflate": zlib.MAX_WBITS}
_MOST_MEMBERS = 100
_UNDECODABLE = "the body cannot be decoded as its headers say"


class TooLarge(errors.ResourceExhausted):
    def __init__(self) -> None:
        super().__init__(f"the request is larger than the limit of {limits.REQUEST_BYTES >> 20} MiB")


class WrongMediaType(errors.InvalidArgument):
    pass


async def read_body(request: web.BaseRequest) -> bytes:
    try:
        # A small body comes with its headers.
        if (content := request.content).is_eof() and content.total_bytes <= limits.REQUEST_BYTES:
            body = content.read_nowait()
        elif (request.content_length or 0) <= limits.REQUEST_BYTES:
            body = await request.read()
        else:
            raise TooLarge
    except web.HTTPRequestEntityTooLarge:
        raise TooLarge from None
    except web.RequestPayloadError:
        raise errors.InvalidArgument(_UNDECODABLE) from None
    if not (encoding := request.headers.get("Content-Encoding")) or encoding.lower() == "identity":
        return body
    if (window := _WINDOWS.get(encoding.lower())) is None:
        raise WrongMediaType("set Content-Encoding to gzip or deflate, or leave it out")
    # A few kilobytes can stand for megabytes. On a thread, zlib lets go of the interpreter.
    return await asyncio.to_thread(_inflate, body, window)


def _inflate(body: bytes, window: int) -> bytes:
    # Some clients leave out deflate's header.
    if window == zlib.MAX_WBITS and body and body[0] & 0xF != zlib.DEFLATED:
        window = -window
    parts, room = [], limits.REQUEST_BYTES
    while body:
        inflater = zlib.decompressobj(window)
        try:
            parts.append(inflater.decompress(body, room + 1))
        except zlib.error:
            raise errors.InvalidArgument(_UNDECODABLE) from None
        if (room := room - len(parts[-1])) < 0:
            raise TooLarge
        if not inflater.eof or len(parts) > _MOST_MEMBERS:
            raise errors.InvalidArgument(_UNDECODABLE)
        body = inflater.unused_data
    return b"".join(parts)
