"""`connect`: what to paste into an engine's configuration."""

import re
import socket
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from metagate.cli.options import DEFAULT_CONFIG, ConfigFile
from metagate.model.errors import InvalidArgument

if TYPE_CHECKING:
    from metagate.gateway.config import Settings
    from metagate.gateway.server_settings import Address
    from metagate.gateway.thrift.settings import ListenerSettings

_ROUTES = {
    "uri": "allow",
    "batched-uri": "batch",
    "row-filters-uri": "rowFilters",
    "batch-column-masking-uri": "batchColumnMasks",
}


class Engine(StrEnum):
    TRINO = "trino"
    SPARK = "spark"


def connect(
    engine: Annotated[
        Engine, typer.Argument(help="The engine to configure.", case_sensitive=False, show_default=False)
    ],
    config: ConfigFile = DEFAULT_CONFIG,
    host: Annotated[
        str | None,
        typer.Option("--host", metavar="NAME", help="The server's name, as the engine reaches it."),
    ] = None,
) -> None:
    """Print an engine's configuration for this server. Needs no server."""
    # Imported here so that the other commands start without the server's libraries.
    from metagate.gateway.config import read_sections

    if host is not None and not re.fullmatch(
        r"[\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*", host, re.ASCII
    ):
        raise InvalidArgument("--host takes a host name or an address, without a scheme or a port")
    settings = read_sections(config, {"server", "auth", "trino", "thrift"}).settings
    typer.echo("\n".join((_for_trino if engine is Engine.TRINO else _for_spark)(settings, host)))


def _for_trino(settings: "Settings", host: str | None) -> list[str]:
    tls = settings.server.tls
    base = f"{'https' if tls else 'http'}://{_reached(settings.server.http, host)}/v1/data/trino"
    certified = bool(tls and tls.client_ca)
    by_secret = bool(settings.auth) and not (certified and settings.auth and settings.auth.certificates)
    lines = ["# etc/access-control.properties"]
    if settings.trino.shadow:
        lines = [
            "# Shadow mode allows everything. Keep your present authorizer, by naming both files in",
            "# etc/config.properties:",
            "#   access-control.config-files=etc/access-control.properties,etc/metagate.properties",
            "# etc/metagate.properties",
        ]
    lines.append("access-control.name=opa")
    if by_secret:
        lines += [
            "# Set METAGATE_SECRET for Trino to the secret that `metagate token trino` makes.",
            "# Trino shows these addresses to its users in errors, so prefer a client certificate.",
        ]
    query = "?secret=${ENV:METAGATE_SECRET}" if by_secret else ""
    lines += [f"opa.policy.{key}={base}/{route}{query}" for key, route in _ROUTES.items()]
    lines.append("# In a release without batch masks, replace the line above with the one below.")
    lines.append(f"# opa.policy.column-masking-uri={base}/columnMask{query}")
    if tls:
        lines.append("opa.http-client.trust-store-path=/etc/trino/metagate-ca.pem")
    if certified:
        lines.append("opa.http-client.key-store-path=/etc/trino/metagate-client.pem")
    if not settings.thrift:
        return lines

    listener = _listener(settings, enforcing=True)
    catalogs = settings.trino.thrift_catalogs
    lines += ["", f"# etc/catalog/{catalogs[0] if catalogs else 'metagate'}.properties"]
    if not catalogs:
        lines.append("# First add to Metagate's configuration:  trino: {thrift_catalogs: [metagate]}")
    if not (listener.enforcing and listener.user):
        lines.append("# First give Trino a listener of its own, with:  user: trino, enforcing: true")
    if listener.user:
        lines.append(f"# The policy must allow user:{listener.user} all that Trino's users may do.")
    lines += ["connector.name=hive", f"hive.metastore.uri=thrift://{_reached(listener.address, host)}"]
    lines += ["hive.security=allow-all", "hive.hive-views.enabled=true"]
    lines.append("# SHOW STATS tells of rows that a filter hides. These two stop that, at a cost to plans.")
    lines += ["# hive.table-statistics-enabled=false", "# hive.collect-column-statistics-on-write=false"]
    if listener.tls:
        lines.append("hive.metastore.thrift.client.ssl.enabled=true")
        lines.append("hive.metastore.thrift.client.ssl.trust-certificate=/etc/trino/metagate-ca.pem")
    if listener.asks_certificates:
        lines.append("hive.metastore.thrift.client.ssl.key=/etc/trino/metagate-client.pem")
    return lines


def _for_spark(settings: "Settings", host: str | None) -> list[str]:
    if not settings.thrift:
        raise InvalidArgument(
            "Spark needs the metastore door; add to the configuration:  "
            'thrift: {listeners: {address: "127.0.0.1:9083"}}'
        )
    listener = _listener(settings, enforcing=False)
    lines = ["# conf/spark-defaults.conf"]
    if listener.enforcing:
        lines.append("# This listener hands over masked tables in clear. Use it only for trusted jobs.")
    lines += [
        "spark.sql.catalogImplementation   hive",
        f"spark.hadoop.hive.metastore.uris  thrift://{_reached(listener.address, host)}",
    ]
    if listener.tls:
        lines += [
            "spark.hadoop.hive.metastore.use.SSL  true",
            "spark.hadoop.hive.metastore.truststore.path  /etc/spark/metagate-ca.jks",
            "spark.hadoop.hive.metastore.truststore.password  PASSWORD",
        ]
    if listener.asks_certificates:
        lines.append("# Hive's client sends no certificate. Reach this listener through a tunnel that does.")
    return lines


def _listener(settings: "Settings", *, enforcing: bool) -> "ListenerSettings":
    """The first of the kind, or else the first."""
    assert settings.thrift
    return min(
        settings.thrift.listeners,
        key=lambda each: (each.enforcing != enforcing, bool(each.user) != enforcing),
    )


def _reached(address: "Address", host: str | None) -> "Address":
    if not address.port:
        raise InvalidArgument("port 0 takes another port at each start; give the server a fixed one")
    everywhere = address.host in ("0.0.0.0", "::")
    return address._replace(host=host or (socket.gethostname() if everywhere else address.host))
