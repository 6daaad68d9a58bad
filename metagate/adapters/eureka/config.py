"""The options of a Eureka mount."""

from typing import Self

from pydantic import SecretStr, model_validator

from metagate.adapters.web import WebConfig
from metagate.formats.fields import fault_at


class EurekaConfig(WebConfig):
    username: str | None = None
    """For an HTTP basic login, which needs `GET` on `/apps` and below."""
    password: SecretStr | None = None
    """That user's password."""

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if self.username is None and self.password is not None:
            raise fault_at("password", "password is half of a login; add username")
        if self.username is not None and self.password is None:
            raise fault_at("username", "username is half of a login; add password")
        if ":" in (self.username or ""):
            raise fault_at("username", "a username cannot hold a colon; give the password in password")
        return self
