"""The `server` section of the configuration."""

import ipaddress
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, PlainValidator, ValidationInfo

from metagate.formats.fields import Duration, Section, is_off
from metagate.gateway.tls import TlsSettings


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def read_address(value: Any) -> Address:
    host, colon, port = str(value).strip().rpartition(":")
    host = host.strip("[]") if colon else "127.0.0.1"
    if (
        not (host and port.isdecimal() and len(port) <= 5 and int(port) <= 65535)
        or "/" in host
        or "@" in host
    ):
        raise ValueError("write HOST:PORT, such as 127.0.0.1:7470")
    return Address("127.0.0.1" if host.lower() == "localhost" else host, int(port))


def _tls(value: Any, info: ValidationInfo) -> TlsSettings | Literal[False]:
    return False if is_off(value) else TlsSettings.model_validate(value, context=info.context)


class ServerSettings(Section):
    grpc: Annotated[Address, PlainValidator(read_address)] = Address("127.0.0.1", 7470)
    """`HOST:PORT`, or a port on 127.0.0.1. Port 0 takes a free one, which the log names."""
    http: Annotated[Address, PlainValidator(read_address)] = Address("127.0.0.1", 7471)
    """The same for HTTP."""
    workers: Annotated[int, Field(ge=1, le=256)] = 1
    """The serving processes."""
    tls: Annotated[TlsSettings | Literal[False] | None, PlainValidator(_tls)] = None
    """TLS for both ports. `off` says that something else encrypts the traffic."""
    drain: Duration = 0.0
    """On stopping, the wait from turning unready to closing the ports, for load balancers to notice."""
    grace: Duration = 3.0
    """The wait for the calls under way once the ports are closed."""
    max_in_flight: Annotated[int, Field(ge=1)] = 10_000
    """Past so many calls under way, a worker sheds load."""
