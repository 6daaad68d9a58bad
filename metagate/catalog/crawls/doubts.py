"""Which losses to believe. A source whose credentials have lapsed may answer that it has nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

MANY = 10
PATIENCE_SECONDS = 86_400.0
"""After so long a loss is believed, unless the source shows nothing at all."""


class Loss(NamedTuple):
    """What one whole listing lacks. Containers are not counted."""

    parent: str
    assets: int
    emptied: bool
    """Whether the listing had nothing in it."""


class Verdict(NamedTuple):
    believed: list[Loss]
    reasons: dict[str, str]
    """For each doubt, by the mount or the namespace that it is about."""


def judge(mount: str, losses: Sequence[Loss], left: int, ages: Mapping[str, float]) -> Verdict:
    """`left` is how many assets the source still lists. `ages` says for how long a name has been in doubt."""
    lost = sum(loss.assets for loss in losses)
    blank = any(loss.emptied and loss.parent == mount for loss in losses)
    if not left and (lost > 1 or (lost and blank)):
        return Verdict([], {mount: f"the source shows no asset at all, where it had {lost:,}"})
    if ages.get(mount, 0.0) >= PATIENCE_SECONDS:
        return Verdict(list(losses), {})
    if lost >= MANY and lost > left:
        return Verdict([], {mount: f"the source has lost {lost:,} assets at once, and shows only {left:,}"})
    reasons = {
        loss.parent: f"the source shows nothing in it, where it had {loss.assets:,} assets"
        for loss in losses
        if loss.emptied and loss.assets > 1 and ages.get(loss.parent, 0.0) < PATIENCE_SECONDS
    }
    return Verdict([loss for loss in losses if loss.parent not in reasons], reasons)
