"""The `ingestion` section."""

import re
from importlib.util import find_spec
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from metagate.formats.fields import Many, Section, fault_at, named

_TOPIC = re.compile(r"[a-zA-Z0-9._-]{1,249}")
OWN_PROPERTIES = {"enable.auto.commit": "false", "enable.auto.offset.store": "false"}
"""An offset may be committed only once its event is in the store."""


def _topic(name: str) -> str:
    if not _TOPIC.fullmatch(name):
        raise ValueError("a topic's name has only letters, digits, dots, dashes and underscores")
    return name


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool | int | float) else value


Topics = Many[Annotated[str, AfterValidator(_topic)]]


class KafkaSettings(Section):
    brokers: Annotated[Many[str], Field(min_length=1)]
    """The bootstrap servers, as `HOST:PORT`."""
    topics: Topics = ()
    """Topics with one OpenLineage event in each message. Give these, `trino_topics` or both."""
    trino_topics: Topics = ()
    """Topics with Trino's events, bare or under `eventPayload`."""
    group: Annotated[str, Field(min_length=1)] = "metagate"
    """The consumer group."""
    properties: dict[str, Annotated[SecretStr, BeforeValidator(_as_text)]] = {}
    """librdkafka's properties. The values are treated as secrets."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.topics or self.trino_topics):
            raise ValueError("needs topics, or trino_topics")
        if both := sorted(set(self.topics) & set(self.trino_topics)):
            raise fault_at("trino_topics", f"{named('the topic', both[0])} is also in topics")
        if own := sorted(self.properties.keys() & {*OWN_PROPERTIES, "bootstrap.servers", "group.id"}):
            raise fault_at("properties", f'"{own[0]}" is set by Metagate, or by brokers or group')
        if not find_spec("confluent_kafka"):
            raise ValueError("Kafka needs an extra; run: pip install 'metagate[kafka]'")
        return self


class IngestionSettings(Section):
    max_backlog: Annotated[int, Field(gt=0)] = 100_000
    """The most events that may be accepted and not yet in the graph."""
    kafka: KafkaSettings | None = None
    """Topics to read events from."""
