"""Whether data is late, from the evidence of its writes. Pure."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from metagate.catalog.trust.evidence import COLUMN, COMMIT, Write

FRESH, LATE, STATIC, UNKNOWN = "fresh", "late", "static", "unknown"
LONGEST_FREQUENCY = 3_660 * 86_400.0

NO_WRITE = "no write of it is known"
NO_FREQUENCY = "no frequency is declared for it"
NOT_LOOKED = "its source has not been read since it fell due"


class Frequency(NamedTuple):
    seconds: float
    """0 for static data."""
    set_on: str
    """Empty for a registration's."""


class Looks(NamedTuple):
    """When the witnesses that must be asked were last asked. Events tell by themselves."""

    commits: float = math.inf
    column: float = 0.0


class Age(NamedTuple):
    state: str
    reason: str
    basis: Write | None


def judge(
    writes: Sequence[Write], frequency: Frequency | None, looks: Looks, grace: float, now: float
) -> Age:
    basis = max(writes, key=attrgetter("time"), default=None)
    # A run may succeed and bring nothing new. The column shows that, once it has been read after the run.
    if basis and looks.column >= basis.time:
        basis = next((one for one in writes if one.source == COLUMN), basis)
    if frequency and not frequency.seconds:
        return Age(STATIC, "", basis)
    if not (basis and frequency):
        return Age(UNKNOWN, NO_FREQUENCY if basis else NO_WRITE, basis)
    if now <= (due := basis.time + frequency.seconds * (1 + grace)):
        return Age(FRESH, "", basis)
    if {COLUMN: looks.column, COMMIT: looks.commits}.get(basis.source, math.inf) < due:
        return Age(UNKNOWN, NOT_LOOKED, basis)
    return Age(LATE, "", basis)
