"""The definition that a dbt metric registers."""

import pytest

from metagate.catalog.meaning.texts import gist_of
from metagate.lineage.dbt import Project, read_artifacts
from metagate.model.limits import DEFINITION_LENGTH
from tests.lineage.dbt.test_project import EmptyWarehouse
from tests.servers.dbt import node, write_manifest

PAID = "{{ Dimension('order__state') }} = 'paid'"


def definition(folder, *nodes, version=12):
    manifest = write_manifest(folder, node("model.orders"), node("model.other"), *nodes, version=version)
    found = Project(read_artifacts(manifest), EmptyWarehouse()).registrations()
    [text] = [one.definition for one in found if one.definition]
    return text


def semantic(
    folder, where=(PAID, "a > 0"), state="lower(status)", model="orders", measure=(), params=(), **more
):
    return definition(
        folder,
        node(
            "semantic_model.sales",
            f"model.{model}",
            entities=[{"name": "order"}],
            dimensions=[{"name": "state", "expr": state}],
            measures=[{"name": "sold", "agg": "sum", "expr": "total - tax", **dict(measure)}],
        ),
        node(
            "metric.revenue",
            "semantic_model.sales",
            type="simple",
            type_params={"measure": {"name": "sold"}, **dict(params)},
            filter={"where_filters": [{"where_sql_template": one} for one in where]},
            **more,
        ),
    )


def test_a_metrics_definition_says_how_it_is_computed(tmp_path):
    assert semantic(tmp_path).splitlines() == [
        "type: simple",
        "filter: a > 0",
        f"filter: {PAID}",
        "measure: sold",
        "measure sold agg: sum",
        "measure sold expr: total - tax",
        "from: orders",
        "sales.state: lower(status)",
    ]


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"where": [PAID, "a >= 0"]}, False),
        ({"where": [PAID.replace("'paid'", "'paid '"), "a > 0"]}, False),
        ({"measure": {"expr": "total + tax"}}, False),
        ({"measure": {"agg": "average"}}, False),
        ({"params": {"fill_nulls_with": 0}}, False),
        ({"state": "status"}, False),
        ({"model": "other"}, False),
        ({"where": ["a>0\n", PAID]}, True),
        ({"description": "Reworded.", "label": "Takings"}, True),
        ({"params": {"join_to_timespine": False, "window": None, "metrics": [], "is_private": True}}, True),
    ],
)
def test_it_changes_exactly_when_the_computation_does(tmp_path, change, same):
    assert (gist_of(semantic(tmp_path)) == gist_of(semantic(tmp_path, **change))) is same


def test_an_early_metric_is_defined_by_its_expression_and_its_filters(tmp_path):
    filters = [{"field": "paid", "operator": "is", "value": "true"}]
    metric = node("metric.x", "model.orders", calculation_method="sum", expression="a * b", filters=filters)
    assert definition(tmp_path, metric, version=7) == (
        "calculation_method: sum\nexpression: a * b\nfilter: paid is true\nfrom: orders"
    )


def test_a_change_at_the_end_of_a_huge_metric_still_shows(tmp_path):
    one, other = (
        definition(tmp_path, node("metric.x", type_params={"expr": "a + " * 5_000 + end})) for end in "bc"
    )
    assert one != other
    assert len(one) <= DEFINITION_LENGTH
