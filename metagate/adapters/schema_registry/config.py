"""The options of a `schema-registry` mount."""

from base64 import b64encode
from typing import Self

from pydantic import SecretStr, model_validator

from metagate.adapters.web import WebConfig
from metagate.formats.fields import fault_at


class SchemaRegistryConfig(WebConfig):
    username: str | None = None
    """For a basic login. On Confluent Cloud, an API key."""
    password: SecretStr | None = None
    """That user's password, or the key's secret."""
    token: SecretStr | None = None
    """A bearer token, in place of those. It is sent as it is, and not renewed."""

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if self.token is not None and (self.username is not None or self.password is not None):
            raise fault_at("token", "give either a token, or a username and a password")
        if self.username is not None and self.password is None:
            raise fault_at("username", "a username needs a password")
        if self.password is not None and self.username is None:
            raise fault_at("password", "a password needs a username")
        if self.username is not None and ":" in self.username:
            raise fault_at("username", "a username cannot hold a colon; give the password on its own")
        return self

    def login_headers(self) -> dict[str, str]:
        if self.token is not None:
            return {"Authorization": f"Bearer {self.token.get_secret_value()}"}
        if self.password is not None:
            pair = f"{self.username}:{self.password.get_secret_value()}"
            return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
        return {}
