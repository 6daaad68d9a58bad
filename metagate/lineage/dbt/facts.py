"""What a node says of itself: its kind, description, owner and columns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from metagate.lineage.dbt.artifacts import Node
from metagate.model import kinds, limits
from metagate.model.names import fold
from metagate.v1.model_pb2 import Asset, Column

_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_KINDS = {"exposure": kinds.DASHBOARD, "metric": kinds.METRIC}
_MOST_TAGS = 50


def tidy(text: str | None, limit: int = limits.FACT_LENGTH) -> str:
    """One long description must not cost a project its lineage."""
    return _NOT_TEXT.sub("\ufffd", (text or "").strip()[:limit])


def unquoted(name: str) -> str:
    return tidy(name[1:-1] if name[:1] + name[-1:] in ('""', "``", "[]") else name)


def asset_of(key: str, node: Node, name: str, groups: Mapping[str, Node]) -> Asset:
    viewed = node.materialized in ("view", "materialized_view")
    owner, email = _owner(node, groups)
    asset = Asset(
        name=name,
        kind=_KINDS.get(node.resource_type, kinds.VIEW if viewed else kinds.TABLE),
        comment=tidy(node.description, limits.DESCRIPTION_LENGTH),
        declared_owner=owner or email,
        location=tidy(node.url, limits.NAME_LENGTH),
    )
    facts = {
        "dbt_id": key,
        "file": node.original_file_path,
        "label": node.label,
        "materialized": node.materialized,
        "maturity": node.maturity,
        "owner_email": email,
        "type": node.type,
    }
    asset.attributes.update({fact: tidy(value) for fact, value in facts.items() if value})
    # They choose what dbt runs, such as `nightly`, so policy must not take them for tags.
    if tags := [node.tags] if isinstance(node.tags, str) else node.tags:
        asset.attributes["dbt_tags"] = [tidy(tag, 200) for tag in tags[:_MOST_TAGS]]
    return asset


def described(node: Node, known: Sequence[Column]) -> list[Column]:
    """The documented columns alone, where no others are known."""
    documented = {fold(unquoted(one.name or key)): one for key, one in (node.columns or {}).items()}
    known = known or [
        Column(name=unquoted(one.name or key), native_type=tidy(one.data_type), nullable=True)
        for key, one in documented.items()
    ]
    return [
        Column(
            name=column.name,
            type=column.type,
            native_type=column.native_type,
            nullable=column.nullable,
            comment=tidy(one.description, limits.DESCRIPTION_LENGTH)
            if (one := documented.get(fold(column.name)))
            else "",
        )
        for column in {column.name: column for column in known if column.name}.values()
    ]


def _owner(node: Node, groups: Mapping[str, Node]) -> tuple[str, str]:
    """A name and an email address."""
    metas = (node.meta, node.config and node.config.meta, node.source_meta)
    group = groups.get((node.config and node.config.group) or "")
    stated = [node.owner, *(meta.get("owner") for meta in metas if meta), group and group.owner]
    for one in stated:
        pair = (
            (_text(one.get("name")), _text(one.get("email"))) if isinstance(one, dict) else (_text(one), "")
        )
        if any(pair):
            return pair
    return "", ""


def _text(value: Any) -> str:
    some = value if isinstance(value, list) else [value]
    return tidy(", ".join(one for one in some if isinstance(one, str)))
