"""What every mount takes, beside its adapter's own options."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from metagate.formats.fields import Duration, Many, Section, is_off, keyword
from metagate.model.names import Case, Path
from metagate.policy.schema import FILLED, Resource

IMPORT_SECONDS = 300.0
LINK_SECONDS = 60.0
CRAWL_SECONDS = 3600.0
SAMPLE_SECONDS = 86_400.0
TIMESTAMP_SECONDS = 900.0


def _off_as_zero(value: Any) -> Any:
    return 0 if is_off(value) else value


def _on_as(seconds: float) -> BeforeValidator:
    return BeforeValidator(
        lambda value: seconds if str(value).strip().lower() in ("on", "true", "yes") else _off_as_zero(value)
    )


def _names_a_column(pattern: Path) -> Path:
    if len(pattern) not in (1, 3):
        raise ValueError("write a column, such as updated_at, or schema.table.column")
    return pattern


class MountSettings(Section):
    adapter: Annotated[str, AfterValidator(str.lower)]
    """The kind of source."""
    ttl: Duration = 30.0
    """How long an answer is served from the cache, counted from its load."""
    max_stale: Duration = 3600.0
    """How long after the `ttl` it is still served if the source fails."""
    timeout: Annotated[Duration, Field(gt=0, le=3600)] = 10.0
    """For one read of the source, with its retry and its wait for a thread. At most `1h`."""
    threads: Annotated[int, Field(ge=1, le=256)] = 8
    """How many calls reach this source at once."""
    case: Annotated[Case | None, keyword("case rule", list(Case))] = None
    """Ignoring case on a source that does not costs a listing per level for each read, and names that differ
    only in case are `unavailable`. By default, the adapter's."""
    include: Annotated[Many[Resource], FILLED] = ()
    """Patterns below the mount, such as `sales` or `web.click*`. Only these, with all below them, are shown.
    By default, everything."""
    exclude: Many[Resource] = ()
    """Patterns that are left out even if included. They ignore case."""
    watch: Annotated[Duration | None, BeforeValidator(_off_as_zero)] = None
    """The pause between reads of the source's change feed. By default, the adapter's."""
    import_tags: Annotated[Duration, _on_as(IMPORT_SECONDS)] = 0.0
    """The time between imports of the source's own tags, which are then enforced. `on` is `5m`."""
    scan_links: Annotated[Duration, _on_as(LINK_SECONDS)] = LINK_SECONDS
    """For Glue: the time between scans for resource links."""
    crawl: Annotated[Duration, _on_as(CRAWL_SECONDS)] = CRAWL_SECONDS
    """The pause between the end of one crawl and the start of the next. With `off` the mount has no history,
    search has only what deploys and events say of it, and it is still read live."""
    crawl_rate: Annotated[float, Field(gt=0)] = 50.0
    """The most listings and reads a second, for crawls and the other background reads together. Twenty assets
    of a bulk scan count as one. An adapter may need several requests for one read."""
    sample_values: Annotated[Duration, _on_as(SAMPLE_SECONDS)] = 0.0
    """For `sql`: the time between samples of each table's values, which tag columns. `on` is `1d`."""
    timestamp_columns: Many[Annotated[Resource, AfterValidator(_names_a_column)]] = ()
    """For `sql`: the columns whose newest value tells a table's age, as `updated_at` or
    `schema.table.column`. The first that fits counts."""
    timestamp_interval: Annotated[Duration, Field(gt=0)] = TIMESTAMP_SECONDS
    """The time between reads of those columns."""
    guard: bool = False
    """Whether drops and alterations through the engines' doors must pass the gate."""
    aliases: Many[str] = ()
    """The namespaces under which lineage events know the source, beside those that its adapter suggests."""
