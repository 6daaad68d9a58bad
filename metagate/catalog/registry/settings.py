"""The `registry` section of the configuration."""

import re
from typing import Annotated

from pydantic import AfterValidator

from metagate.formats.fields import Many, Section


def _kafka_namespace(text: str) -> str:
    if not re.fullmatch(r"kafka://[^\s/,]+(, ?[^\s/,]+)*/?", text.strip(), re.IGNORECASE):
        raise ValueError("write it as OpenLineage does, like kafka://broker:9092, or kafka://* for any")
    return text.strip().rstrip("/")


class RegistrySettings(Section):
    aliases: Many[Annotated[str, AfterValidator(_kafka_namespace)]] = ()
    """The Kafka clusters whose topics it describes, as lineage events name them: `kafka://broker:9092`, or
    `kafka://*` for any."""
