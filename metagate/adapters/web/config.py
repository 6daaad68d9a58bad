"""The options of any mount that is reached over HTTP."""

import re
from typing import Self

from pydantic import field_validator, model_validator
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from metagate.adapters.contract import AdapterConfig
from metagate.formats.fields import LocalPath, fault_at


class WebConfig(AdapterConfig):
    url: str
    """One `http` or `https` address without credentials, with the path of the API if it has one."""
    ca_file: LocalPath | None = None
    """PEM certificates to trust. By default, the system's."""
    cert_file: LocalPath | None = None
    """A client certificate, in PEM."""
    key_file: LocalPath | None = None
    """Its unencrypted key, unless `cert_file` holds both."""

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        if "@" in url:
            raise ValueError("write it without a user or password; credentials have options of their own")
        try:
            parts = parse_url(url.strip())
        except LocationParseError:
            parts = Url()
        if parts.scheme not in ("http", "https") or not parts.host or re.search(r"[\s?#,]", url.strip()):
            raise ValueError("write one address like https://host:port or http://host:port/path")
        return parts.url.rstrip("/")

    @model_validator(mode="after")
    def _check_tls(self) -> Self:
        for key in ("ca_file", "cert_file", "key_file"):
            if getattr(self, key) is not None and not self.url.startswith("https:"):
                raise fault_at(key, f"{key} is used only with TLS; start the url with https://")
        if self.key_file is not None and self.cert_file is None:
            raise fault_at("key_file", "key_file is the key of a client certificate; add cert_file")
        return self
