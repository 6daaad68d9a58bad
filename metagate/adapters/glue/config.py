"""The options of a Glue mount."""

import re
from typing import Self
from urllib.parse import urlsplit

from pydantic import SecretStr, field_validator, model_validator

from metagate.adapters.metastore.options import ExactSchemaOptions
from metagate.formats.fields import fault_at

REGION = re.compile(r"[a-z]+(-[a-z]+)+-[0-9]+")
_AWS_HOSTS = (".amazonaws.com", ".amazonaws.com.cn", ".api.aws")


class GlueConfig(ExactSchemaOptions):
    region: str | None = None
    """The catalog's region. By default, `AWS_DEFAULT_REGION`, or the profile's."""
    catalog_id: str | None = None
    """An account id in quotes, or another id such as `"111122223333:s3tablescatalog/bucket"`. By default, the
    credentials' account."""
    endpoint_url: str | None = None
    """Another address for Glue. By default, AWS's own."""
    profile: str | None = None
    """A profile from the AWS configuration files. By default, the standard credential chain."""
    role_arn: str | None = None
    """A role to assume with those credentials, under the session name `metagate`."""
    external_id: SecretStr | None = None
    """The external id that the role's trust policy asks for."""
    lake_formation_tags: bool = True
    """Whether to read Lake Formation tags."""

    def foreign_endpoint(self) -> str | None:
        """`endpoint_url` if it is not one of AWS's own, and so stands in for all of AWS's services."""
        host = urlsplit(self.endpoint_url or "").hostname or ""
        return None if host.endswith(_AWS_HOSTS) else self.endpoint_url

    @field_validator("region")
    @classmethod
    def _check_region(cls, region: str | None) -> str | None:
        if region is not None and not REGION.fullmatch(region := region.strip().lower()):
            raise ValueError(f'"{region}" is not an AWS region; write it like eu-west-1')
        return region

    @field_validator("catalog_id")
    @classmethod
    def _check_catalog_id(cls, catalog_id: str | None) -> str | None:
        # Other ids, such as those of nested catalogs, are free text.
        if catalog_id is not None and re.fullmatch(r"[0-9 -]*", catalog_id) and len(catalog_id) != 12:
            raise ValueError('an account id is 12 digits; write it in quotes, like "011122223333"')
        return catalog_id

    @field_validator("endpoint_url")
    @classmethod
    def _check_endpoint_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
                raise ValueError("write it like https://host:port, without a user or password")
        return url

    @field_validator("role_arn")
    @classmethod
    def _check_role_arn(cls, arn: str | None) -> str | None:
        if arn is not None and not re.fullmatch(r"arn:[\w-]+:iam::[0-9]{12}:role/\S+", arn):
            raise ValueError("write it like arn:aws:iam::111122223333:role/metagate")
        return arn

    @model_validator(mode="after")
    def _check_external_id(self) -> Self:
        if self.external_id is not None and self.role_arn is None:
            raise fault_at("external_id", "external_id is used only to assume a role; add role_arn")
        return self
