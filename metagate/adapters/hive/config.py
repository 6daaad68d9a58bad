"""The options of a `hive` mount."""

import importlib
import re
import ssl
from functools import partial
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, SecretStr, TypeAdapter, ValidationError, model_validator

from metagate.adapters.metastore.options import ExactSchemaOptions
from metagate.formats.fields import LocalPath, Section, fault_at, keyword

PROTECTIONS = ("auth", "auth-int", "auth-conf")
"""SASL's levels, weakest first."""

_DEFAULT_PORT = 9083
_HOST = r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?"
_URI = re.compile(rf"(?:thrift://)?(?:({_HOST})|\[([0-9a-f:.]+)\])(?::([0-9]{{1,5}}))?/?", re.IGNORECASE)


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Tls(Section):
    ca_file: LocalPath | None = None
    """The authorities to trust. The certificate and the host name are always verified. By default, the
    system's."""
    cert_file: LocalPath | None = None
    """A client certificate."""
    key_file: LocalPath | None = None
    """Its unencrypted key, unless `cert_file` holds both."""

    def context(self) -> ssl.SSLContext:
        """Reads the files again, so that a renewed certificate needs no restart."""
        context = ssl.create_default_context(cafile=self.ca_file)
        if self.cert_file:
            # Without a password, OpenSSL would wait for one on the terminal.
            context.load_cert_chain(self.cert_file, self.key_file, password="")
        return context

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if self.key_file and not self.cert_file:
            raise fault_at("key_file", "key_file needs cert_file")
        for key, path in self:
            if path and not path.is_file():
                raise fault_at(key, f"there is no file {path}")
        try:
            self.context()
        except OSError as error:
            raise ValueError(
                f"cannot load the TLS files: {error.strerror}; they must be PEM, "
                "and the key must be unencrypted and belong to the certificate"
            ) from None
        return self


class Kerberos(Section):
    service_principal: str = "hive/_HOST"
    """The server's `metastore.kerberos.principal`. Without a realm, it is in the default one."""
    principal: str | None = None
    """Who to log in as. Required with a keytab. By default, the ticket cache's."""
    keytab: LocalPath | None = None
    """A file with that principal's key."""
    protection: Annotated[str, keyword("protection", PROTECTIONS)] = "auth"
    """The least to accept: `auth-int` is signed and `auth-conf` encrypted. The strongest that the server
    offers is used."""

    @model_validator(mode="after")
    def _check_usable(self) -> Self:
        if not re.fullmatch(r"[^\s/@]+/[^\s/@]+(@[^\s/@]+)?", self.service_principal):
            raise fault_at("service_principal", "write the service principal like hive/_HOST@EXAMPLE.COM")
        if self.keytab and not self.principal:
            raise fault_at("keytab", "a keytab needs the principal to log in as")
        if self.keytab and not self.keytab.is_file():
            raise fault_at("keytab", f"there is no file {self.keytab}")
        try:
            importlib.import_module("gssapi")
        except ImportError:
            raise ValueError("Kerberos needs an extra; run: pip install 'metagate[kerberos]'") from None
        return self


def _addresses(value: Any) -> list[Address]:
    items = value if isinstance(value, list | tuple) else [value]
    uris = [uri.strip() for item in items if item is not None for uri in str(item).split(",")]
    if not any(uris):
        raise ValueError("the uri is empty; write it like thrift://host:9083")
    return list(dict.fromkeys(_address(uri) for uri in uris if uri))


def _address(uri: str) -> Address:
    match = _URI.fullmatch(uri)
    if not match or not 0 < int(match[3] or _DEFAULT_PORT) < 2**16:
        # The text is not repeated, as a wrong one may hold a password.
        hint = ', and put credentials in "user" and "password"' if "@" in uri else ""
        raise ValueError(f"cannot read the uri; write it like thrift://host:9083{hint}")
    return Address(match[1] or match[2], int(match[3] or _DEFAULT_PORT))


def _switch(section: type[Section], value: Any) -> Any:
    """`true` stands for a section with its defaults, and `false` for none."""
    if isinstance(value, dict):
        return value
    try:
        return {} if TypeAdapter(bool).validate_python(value) else None
    except ValidationError:
        *keys, last = section.known_keys
        raise ValueError(f"expected true, false, or a mapping with {', '.join(keys)} and {last}") from None


class HiveConfig(ExactSchemaOptions):
    uri: Annotated[tuple[Address, ...], BeforeValidator(_addresses)]
    """`thrift://HOST:PORT`, a list, or the comma-separated value of `hive.metastore.uris`. The port defaults
    to 9083."""
    transport: Annotated[str, keyword("transport", ["buffered", "framed"])] = "buffered"
    """`framed` is for a server with `metastore.thrift.framed.transport.enabled`."""
    tls: Annotated[Tls | None, BeforeValidator(partial(_switch, Tls))] = None
    """For a server with `metastore.use.SSL`. `true` alone trusts the system's authorities.
    By default, `false`."""
    kerberos: Annotated[Kerberos | None, BeforeValidator(partial(_switch, Kerberos))] = None
    """Log in with Kerberos. `true` alone uses the ticket cache. Not with `user` or `framed`.
    By default, `false`."""
    user: str | None = None
    """Log in with SASL PLAIN. Not with `framed`, which Hive refuses."""
    password: SecretStr | None = None
    """That user's password."""

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if bool(self.user) != bool(self.password):
            raise fault_at("user" if self.user else "password", "SASL PLAIN needs both a user and a password")
        if self.user and self.kerberos:
            raise fault_at("user", 'log in with "kerberos" or with "user" and "password", not both')
        if (self.user or self.kerberos) and self.transport == "framed":
            raise fault_at("transport", 'Hive does not combine SASL with framing; remove "transport"')
        return self
