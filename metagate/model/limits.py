"""Limits on what callers send, set well above real use. docs/api.md lists them."""

from metagate.model.errors import InvalidArgument

REQUEST_BYTES = 16 * 1024 * 1024
BATCH_LENGTH = 10_000
RESOLVE_NAMES = 1_000
RESOLVE_BYTES = 32 * 1024 * 1024
COLUMNS = 50_000
GROUPS = 10_000
ATTRIBUTE_VALUES = 10_000
NAME_DEPTH = 32
NAME_LENGTH = 4_096
TYPE_NESTING = 100
TYPE_LENGTH = 1_000_000
FILTER_LENGTH = 16_384
HEADER_BYTES = 64 * 1024
RULES_AT_ONCE = 1_000
RULE_BYTES = 1024 * 1024
TAGS = 1_000
TAG_LENGTH = 256
DESCRIPTION_LENGTH = 65_536
DEFINITION_LENGTH = 16_384
FACT_LENGTH = 1_024


def require_within(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InvalidArgument(f"too many {what}: {count:,}; the limit is {limit:,}")
