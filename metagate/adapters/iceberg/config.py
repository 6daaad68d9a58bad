"""The options of an Iceberg mount."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError, ValidationInfo, field_validator, model_validator

from metagate.adapters.contract import AdapterConfig
from metagate.adapters.sql.config import SqlConfig
from metagate.formats.fields import fault_at, keyword, named

_EXAMPLES = {
    "rest": "https://host:port/path",
    "sql": "postgresql://user:password@host/database",
    "hive": "thrift://host:9083",
    "glue": "https://host:port",
}
# Blanking these out of messages would garble every status code and port.
_SMALL_NUMBER = re.compile(r"[0-9.]{1,4}")


class IcebergConfig(AdapterConfig):
    type: Annotated[str, keyword("catalog type", _EXAMPLES)]
    """The kind of catalog."""
    uri: SecretStr | None = None
    """Required, except for `glue`. `rest`: the address before `/v1`. `sql`: a database URL; a SQLite path is
    relative to the configuration file. `hive`: one `thrift://host:port`. `glue`: another address for Glue."""
    warehouse: str | None = None
    """The warehouse to ask a REST catalog for. Other catalogs do not need it for reading."""
    catalog_name: str = "default"
    """For `sql`: the name that the writers gave the catalog, which is stored in each row."""
    properties: dict[str, Any] = {}
    """PyIceberg's properties for signing in and for storage. `auth` and `ssl` are nested mappings. The values
    are kept out of errors and logs."""
    _database: SqlConfig

    @field_validator("properties")
    @classmethod
    def _check_properties(cls, properties: dict[str, Any]) -> dict[str, Any]:
        if misplaced := properties.keys() & {"type", "uri", "warehouse"}:
            raise ValueError(f'write "{min(misplaced)}" beside properties, not among them')
        if unusable := properties.keys() & {"name", "client", "botocore_session", "py-catalog-impl"}:
            raise ValueError(f'the property "{min(unusable)}" is not supported')
        return _conceal(properties)

    @model_validator(mode="after")
    def _check_uri(self, info: ValidationInfo) -> Self:
        if self.type != "sql" and "catalog_name" in self.model_fields_set:
            raise fault_at("catalog_name", "catalog_name is used only with type: sql")
        if self.uri is None:
            if self.type != "glue":
                raise fault_at("type", f"a {self.type} catalog needs a uri, like {_EXAMPLES[self.type]}")
        elif self.type != "sql":
            if not _is_address(self.uri.get_secret_value(), self.type):
                raise fault_at("uri", f"write one address like {_EXAMPLES[self.type]}, without a password")
        # Pydantic runs this again, without the context, when the instance is put into another model.
        elif not hasattr(self, "_database"):
            try:
                self._database = SqlConfig.model_validate({"url": self.uri}, context=info.context)
            except ValidationError as error:
                raise fault_at("uri", error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        return self

    @property
    def database(self) -> SqlConfig:
        """For a SQL catalog."""
        return self._database

    @property
    def host(self) -> str:
        """For messages about any other catalog."""
        return urlsplit(self.uri.get_secret_value()).netloc if self.uri else ""

    def catalog_properties(self) -> dict[str, Any]:
        """All that PyIceberg is told. Its own `load_catalog` would add a file's and the environment's."""
        given = {"uri": self.uri, "warehouse": self.warehouse}
        return _reveal(self.properties | {name: value for name, value in given.items() if value})

    def storage_properties(self) -> dict[str, str]:
        return {name: value for name, value in _reveal(self.properties).items() if isinstance(value, str)}


def _is_address(uri: str, catalog_type: str) -> bool:
    try:
        parts = urlsplit(uri)
        port = parts.port
    except ValueError:
        return False
    if not parts.hostname or re.search(r"[\s@?#,]", uri):
        return False
    if catalog_type == "hive":
        return parts.scheme == "thrift" and port is not None
    return parts.scheme in ("http", "https")


def _conceal(properties: dict[str, Any]) -> dict[str, Any]:
    concealed: dict[str, Any] = {}
    for name, value in properties.items():
        if isinstance(value, dict):
            concealed[name] = _conceal(value)
        elif isinstance(value, SecretStr):
            concealed[name] = value
        elif isinstance(value, str | int | float):
            text = str(value).lower() if isinstance(value, bool) else str(value)
            concealed[name] = text if _SMALL_NUMBER.fullmatch(text) else SecretStr(text)
        else:
            raise ValueError(f"{named('the property', name)} needs one value, or a mapping")
    return concealed


def _reveal(properties: dict[str, Any]) -> dict[str, Any]:
    revealed = {}
    for name, value in properties.items():
        plain = value.get_secret_value() if isinstance(value, SecretStr) else value
        revealed[name] = _reveal(plain) if isinstance(plain, dict) else plain
    return revealed
