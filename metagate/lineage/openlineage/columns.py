"""Links from the `columnLineage` and `lineage` facets. A bad name raises `InvalidArgument`."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from metagate.lineage.event_json import require_name
from metagate.lineage.joining import SHOWING, join_flows
from metagate.lineage.openlineage.facets import ColumnLineage, Explicit, Named, Source, Transformation
from metagate.lineage.statements import Flow, How, Link, Ref

_OLD_FORM: dict[str, How] = {"IDENTITY": "copy", "MASKED": "mask"}

Aliases = Mapping[Ref, Ref]
"""From a symlink to the dataset that the event names."""


def ref_of(named: Named | Source | Explicit, what: str) -> Ref:
    return Ref(
        require_name(f"{what}'s namespace", named.namespace), require_name(f"{what}'s name", named.name)
    )


def column_links(facet: ColumnLineage, target: Ref, aliases: Aliases) -> list[Link]:
    found = [
        (source, name, _how(source.transformations, column.transformation_type))
        for name, column in (facet.fields or {}).items()
        for source in column.input_fields or ()
    ]
    # Without any column of the output, the facet would claim that none has a source.
    if found:
        found += [(source, "", "indirect") for source in facet.dataset or ()]
    return _links(found, target, aliases)


def explicit_links(entry: Explicit, target: Ref, aliases: Aliases) -> list[Link]:
    found = [
        (source, name, _how(source.transformations, None))
        for name, column in (entry.fields or {}).items()
        for source in column.inputs
    ]
    found += [(source, "", "indirect") for source in entry.inputs or ()]
    links = _links((one for one in found if one[0].type != "JOB"), target, aliases)
    # The spec lets a producer name a source as a whole beside its columns.
    return [
        Link(
            link.source,
            target,
            tuple(flow for flow in link.flows or () if flow.source or flow.target) or None,
        )
        for link in links
    ]


def _links(found: Iterable[tuple[Source, str, How]], target: Ref, aliases: Aliases) -> list[Link]:
    by_source: dict[tuple[str, str], list[Flow]] = {}
    for source, column, how in found:
        flow = Flow(_column(source.field or ""), _column(column), how)
        by_source.setdefault((source.namespace, source.name), []).append(flow)
    refs = [ref_of(Named(*key), "a source") for key in by_source]
    return [
        Link(aliases.get(ref, ref), target, join_flows(flows))
        for ref, flows in zip(refs, by_source.values(), strict=True)
    ]


def _column(name: str) -> str:
    """A tab at the start is the graph's own mark."""
    return "" if name == "*" else name.lstrip("\t")


@lru_cache(256)
def _how(steps: tuple[Transformation, ...] | None, old_form: str | None) -> How:
    """A value may show through any step that is not said to hide it."""
    if not steps:
        return _OLD_FORM.get((old_form or "").upper(), "transform")
    return max(map(_step, steps), key=SHOWING.__getitem__)


def _step(step: Transformation) -> How:
    subtype = (step.subtype or "").upper()
    if (step.type or "").upper() == "INDIRECT":
        return "indirect"
    if step.masking:
        return "count" if subtype == "AGGREGATION" else "mask"
    return "copy" if subtype == "IDENTITY" else "transform"
