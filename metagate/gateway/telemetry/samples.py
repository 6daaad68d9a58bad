"""What a worker says of itself, and the totals that outlive it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# A mount that one worker has dropped may still be served by another, and their sum must not fall.
MAX_DEPARTED_MOUNTS = 256

OUTCOMES = ("allowed", "denied", "error")
DELIVERY_OUTCOMES = ("delivered", "failed", "abandoned", "missed")


@dataclass(frozen=True)
class MountSample:
    name: str
    health: str = "unknown"
    """`healthy`, `unhealthy` or `unknown`."""
    hits: int = 0
    misses: int = 0
    stale: int = 0
    awaiting_tags: bool = False


@dataclass(frozen=True)
class Sample:
    """Totals count from the start of the process. A mount's may start again when it is set up anew."""

    ready: bool = False
    revision: int = 0
    store_revision: int = 0
    lag_seconds: float = 0.0
    """How long the worker has been behind the store, or out of touch with it."""
    store_reachable: bool = False
    rules: int = 0
    in_flight: int = 0
    cache_bytes: int = 0
    decisions: Mapping[str, int] = field(default_factory=dict)
    audit_written: int = 0
    audit_dropped: int = 0
    mounts: Sequence[MountSample] = ()
    shadow: Mapping[str, bool] = field(default_factory=dict)
    """By door."""
    unenforced: int = 0


@dataclass
class Report:
    """The last sample under one worker number, and the totals of every process that had the number."""

    sample: Sample = field(default_factory=Sample)
    totals: dict[str, int] = field(default_factory=dict)
    """By outcome, and `audit_written`, `audit_dropped` and `unenforced`."""
    reads: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    """Hits, misses and stale answers by mount, with the longest departed first."""

    def add(self, sample: Sample) -> None:
        before = _totals(self.sample)
        for name, total in _totals(sample).items():
            self.totals[name] = self.totals.get(name, 0) + _growth(before[name], total)
        earlier = {mount.name: mount for mount in self.sample.mounts}
        for mount in sample.mounts:
            last = earlier.get(mount.name) or MountSample(mount.name)
            hits, misses, stale = self.reads.pop(mount.name, (0, 0, 0))
            self.reads[mount.name] = (
                hits + _growth(last.hits, mount.hits),
                misses + _growth(last.misses, mount.misses),
                stale + _growth(last.stale, mount.stale),
            )
        while len(self.reads) > len(sample.mounts) + MAX_DEPARTED_MOUNTS:
            del self.reads[next(iter(self.reads))]
        self.sample = sample


@dataclass
class JobRuns:
    failures: int = 0
    last_success: float = 0.0


@dataclass
class Jobs:
    runs: dict[tuple[str, str], JobRuns] = field(default_factory=dict)
    """By job and mount, with the longest idle first."""
    crawled: dict[str, float] = field(default_factory=dict)
    """When each mount was last crawled."""
    deliveries: dict[str, dict[str, int]] = field(default_factory=dict)
    """By webhook, then by outcome."""


def _totals(sample: Sample) -> dict[str, int]:
    decisions = {outcome: sample.decisions.get(outcome, 0) for outcome in OUTCOMES}
    return decisions | {
        name: getattr(sample, name) for name in ("audit_written", "audit_dropped", "unenforced")
    }


def _growth(before: int, now: int) -> int:
    return now - before if now >= before else now
