"""One try at sending one event to a webhook, as the Standard Webhooks specification has it."""

import base64
import hmac
import json
import os
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import aiohttp
from google.protobuf.json_format import MessageToDict

from metagate.catalog.events.settings import Webhook, key_of
from metagate.model.errors import Unavailable
from metagate.v1.events_pb2 import Event


class Undelivered(Unavailable):
    """Its text holds nothing of the URL, nor of the reply."""

    def __init__(self, cause: str, retry_after: float = 0.0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


def open_session(hook: Webhook) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        timeout=aiohttp.ClientTimeout(total=hook.timeout),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": "metagate", "Content-Type": "application/json"},
    )


async def post(session: aiohttp.ClientSession, hook: Webhook, event: Event) -> None:
    payload = {"type": event.type, "timestamp": event.time.ToJsonString(), "data": MessageToDict(event)}
    body, now = json.dumps(payload, separators=(",", ":")).encode(), str(int(time.time()))
    signed = f"{event.cursor}.{now}.".encode() + body
    signatures = (base64.b64encode(hmac.digest(key_of(secret), signed, "sha256")) for secret in hook.secret)
    headers = {
        "webhook-id": event.cursor,
        "webhook-timestamp": now,
        "webhook-signature": " ".join(f"v1,{signature.decode()}" for signature in signatures),
    }
    url = hook.url.get_secret_value()
    try:
        async with session.post(url, data=body, headers=headers, allow_redirects=False) as reply:
            status, retry_after = reply.status, reply.headers.get("Retry-After", "")
    except TimeoutError:
        raise Undelivered(f"no answer within {hook.timeout:g} s") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise Undelivered(_cause(error)) from None
    if 300 <= status < 400:
        raise Undelivered(f"it answered {status}, and redirects are not followed")
    if not 200 <= status < 300:
        raise Undelivered(f"it answered {status}", _seconds(retry_after))


def _cause(error: Exception) -> str:
    """The library's own words quote the URL."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted for that name; SSL_CERT_FILE can name a private authority"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its host's name could not be resolved"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return f"the exchange failed ({type(error).__name__})"


def _seconds(retry_after: str) -> float:
    if retry_after.isascii() and retry_after.isdecimal():
        return float(retry_after[:9])
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0.0
