"""The mount's `url`: checked, given a driver, and kept out of messages."""

import re
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from pydantic import SecretStr, ValidationInfo, field_validator, model_validator
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from metagate.adapters.contract import AdapterConfig
from metagate.formats.fields import base_folder
from metagate.model.secrets import redact

# SQLAlchemy's MySQL dialect recognises MariaDB by itself, whereas its MariaDB dialect refuses MySQL.
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "mariadb+pymysql": "mysql+pymysql",
}
_PACKAGES = {
    "psycopg": "'metagate[postgres]'",
    "pymysql": "'metagate[mysql]'",
    "mysqldb": "mysqlclient",
    "redshift": "sqlalchemy-redshift",
    "snowflake": "snowflake-sqlalchemy",
}
_AT_SIGN_AFTER_PASSWORD = re.compile(r"[^:]*://[^:/]*:[^@]*@.*@", re.DOTALL)
_SECRET_PARAMETER = re.compile(r"pass|pwd|secret|token|key|credential|odbc_connect", re.IGNORECASE)


class SqlConfig(AdapterConfig):
    url: SecretStr
    """A SQLAlchemy URL, such as `postgresql://user:password@host/database` or `sqlite:///shop.db`."""
    _folder: Path

    @field_validator("url")
    @classmethod
    def _check_url(cls, value: SecretStr) -> SecretStr:
        url = _parse(value)
        _require_driver(url)
        if url.get_backend_name() == "sqlite" and (url.host or url.database in (None, "", ":memory:")):
            raise ValueError("name a file, like sqlite:///shop.db or sqlite:////var/data/shop.db")
        return value

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> Self:
        # Pydantic runs this again, without the context, when the instance is put into another model.
        if not hasattr(self, "_folder"):
            self._folder = base_folder(info)
        return self

    def engine_url(self) -> URL:
        url = _parse(self.url)
        if url.get_backend_name() != "sqlite":
            return url
        name = url.database or ""
        if "uri" in url.query and name.startswith("file:"):
            name = unquote(name.removeprefix("file:"))
        file = self._folder / Path(name).expanduser()
        # SQLite's own wait for a lock cannot be interrupted, so it is turned off and we do the waiting.
        return url.set(database=file.as_uri()).update_query_dict(
            {"uri": "true", "mode": "ro", "timeout": "0"}
        )


def without_secrets(message: str, url: URL) -> str:
    secrets = [url.password or ""]
    for name, values in url.normalized_query.items():
        if _SECRET_PARAMETER.search(name):
            secrets += values
    return redact(message, sorted(filter(None, secrets), key=len, reverse=True))


def _parse(secret: SecretStr) -> URL:
    text = secret.get_secret_value().strip()
    if _AT_SIGN_AFTER_PASSWORD.match(text):
        # The rest of the password would be taken for the host, and be looked up and shown in errors.
        raise ValueError("write an @ in the password, or after the host, as %40")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise ValueError(
            "cannot read the URL; write it like postgresql://user:password@host/database"
        ) from None
    scheme = url.drivername.lower()
    return url.set(drivername=_DRIVERS.get(scheme, scheme))


def _require_driver(url: URL) -> None:
    try:
        dialect = url.get_dialect()
    except (NoSuchModuleError, ImportError, ValueError):
        package = _PACKAGES.get(url.get_backend_name())
        advice = f"run: pip install {package}" if package else "check the spelling, or install its package"
        raise ValueError(f'no SQLAlchemy dialect "{url.drivername}" is installed; {advice}') from None
    if dialect.is_async:
        raise ValueError(f'the driver "{dialect.driver}" is asynchronous; write {dialect.name}:// instead')
    try:
        dialect.import_dbapi()
    except ImportError:
        package = _PACKAGES.get(dialect.driver, dialect.driver)
        raise ValueError(f'the driver "{dialect.driver}" is missing; run: pip install {package}') from None
