"""Where the store is."""

from importlib.util import find_spec
from typing import Annotated, Any

from pydantic import AfterValidator, Field, SecretStr, ValidationInfo, model_validator
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from metagate.formats.fields import Duration, Section, base_folder

_POSTGRESQL = ("postgres", "postgresql")


def _checked(secret: SecretStr, info: ValidationInfo) -> SecretStr:
    """The text is never repeated, since it may hold a password."""
    try:
        url = make_url(secret.get_secret_value().strip())
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    backend = url.get_backend_name().lower()
    if backend in _POSTGRESQL:
        if "@" in (url.host or ""):
            raise ValueError("write an @ in the password as %40")
        if not find_spec("psycopg"):
            raise ValueError('PostgreSQL needs the postgres extra: pip install ".[postgres]"')
        url = url.set(drivername="postgresql+psycopg")
    elif backend != "sqlite" or url.host or url.query:
        raise ValueError("write sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE")
    elif url.database in (None, "", ":memory:"):
        raise ValueError("the workers share the store, so it needs a file: sqlite:///metagate.db")
    else:
        url = URL.create("sqlite", database=str(base_folder(info) / str(url.database)))
    return SecretStr(url.render_as_string(hide_password=False))


class StoreSettings(Section):
    url: Annotated[SecretStr, AfterValidator(_checked)] | None = None
    """`sqlite:///FILE` or `postgresql://USER:PASSWORD@HOST/DATABASE`. By default, `sqlite:///metagate.db`."""
    max_outage: Annotated[Duration, Field(ge=1)] = 3600.0
    """How long a server that cannot read the store keeps deciding from its last policy."""

    @model_validator(mode="wrap")
    @classmethod
    def _from_url(cls, data: Any, validate: Any) -> Any:
        return validate({"url": data} if data is None or isinstance(data, str) else data)
