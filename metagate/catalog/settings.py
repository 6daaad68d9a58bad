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
    ttl: Duration = 30.0
    max_stale: Duration = 3600.0
    timeout: Annotated[Duration, Field(gt=0, le=3600)] = 10.0
    threads: Annotated[int, Field(ge=1, le=256)] = 8
    case: Annotated[Case | None, keyword("case rule", list(Case))] = None
    include: Annotated[Many[Resource], FILLED] = ()
    exclude: Many[Resource] = ()
    watch: Annotated[Duration | None, BeforeValidator(_off_as_zero)] = None
    """Seconds between reads of the change feed: 0 for none, None for what the adapter suggests."""
    import_tags: Annotated[Duration, _on_as(IMPORT_SECONDS)] = 0.0
    """Seconds between imports of the source's tags: 0 for none."""
    scan_links: Annotated[Duration, _on_as(LINK_SECONDS)] = LINK_SECONDS
    """Seconds between listings of the source's resource links, if it can have any: 0 for none."""
    crawl: Annotated[Duration, _on_as(CRAWL_SECONDS)] = CRAWL_SECONDS
    """Seconds between crawls of the whole mount: 0 for no crawling at all."""
    crawl_rate: Annotated[float, Field(gt=0)] = 50.0
    """The most calls a second that a crawl makes to the source."""
    sample_values: Annotated[Duration, _on_as(SAMPLE_SECONDS)] = 0.0
    """Seconds between samples of each table's values: 0 for none."""
    timestamp_columns: Many[Annotated[Resource, AfterValidator(_names_a_column)]] = ()
    """Patterns of the columns whose newest value tells a table's age. The first that fits counts."""
    timestamp_interval: Annotated[Duration, Field(gt=0)] = TIMESTAMP_SECONDS
    guard: bool = False
    """Whether the gate judges `DROP` and `ALTER` that arrive through an engine's door."""
    aliases: Many[str] = ()
    """The namespaces under which lineage events know the source, beside those that its adapter suggests."""
