"""An HTTP client that keeps to a `Call`'s deadline and to a limit on the size of a reply."""

import ssl
from collections.abc import Mapping
from http.client import BadStatusLine, HTTPException, IncompleteRead
from io import BytesIO
from urllib.parse import quote, urlencode

from urllib3 import BaseHTTPResponse, HTTPConnectionPool, exceptions
from urllib3.util import parse_url

from metagate.adapters.call import Call
from metagate.adapters.web.config import WebConfig
from metagate.adapters.web.interrupts import HttpPool, HttpsPool, serving
from metagate.adapters.web.reply import Reply
from metagate.model.errors import NotFound, Unavailable

_REPLY_MEBIBYTES = 64
_BLOCK_BYTES = 256 * 1024
_IDLE_CONNECTIONS = 32
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "metagate"}


def segment(name: str) -> str:
    """Quote a name as one segment of a URL's path."""
    # Servers resolve these, quoted or not, and would answer for another path.
    if name in ("", ".", ".."):
        raise NotFound(f'there is no "{name}"')
    return quote(name, safe="")


class WebClient:
    """Safe to use from several threads. It connects when first asked, and follows no redirect."""

    def __init__(self, config: WebConfig, product: str) -> None:
        self._source = f"{product} at {config.url}"
        self._prefix = parse_url(config.url).path or ""
        self._pool = _pool(config)

    def request(
        self,
        method: str,
        path: str,
        call: Call,
        *,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> Reply:
        """The reply, whatever its status. `path` follows the mount's `url`, and is already quoted."""
        target = f"{self._prefix}/{path.removeprefix('/')}"
        if query:
            target += f"?{urlencode(query, quote_via=quote)}"
        headers = {**_HEADERS, **(headers or {})}
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise Unavailable(
                f"the credentials for {self._source} hold a line break or another character "
                "that HTTP cannot carry; check those of the mount"
            )
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        try:
            with serving(call):
                response = self._send(method, target, headers, None if form is None else urlencode(form))
                return Reply(self._source, response.status, response.headers, self._read(response, call))
        except (exceptions.HTTPError, HTTPException, OSError, Unavailable) as error:
            # urllib3's own messages hold the query string, and so perhaps a token.
            raise Unavailable(f"{self._source} {_lateness(call) or _describe(error)}") from None

    def close(self) -> None:
        self._pool.close()

    def _send(
        self, method: str, target: str, headers: Mapping[str, str], body: str | None
    ) -> BaseHTTPResponse:
        def send() -> BaseHTTPResponse:
            return self._pool.urlopen(
                method, target, body, headers, retries=False, redirect=False, preload_content=False
            )

        try:
            return send()
        except exceptions.ProtocolError:
            # The server may close an idle connection just as it is used again.
            if method != "GET":
                raise
            return send()

    def _read(self, response: BaseHTTPResponse, call: Call) -> bytes:
        body = BytesIO()
        try:
            while True:
                block = response.read1(_BLOCK_BYTES, decode_content=True)
                call.remaining()
                if not block:
                    return body.getvalue()
                body.write(block)
                if body.tell() > _REPLY_MEBIBYTES * 2**20:
                    raise Unavailable(f"sent a reply of more than {_REPLY_MEBIBYTES} MiB")
        except BaseException:
            response.close()
            body.close()
            raise
        finally:
            response.release_conn()


def _lateness(call: Call) -> str | None:
    """A call that is over cuts its own connection, which is no fault of the network's."""
    try:
        call.remaining()
    except Unavailable as late:
        return f"gave {late}"
    return None


def _describe(error: BaseException) -> str:
    if isinstance(error, Unavailable):
        return str(error)
    cause = next((part for part in error.args if isinstance(part, Exception)), error.__cause__)
    if isinstance(error, exceptions.NameResolutionError):
        return "has a host name that does not resolve; check the mount's url"
    if isinstance(error, exceptions.ConnectTimeoutError):
        reason = getattr(cause, "strerror", None) or "timed out"
        return f"cannot be reached ({reason.lower()}); check the mount's url, and that the server is running"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({cause.verify_message}); check the url and ca_file"
    if isinstance(cause, FileNotFoundError | PermissionError | IsADirectoryError):
        return f"needs a file that cannot be read ({cause.strerror}); check ca_file, cert_file and key_file"
    if isinstance(error, exceptions.SSLError):
        reason = (getattr(cause, "reason", None) or "bad certificate or key").lower().replace("_", " ")
        return f"failed at TLS ({reason}); check that it serves https, and ca_file, cert_file and key_file"
    if isinstance(error, exceptions.DecodeError):
        return "sent a reply that cannot be decompressed"
    if isinstance(cause, IncompleteRead):
        return "sent a reply that was cut short"
    if isinstance(cause, BadStatusLine) and not isinstance(cause, OSError):
        return "does not speak HTTP; check the scheme and the port in the mount's url"
    # A server that wants a client certificate may hang up before its alert is read.
    return "closed the connection without a whole reply; check the url, and whether it wants a cert_file"


def _pool(config: WebConfig) -> HTTPConnectionPool:
    url = parse_url(config.url)
    assert url.host is not None
    if url.scheme == "http":
        return HttpPool(url.host, url.port, maxsize=_IDLE_CONNECTIONS)
    ca_file, cert_file, key_file = (
        str(file) if file else None for file in (config.ca_file, config.cert_file, config.key_file)
    )
    return HttpsPool(
        url.host,
        url.port,
        maxsize=_IDLE_CONNECTIONS,
        ca_certs=ca_file,
        cert_file=cert_file,
        key_file=key_file,
    )
