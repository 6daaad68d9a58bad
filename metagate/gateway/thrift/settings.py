"""The `thrift` section of the configuration."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo, model_validator

from metagate.catalog.directory_file import Name
from metagate.catalog.engines.naming import SERVED_ADAPTERS
from metagate.formats.documents import Place
from metagate.formats.fields import Many, Section, fault_at, is_off, named
from metagate.gateway.server_settings import Address, is_loopback, read_address
from metagate.gateway.tls import TlsSettings
from metagate.model.names import fold


def _filled(value: Any) -> Any:
    # A template that left it blank must not quietly lift a restriction.
    if value is None or value == []:
        raise ValueError("has no value; give one, or remove the key")
    return value


def _network(value: Any) -> IPv4Network | IPv6Network:
    try:
        return ip_network(str(value).strip())
    except ValueError:
        raise ValueError("write an IP address, or a network by its first one, such as 10.1.0.0/16") from None


def _tls(value: Any, info: ValidationInfo) -> TlsSettings | None:
    return None if is_off(value) else TlsSettings.model_validate(_filled(value), context=info.context)


def _separator(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_]+", text):
        raise ValueError(
            'use only letters, digits and "_", since engines allow no more in a database\'s name'
        )
    return text


_FILLED = BeforeValidator(_filled)
_Network = Annotated[IPv4Network | IPv6Network, PlainValidator(_network)]


class ListenerSettings(Section):
    address: Annotated[Address, PlainValidator(read_address), _FILLED]
    """`HOST:PORT`, or a port on 127.0.0.1. Port 0 takes a free one. The log has `serving Thrift on HOST:PORT`
    for each listener."""
    user: Annotated[Name | None, _FILLED] = None
    """Every call is answered for this user, whatever the client claims."""
    enforcing: bool = False
    """The engine applies masks, row filters and column denies by itself, so tables that have them are served.
    Metagate cannot check this: let only that engine reach the listener."""
    tls: Annotated[TlsSettings | None, PlainValidator(_tls)] = None
    """TLS for this listener. Renewed files are used from the next handshake."""
    trusted_networks: Annotated[Many[_Network], _FILLED] = ()
    """Addresses or CIDR networks that may connect. An IPv4 network also matches its clients on an IPv6
    socket. Behind a proxy, the address seen is the proxy's. By default, any."""

    @property
    def asks_certificates(self) -> bool:
        return bool(self.tls and self.tls.client_ca)

    def trusts(self, host: str) -> bool:
        """Whether a client may connect from there."""
        peer = ip_address(host)
        # A socket bound to [::] sees IPv4 clients as ::ffff:10.1.2.3.
        forms = [peer, peer.ipv4_mapped] if isinstance(peer, IPv6Address) and peer.ipv4_mapped else [peer]
        networks = self.trusted_networks
        return not networks or any(form in network for form in forms for network in networks)

    @model_validator(mode="after")
    def _check_exposure(self) -> Self:
        if not (is_loopback(self.address.host) or self.asks_certificates or self.trusted_networks):
            raise fault_at(
                "address",
                f'"{self.address}" is not a loopback address, and a Thrift client proves nothing about its '
                'user; set "tls" with "client_ca", or list "trusted_networks"',
            )
        return self


def _lone_listener(value: Any, info: ValidationInfo) -> Any:
    """Checked before it is put in a list, so that an error names the line of its key."""
    if not value:
        raise ValueError('needs at least one, such as {address: "127.0.0.1:9083"}')
    return ListenerSettings.model_validate(value, context=info.context) if isinstance(value, dict) else value


class ThriftSettings(Section):
    separator: Annotated[str, AfterValidator(_separator)] = "__"
    """What stands between the mount and the database in a database's name."""
    unprefixed: str | None = None
    """The one mount whose databases have no prefix."""
    shadow: bool = False
    """Let through what the policy would refuse, and record what would have been answered."""
    listeners: Annotated[Many[ListenerSettings], BeforeValidator(_lone_listener)]
    """Where the door listens."""

    def faults(self, adapters: dict[str, str]) -> Iterator[tuple[Place, str]]:
        """Against the rest of the file. `adapters` has each mount's."""
        served = [name for name, adapter in adapters.items() if adapter in SERVED_ADAPTERS]
        if self.unprefixed is not None and fold(self.unprefixed) not in map(fold, served):
            choices = f"those are: {', '.join(served)}" if served else "there is none"
            problem = named("no Hive or Glue mount has the name", self.unprefixed)
            yield ("unprefixed",), f"{problem}; {choices}"
        seen = set()
        for number, listener in enumerate(self.listeners):
            if listener.address.port and listener.address in seen:
                yield ("listeners", number, "address"), f'another listener has "{listener.address}" already'
            seen.add(listener.address)
