"""The options of a Nacos mount."""

from typing import Annotated, Self

from pydantic import SecretStr, field_validator, model_validator

from metagate.adapters.nacos.names import PUBLIC, is_literal
from metagate.adapters.web import WebConfig
from metagate.formats.fields import Many, fault_at, keyword


class NacosConfig(WebConfig):
    api: Annotated[str, keyword("api", ["auto", "v1", "v2", "v3"])] = "auto"
    """The version of Nacos's API to speak."""
    username: str | None = None
    """A Nacos user. Leave it out if the server has authentication off."""
    password: SecretStr | None = None
    """That user's password."""
    namespaces: Many[str] | None = None
    """The ids of the only namespaces to show. Nacos is then not asked for its list. By default, all that
    Nacos lists."""
    groups: Many[str] | None = None
    """The only groups to show, in every namespace, even where they are empty. By default, all that Nacos
    lists."""

    @field_validator("namespaces", "groups")
    @classmethod
    def _check_names(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if names is None:
            return None
        if not names:
            raise ValueError("name at least one, or leave the option out")
        if not all(map(is_literal, names)):
            raise ValueError(
                f'a name is empty, holds "@@" or has a space at its end; the defaults are "{PUBLIC}" '
                'for a namespace and "DEFAULT_GROUP" for a group'
            )
        return tuple(dict.fromkeys(names))

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        if self.username is not None and self.password is None:
            raise fault_at("username", "a login needs both; add password")
        if self.password is not None and self.username is None:
            raise fault_at("password", "a login needs both; add username")
        return self
