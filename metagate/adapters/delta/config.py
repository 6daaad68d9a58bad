"""The options of a Delta mount."""

import os

from pydantic import SecretStr, ValidationInfo, field_validator

from metagate.adapters.contract import AdapterConfig
from metagate.adapters.delta.locations import is_bucket, read_location
from metagate.formats.fields import base_folder


class DeltaConfig(AdapterConfig):
    root: str
    """A folder, relative to the configuration file, or an `s3://`, `s3a://`, `gs://`, `az://` or `abfss://`
    URL. It is not percent-decoded."""
    storage: dict[str, SecretStr] = {}
    """deltalake's storage options, such as `aws_endpoint_url` or `aws_session_token`. The values are treated
    as secrets. By default, the environment's credentials."""

    @field_validator("root")
    @classmethod
    def _check_root(cls, root: str, info: ValidationInfo) -> str:
        if root and "://" not in root and not root.startswith("file:"):
            return str(base_folder(info) / os.path.expanduser(root))
        location = read_location(root)
        if location is None or (is_bucket(location) and "?" in location):
            raise ValueError(
                "write a folder, or a URL like s3://bucket/prefix, gs://bucket or az://container; "
                "credentials go in storage"
            )
        return location

    @field_validator("storage", mode="before")
    @classmethod
    def _spell_values(cls, storage: object) -> object:
        # YAML reads `allow_http: true` and `max_retries: 3` as other types than text.
        if not isinstance(storage, dict):
            return storage
        return {
            key: str(value).lower() if isinstance(value, int | float) else value
            for key, value in storage.items()
        }
