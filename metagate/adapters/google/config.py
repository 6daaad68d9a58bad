"""The options of a `dataplex` or `datacatalog` mount."""

import re
from typing import Self

from pydantic import field_validator, model_validator

from metagate.adapters.contract import AdapterConfig
from metagate.formats.fields import LocalPath, Many, fault_at

_PROJECT = re.compile(r"([a-z0-9.-]+:)?[a-z][a-z0-9-]*")
_LOCATION = re.compile(r"[a-z][a-z0-9-]*")
_ADDRESS = re.compile(r"(?:[A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\]):([0-9]{1,5})")


class GoogleConfig(AdapterConfig):
    project: str
    """The project's id, not its number."""
    locations: Many[str]
    """The locations to mount, such as `us`, `eu` or `europe-west1`. What lies elsewhere is absent."""
    credentials_file: LocalPath | None = None
    """A service account key, or another of Google's credential files. By default, Application Default
    Credentials."""
    policy_tags: bool = True
    """Whether to ask BigQuery for each table's policy tags."""
    endpoint: str | None = None
    """Another `host:port` for the catalog, such as a private endpoint. By default, Google's own."""
    bigquery_endpoint: str | None = None
    """Where a table's policy tags are read. By default, `bigquery.googleapis.com:443`."""
    taxonomy_endpoint: str | None = None
    """Where their names are read. By default, `datacatalog.googleapis.com:443`."""
    plaintext: bool = False
    """For emulators: no TLS and no credentials. It needs `endpoint`, which the other two then default to."""

    @field_validator("project")
    @classmethod
    def _check_project(cls, project: str) -> str:
        # BigQuery's entries are named by the id, so a number would find none of them.
        if not _PROJECT.fullmatch(project):
            raise ValueError("write the project's id, like acme-data, and not its number or name")
        return project

    @field_validator("locations")
    @classmethod
    def _check_locations(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        locations = tuple(dict.fromkeys(location.strip().lower() for location in given))
        if not locations or not all(map(_LOCATION.fullmatch, locations)):
            raise ValueError("list the locations to mount, like [us, europe-west1]")
        return locations

    @field_validator("endpoint", "bigquery_endpoint", "taxonomy_endpoint")
    @classmethod
    def _check_address(cls, address: str | None) -> str | None:
        if address is not None and not ((match := _ADDRESS.fullmatch(address)) and 0 < int(match[1]) < 2**16):
            raise ValueError("write it like host:443, without a scheme or a path")
        return address

    @model_validator(mode="after")
    def _check_plaintext(self) -> Self:
        if not self.plaintext:
            return self
        if self.credentials_file:
            raise fault_at("credentials_file", "credentials are never sent in plaintext; remove one of them")
        if not self.endpoint:
            raise fault_at("plaintext", "plaintext is for emulators; add endpoint")
        return self
