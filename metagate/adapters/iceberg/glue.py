"""Iceberg tables in the AWS Glue Data Catalog.

PyIceberg makes the client. Its own listings follow page tokens for ever, and its `load_table` reads a
file of any size.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from botocore import exceptions
from botocore.config import Config
from botocore.session import Session
from pyiceberg.catalog import glue

from metagate.adapters.call import Call
from metagate.adapters.glue.faults import error_code
from metagate.adapters.glue.interrupts import make_interruptible
from metagate.adapters.iceberg.catalog import (
    Catalog,
    Pointer,
    absent,
    every_page,
    is_iceberg,
    registered_table,
)
from metagate.adapters.iceberg.config import IcebergConfig
from metagate.adapters.iceberg.shared_client import SharedClient
from metagate.adapters.web.interrupts import serving
from metagate.model.errors import SourceRefused, Unavailable
from metagate.model.names import Case, Path

_ADVICE = {
    exceptions.NoCredentialsError: "no AWS credentials were found; give the server a role, or set properties",
    exceptions.NoRegionError: "no AWS region is set; add client.region to the mount's properties",
    exceptions.ProfileNotFound: "the AWS profile was not found; check the mount's properties",
    exceptions.ConnectionError: "Glue cannot be reached; check the mount's region and uri",
}


class GlueCatalog(Catalog):
    case = Case.INSENSITIVE

    def __init__(self, config: IcebergConfig) -> None:
        super().__init__(config)
        self._client: SharedClient[Any] = SharedClient(self._connect, lambda client: client.close())

    def namespaces(self, parent: Path, call: Call) -> Sequence[str]:
        def fetch(token: str | None) -> tuple[list[str], str | None]:
            page = self._request("get_databases", (), call, NextToken=token)
            return [database["Name"] for database in page["DatabaseList"]], page.get("NextToken")

        return [] if parent else every_page(fetch)

    def tables(self, namespace: Path, call: Call) -> Sequence[str]:
        def fetch(token: str | None) -> tuple[list[str], str | None]:
            page = self._request("get_tables", namespace, call, DatabaseName=namespace[0], NextToken=token)
            names = [table["Name"] for table in page["TableList"] if is_iceberg(table.get("Parameters", {}))]
            return names, page.get("NextToken")

        return every_page(fetch)

    def properties(self, namespace: Path, call: Call) -> Mapping[str, str]:
        database = self._request("get_database", namespace, call, Name=namespace[0])["Database"]
        stated = {"location": database.get("LocationUri"), "comment": database.get("Description")}
        return {**database.get("Parameters", {}), **{name: value for name, value in stated.items() if value}}

    def pointer(self, table: Path, call: Call) -> Pointer:
        found = self._request("get_table", table, call, DatabaseName=table[0], Name=table[1])["Table"]
        return registered_table(table, found["Name"], found.get("Parameters", {}))

    def explain(self, error: Exception) -> Unavailable:
        if isinstance(error, exceptions.ClientError):
            return Unavailable(
                f"Glue answered {error_code(error)[:60]}; check the mount's credentials, region and glue.id"
            )
        advice = (text for kind, text in _ADVICE.items() if isinstance(error, kind))
        return Unavailable(next(advice, "Glue gave no usable reply; check the mount's uri and properties"))

    def close(self) -> None:
        self._client.close()

    def _connect(self) -> Any:
        session = Session()
        session.set_default_client_config(Config(connect_timeout=3, read_timeout=30))
        properties = {"glue.max-retries": 2, **self.config.catalog_properties(), "botocore_session": session}
        properties["glue.max-retries"] = int(properties["glue.max-retries"])
        if "uri" in properties:
            properties["glue.endpoint"] = properties["uri"]
        client = glue.GlueCatalog("metagate", **properties).glue
        make_interruptible(client)
        return client

    def _request(self, operation: str, path: Path, call: Call, **arguments: str | None) -> Any:
        with serving(call), self._client.use() as client:
            try:
                return getattr(client, operation)(**{key: value for key, value in arguments.items() if value})
            except exceptions.ClientError as error:
                if path and error_code(error) in ("EntityNotFound", "InvalidInput", "Validation"):
                    raise absent(path) from None
                if error_code(error) == "AccessDenied":
                    raise (SourceRefused if path else Unavailable)(
                        f"Glue denied permission; allow the mount glue:{error.operation_name}"
                    ) from None
                raise
