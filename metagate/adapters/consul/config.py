"""The options of a Consul mount."""

from pydantic import SecretStr, field_validator

from metagate.adapters.web import WebConfig


class ConsulConfig(WebConfig):
    token: SecretStr | None = None
    """The SecretID of an ACL token."""

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        # Consul takes an empty token for none, and then hides services without saying so.
        if not (text := token.get_secret_value().strip()):
            raise ValueError("the token is empty; give an ACL token's SecretID, or leave the option out")
        return SecretStr(text)
