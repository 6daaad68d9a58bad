"""How a metric is computed, as a text that changes only when that does."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import asdict

from metagate.lineage.dbt.artifacts import Node, Part
from metagate.lineage.dbt.facts import tidy
from metagate.model import limits

_STATED = ("type", "calculation_method", "expression", "sql", "timestamp", "window", "filters", "filter")
# These only group other keys.
_UNSAID = (
    "type_params",
    "metric_aggregation_params",
    "cumulative_type_params",
    "conversion_type_params",
    "agg_params",
    "where_filters",
    "where_sql_template",
)
# dbt fills in the first from other metrics, which have definitions of their own.
_MEANINGLESS = ("input_measures", "is_private", "semantic_model")
_REFERENCE = re.compile(r"""\b(?:Dimension|TimeDimension|Entity)\s*\(\s*['"](\w+)""")
_LITERAL = re.compile(r"'[^']*'")
_LOOSE_SPACE = re.compile(r"(?<!\w)\s|\s(?!\w)")


class Meanings:
    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self._nodes = nodes
        self._models = {key: node for key, node in nodes.items() if node.resource_type == "semantic_model"}

    def of(self, metric: Node) -> str:
        """Without its label and description, nor what dbt leaves empty, which differs by release."""
        lines = [line for key in (*_STATED, "type_params") for line in self._lines(key, getattr(metric, key))]
        sources = (self._models[key].parents if key in self._models else [key] for key in metric.parents)
        tables = {
            key for some in sources for key in some if key in self._nodes and not key.startswith("metric.")
        }
        lines += [f"from: {name}" for name in sorted(self._nodes[key].name for key in tables)]
        return _fitted("\n".join(dict.fromkeys([*lines, *sorted(self._referred("\n".join(lines)))])))

    def _lines(self, key: str, value: Any, above: str = "") -> Iterator[str]:
        label = above if key in _UNSAID else f"{above} {key}".strip()
        if key in _MEANINGLESS or value is None or value is False or value == "":
            return
        if key == "filters" and isinstance(value, list):
            parts = ([str(one.get(part)) for part in ("field", "operator", "value")] for one in value)
            yield from sorted(f"filter: {_text(' '.join(some))}" for some in parts)
        elif isinstance(value, list):
            # Neither filters nor the inputs of an expression have an order.
            for some in sorted(list(self._lines(key, one, above)) for one in value):
                yield from some
        elif isinstance(value, dict):
            if name := value.get("name"):
                yield f"{label}: {_text(name)}"
                value = {**(self._measure(name) if key.endswith("measure") else {}), **value, "name": None}
                label = f"{label} {value.get('alias') or name}"
            for inner in sorted(value):
                yield from self._lines(inner, value[inner], label)
        else:
            yield f"{label}: {_text(value)}"

    def _measure(self, name: str) -> dict[str, Any]:
        for model in self._models.values():
            for one in model.measures or ():
                if one.name == name:
                    time = one.agg_time_dimension or (model.defaults or {}).get("agg_time_dimension")
                    return {**asdict(one), "agg_time_dimension": time}
        return {}

    def _referred(self, text: str) -> Iterator[str]:
        """A filter means something else when the dimension that it names does."""
        for *entities, name in (one.split("__") for one in set(_REFERENCE.findall(text))):
            for model in self._models.values():
                if entities and not any(one.name == entities[-1] for one in model.entities or ()):
                    continue
                for one in (*(model.dimensions or ()), *(model.entities or ())):
                    if isinstance(one, Part) and one.name == name and one.expr not in (None, name):
                        yield f"{model.name}.{name}: {_text(one.expr)}"


def _text(value: object) -> str:
    """White space does not count in a definition, so what does count of it is made visible."""
    text = _LITERAL.sub(lambda literal: _LOOSE_SPACE.sub("\u2423", literal[0]), str(value))
    return " ".join(text.split())


def _fitted(text: str) -> str:
    """A change in the part that is cut off must still show."""
    text = tidy(text, len(text))
    if len(text) <= limits.DEFINITION_LENGTH:
        return text
    rest = hashlib.sha256("".join(text.split()).encode()).hexdigest()[:16]
    return f"{text[: limits.DEFINITION_LENGTH - 100]}\n(cut short; the whole has the digest {rest})"
