"""The options that Hive and Glue mounts share."""

from pydantic import Field, SecretStr

from metagate.adapters.contract import AdapterConfig


class ExactSchemaOptions(AdapterConfig):
    exact_schemas: bool = True
    """Whether to read an Iceberg or Delta table's schema from its own metadata, in storage. With `false`, no
    file is opened."""
    storage: dict[str, SecretStr] = Field(default_factory=dict)
    """PyIceberg's and deltalake's options for that storage. The values are treated as secrets. By default,
    the environment's credentials; for Glue, the mount's, and its region."""

    def storage_options(self) -> dict[str, str]:
        return {key: value.get_secret_value() for key, value in self.storage.items()}
