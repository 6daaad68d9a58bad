"""The `audit` section of the configuration."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from metagate.formats.fields import Duration, LocalPath, Section, Size

_DAY = 86_400.0
_ABSENT = BeforeValidator(lambda value: {} if value is None else value)


# Zero means "no limit" in many programs. Here it would delete the whole record.
def _long_enough(seconds: float) -> float:
    if seconds < 1:
        raise ValueError("must be at least 1s; to keep records for good, give a long time such as 36500d")
    return seconds


def _large_enough(size: int) -> int:
    if size < 2**20:
        raise ValueError("must be at least 1MiB; a number without a unit counts bytes")
    return size


MaxAge = Annotated[Duration, AfterValidator(_long_enough)]
MaxSize = Annotated[Size, AfterValidator(_large_enough)]


class DecisionSettings(Section):
    folder: LocalPath | None = None
    """Where their files go. By default, `audit` in `data_dir`."""
    max_age: MaxAge = 30 * _DAY
    """Older decisions are deleted. At least `1s`."""
    max_size: MaxSize = 2**30
    """Past this, the oldest are deleted. At least `1MiB`."""


class WriteSettings(Section):
    max_age: MaxAge = 400 * _DAY
    """Older writes are deleted. At least `1s`."""
    max_size: MaxSize = 2**30
    """Past this, the oldest are deleted. At least `1MiB`."""


class AuditSettings(Section):
    decisions: Annotated[DecisionSettings, _ABSENT] = DecisionSettings()
    """The record of decisions, in files on each node."""
    writes: Annotated[WriteSettings, _ABSENT] = WriteSettings()
    """The record of writes, in the store."""
