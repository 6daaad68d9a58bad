"""TLS for both ports. Each handshake looks at the files, so a renewal needs no restart."""

import logging
import ssl
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import grpc
from pydantic import BeforeValidator, model_validator

from metagate.formats.fields import LocalPath, Section, fault_at
from metagate.model.errors import InvalidArgument

log = logging.getLogger(__name__)


def _not_blank(value: Any) -> Any:
    # A template that left it blank must not quietly turn mutual TLS off.
    if value is None:
        raise ValueError("has no value; give a path, or remove the key")
    return value


class TlsSettings(Section):
    certificate: LocalPath
    """A PEM file: the server's certificate, then its intermediates."""
    key: LocalPath
    """Its private key in PEM, unencrypted. It may be the same file."""
    client_ca: Annotated[LocalPath | None, BeforeValidator(_not_blank)] = None
    """A PEM file of the authorities that issue client certificates. It turns on mutual TLS."""

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        try:
            _files(self)
        except _Unusable as error:
            raise fault_at(error.key, str(error)) from None
        return self


def grpc_credentials(settings: TlsSettings) -> grpc.ServerCredentials:
    """With `client_ca`, a client without a certificate cannot connect."""
    files = _files(settings)
    served = files.current()

    def renewal() -> grpc.ServerCertificateConfiguration | None:
        nonlocal served
        before, served = served, files.current()
        return None if served is before else served.for_grpc()

    mutual = settings.client_ca is not None
    # The stubs leave out None, which gRPC documents as "no change".
    return grpc.dynamic_ssl_server_credentials(served.for_grpc(), renewal, mutual)  # type: ignore[arg-type]


def http_context(settings: TlsSettings) -> ssl.SSLContext:
    """A client certificate is verified but optional, since probes have none. The door must ask for it."""
    files = _files(settings)

    def choose(connection: Any, *_: Any) -> None:
        connection.context = files.current().context

    # OpenSSL calls this for every handshake, also for one that names no server.
    context = _server_context(settings)
    context.sni_callback = choose
    return context


class _Unusable(Exception):
    """The message never holds the path, in whose place a key may have been pasted."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key = key


class _Loaded(NamedTuple):
    chain: bytes
    key: bytes
    client_ca: bytes | None
    context: ssl.SSLContext

    def for_grpc(self) -> grpc.ServerCertificateConfiguration:
        return grpc.ssl_server_certificate_configuration([(self.key, self.chain)], self.client_ca)


class _Files:
    """The last usable contents. gRPC's threads and the loop both ask for them."""

    def __init__(self, settings: TlsSettings) -> None:
        self._settings = settings
        self._paths = [path for path in (settings.certificate, settings.key, settings.client_ca) if path]
        self._lock = threading.Lock()
        self._seen = _marks(self._paths)
        self._loaded = _load(settings)

    def current(self) -> _Loaded:
        with self._lock:
            if (marks := _marks(self._paths)) != self._seen:
                self._seen = marks
                try:
                    self._loaded = _load(self._settings)
                    log.info("the renewed TLS files are in force")
                except _Unusable as error:
                    log.error("the TLS files were refused, and the earlier ones stay in force: %s", error)
            return self._loaded


# Kept for the process, so that a bad renewal holds up neither an edit of the configuration, which may
# revoke a token, nor a worker that is forked anew.
_files = cache(_Files)


def _marks(paths: Iterable[Path]) -> list[tuple[int, ...]]:
    try:
        return [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, paths)]
    except (OSError, ValueError):
        return []


def _server_context(settings: TlsSettings) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.set_alpn_protocols(["http/1.1"])
    if settings.client_ca:
        context.verify_mode = ssl.CERT_OPTIONAL
        # A resumed session is not verified again, so a ticket would outlast a withdrawn authority.
        context.options |= ssl.OP_NO_TICKET
        context.num_tickets = 0
    return context


def _load(settings: TlsSettings) -> _Loaded:
    # Imported here because its library takes 8 MiB.
    from metagate.gateway import pem

    with _blaming("certificate"):
        chain = pem.certificates(settings.certificate)
    if (end := chain[0].not_valid_after_utc) < datetime.now(UTC):
        raise _Unusable("certificate", f"it expired at {end:%Y-%m-%d %H:%M:%S} UTC")
    with _blaming("key"):
        key = pem.private_key(settings.key, chain[0])
    with _blaming("client_ca"):
        authorities = pem.joined(pem.certificates(settings.client_ca)) if settings.client_ca else None
    context = _server_context(settings)
    try:
        # With no password given, OpenSSL would ask for one on the terminal.
        context.load_cert_chain(settings.certificate, settings.key, password="")
        if authorities:
            context.load_verify_locations(cadata=authorities.decode())
    except OSError as error:
        reason = getattr(error, "reason", None) or error.strerror
        raise _Unusable("certificate", f"OpenSSL refuses it: {reason}") from None
    return _Loaded(pem.joined(chain), key, authorities, context)


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InvalidArgument as error:
        raise _Unusable(key, str(error)) from None
