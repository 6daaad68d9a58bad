"""The columns that a metric is computed from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from metagate.lineage.dbt.artifacts import Node, Part
from metagate.lineage.sql import read_sql
from metagate.lineage.statements import OWN, Ref

Reads = dict[str, set[str] | None]
"""By unique id, the columns read. None where any may be."""

_REFERENCE = re.compile(r"""\b(Dimension|TimeDimension|Entity|Metric)\s*\(([^)]*)""")
_TABLE = Ref(OWN, "model")


class Metrics:
    def __init__(self, nodes: Mapping[str, Node], dialect: str) -> None:
        self._nodes, self._dialect = nodes, dialect
        self._semantic = {key: node for key, node in nodes.items() if node.resource_type == "semantic_model"}

    def reads(self, metric: Node) -> Reads:
        found: Reads = {}
        for key in metric.parents:
            if key in self._semantic:
                self._add(found, self._semantic[key].parents, _measured(metric, self._semantic[key]))
            elif key.startswith("metric.") or metric.type_params is not None:
                found[key] = None
            else:
                self._add(found, [key], _stated(metric))
        own = self._beneath(metric)
        for kind, arguments in _REFERENCE.findall(" ".join(_templates([metric.filter, metric.type_params]))):
            words = {word for name in re.findall(r"\w+", arguments) for word in name.split("__")}
            if kind == "Metric":
                named = (key for key, one in self._nodes.items() if one.name in words and one is not metric)
                found.update({key: None for key in named if key.startswith("metric.")})
            # `customer__country` is a dimension of whichever model has that entity, joined by it.
            for key, model in self._semantic.items():
                entities = [one for one in model.entities or () if one.name in words]
                dimensions = [one for one in _dimensions(model) if one.name in words]
                if (entities and dimensions) or (key in own and (entities or dimensions)):
                    self._add(found, model.parents, map(_sql, [*entities, *dimensions]))
        return found

    def _beneath(self, metric: Node) -> set[str]:
        """The semantic models that it measures, through other metrics too."""
        seen, pending = set(), metric.parents
        while pending:
            if (key := pending.pop()) not in seen and key in self._nodes:
                seen.add(key)
                pending += self._nodes[key].parents if key.startswith("metric.") else ()
        return seen & self._semantic.keys()

    def _add(self, found: Reads, keys: Iterable[str], expressions: Iterable[str] | None) -> None:
        columns = None if expressions is None else self._columns(expressions)
        for key in keys:
            before = found.get(key, set())
            found[key] = None if before is None or columns is None else before | columns

    def _columns(self, expressions: Iterable[str]) -> set[str] | None:
        listed = "".join(f", ({one}\n)" for one in expressions if one.strip() not in ("", "*"))
        read = read_sql(
            f"select 1{listed} from model",
            self._dialect,
            name_table=lambda _: _TABLE,
            columns_of=lambda _: None,
        ).read.get(_TABLE)
        return None if read is None else set(read)


def _stated(metric: Node) -> list[str]:
    """Up to v9, a metric names its model's columns."""
    named = [metric.expression or metric.sql, metric.timestamp, *(metric.dimensions or ())]
    named += [one.get("field") for one in metric.filters or ()]
    return [one for one in named if isinstance(one, str)]


def _measured(metric: Node, model: Node) -> list[str] | None:
    """None for what also reads columns that it does not spell out, such as a conversion."""
    stated = metric.type_params or {}
    inputs = [stated.get("measure"), *_list(stated.get("input_measures"))]
    names = [one.get("name") for one in inputs if isinstance(one, dict)]
    measures = [one for one in model.measures or () if one.name in names]
    if isinstance(own := stated.get("metric_aggregation_params"), dict):
        # From dbt 1.12, a metric may be its own measure.
        time, unusual = own.get("agg_time_dimension"), own.get("non_additive_dimension")
        measures.append(Part(metric.name, stated.get("expr"), time, unusual))
    if not measures or metric.type == "conversion" or any(one.non_additive_dimension for one in measures):
        return None
    times = [one.agg_time_dimension or (model.defaults or {}).get("agg_time_dimension") for one in measures]
    return [_sql(one) for one in (*measures, *(one for one in _dimensions(model) if one.name in times))]


def _templates(root: Any) -> Iterator[str]:
    """Filters also hang on the measures and metrics that go in."""
    pending = [root]
    while pending:
        if isinstance(value := pending.pop(), dict):
            yield str(value.get("where_sql_template", ""))
            pending += value.values()
        pending += _list(value)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _dimensions(model: Node) -> list[Part]:
    return [one for one in model.dimensions or () if isinstance(one, Part)]


def _sql(part: Part) -> str:
    return part.name if part.expr is None else str(part.expr)
