"""The `health` section of the configuration."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from metagate.formats.fields import Duration, Section, is_off, named


def _share(value: Any) -> float:
    text = str(value).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise ValueError(f"{named('cannot read', value)}; write a share from 0% to 100%, like 20% or 0.2")
    return share


Threshold = Annotated[float | None, BeforeValidator(lambda value: None if is_off(value) else _share(value))]
Span = Annotated[Duration, Field(gt=0)]


class Thresholds(Section):
    """The least share for `coverage`, and the most for the others. Replies have them in this order."""

    coverage: Threshold = 0.5
    """The least share of assets that are described."""
    unowned: Threshold = 0.2
    """The greatest share that has no owner."""
    flagged_owners: Threshold = 0.05
    """The greatest share whose owner is no team."""
    stale: Threshold = 0.1
    """The greatest share whose entry is older than `entry_age`."""
    late: Threshold = 0.05
    """The greatest share whose data is late."""
    failing: Threshold = 0.05
    """The greatest share that fails a check."""
    overdue_reviews: Threshold = 0.2
    """The greatest share that was not reviewed within `review_age`."""
    orphaned_lineage: Threshold = 0.25
    """The greatest share that only lineage knows, or that was dropped and is still in it."""


class HealthSettings(Section):
    interval: Annotated[Duration, BeforeValidator(lambda value: 0 if is_off(value) else value)] = 300.0
    """The time between looks for breaches. With `off` there are no events about them."""
    grace: Annotated[float, BeforeValidator(_share)] = 0.1
    """The share of its frequency by which data may be overdue before it is late."""
    entry_age: Span = 30 * 86_400.0
    """An entry is stale once no witness has vouched for it for so long."""
    review_age: Span = 180 * 86_400.0
    """A meaning is overdue once it was not reviewed for so long."""
    max_events: Annotated[int, Field(ge=0, le=1_000)] = 50
    """The most events about single assets in one look. One more event stands for the rest."""
    thresholds: Annotated[Thresholds, BeforeValidator(lambda value: {} if value is None else value)] = (
        Thresholds()
    )
    """When a score is breached. A share is written `20%` or `0.2`."""
