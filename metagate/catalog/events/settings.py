"""The `events` section."""

import base64
import binascii
import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from yarl import URL

from metagate.audit.settings import MaxAge
from metagate.catalog.events.records import TYPES
from metagate.formats.fields import Duration, Many, Section, fault_at, keyword
from metagate.model.errors import InvalidArgument
from metagate.model.names import parse_name
from metagate.store.records import digest

MOST_WEBHOOKS = 100

_DAY = 86_400.0
_PREFIX = "whsec_"
_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


def key_of(secret: SecretStr) -> bytes:
    text = secret.get_secret_value().strip()
    try:
        key = base64.b64decode(text.removeprefix(_PREFIX).rstrip("=") + "==") if text.isascii() else b""
    except binascii.Error:
        key = b""
    if not (re.fullmatch(rf"{_PREFIX}[A-Za-z0-9+/]+=*", text) and 24 <= len(key) <= 64):
        raise ValueError(
            f"a secret is {_PREFIX} and 24 to 64 random bytes in base64; "
            f'make one with: echo "{_PREFIX}$(openssl rand -base64 32)"'
        )
    return key


def _secret(secret: SecretStr) -> SecretStr:
    key_of(secret)
    return secret


def _url(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    try:
        url = URL(text)
        usable = url.scheme in ("http", "https") and url.host and url.port and not re.search(r"\s", text)
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("write an http:// or https:// URL")
    return SecretStr(text)


def _name(name: str) -> str:
    try:
        parse_name(name)
    except InvalidArgument as error:
        raise ValueError(str(error)) from None
    return name


def _id(text: str) -> str:
    if not _ID.fullmatch(text):
        raise ValueError("an id is up to 64 letters, digits, dots, dashes and underscores")
    return text


class Webhook(Section):
    url: Annotated[SecretStr, AfterValidator(_url)]
    """`https://` or `http://`. It is never logged, so it may hold a credential."""
    secret: Annotated[Many[Annotated[SecretStr, AfterValidator(_secret)]], Field(min_length=1)]
    """Make one with `echo "whsec_$(openssl rand -base64 32)"`. With several, each signs, so that a receiver
    can change over."""
    id: Annotated[str, AfterValidator(_id)] = ""
    """Names it in the log and the metrics, and keeps its place in the feed when the URL changes. By default,
    the URL's host and a hash."""
    types: Many[Annotated[str, keyword("type of event", TYPES)]] = ()
    """Only events of these types. By default, all."""
    name: Annotated[str, AfterValidator(_name)] = ""
    """Only events about this name, as for a watch. By default, all."""
    timeout: Annotated[Duration, Field(gt=0, le=300)] = 15.0
    """For one try."""
    give_up_after: Duration = _DAY
    """How long an event is retried."""

    @property
    def title(self) -> str:
        """What the log, the metrics and its place in the feed go by."""
        url = self.url.get_secret_value()
        return self.id or f"{URL(url).host}-{digest(str(URL(url).with_user(None)))[:8]}"


class EventSettings(Section):
    max_age: MaxAge = 7 * _DAY
    """Older events are deleted."""
    max_count: Annotated[int, Field(ge=1)] = 1_000_000
    """Past this many, the oldest are deleted."""
    webhooks: Annotated[
        Many[Webhook],
        BeforeValidator(lambda value: () if value is None else value),
        Field(max_length=MOST_WEBHOOKS),
    ] = ()
    """The receivers that events are posted to."""

    @model_validator(mode="after")
    def _check_titles(self) -> Self:
        titles = [hook.title for hook in self.webhooks]
        if len(set(titles)) < len(titles):
            raise fault_at("webhooks", "two webhooks have one id, or one URL and no id; give each its own id")
        return self
