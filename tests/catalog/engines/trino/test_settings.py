"""The `trino` section, as a file gives it."""

import pytest

from metagate.gateway.config import read_config
from metagate.model.errors import InvalidFile


def read(folder, section):
    path = folder / "metagate.yaml"
    path.write_text(f"mounts: {{shop: {{adapter: sql, url: 'sqlite:///shop.db'}}}}\ntrino: {section}\n")
    return read_config(path).settings.trino


@pytest.mark.parametrize(
    ("section", "problem"),
    [
        ("{catalogs: {pg: shop, PG: shop}}", 'the catalog "PG" is given twice'),
        ("{catalogs: {pg: shop}, thrift_catalogs: PG}", "is also in catalogs"),
        ("{catalogs: {System: shop}}", "Trino's own catalog"),
        ("{catalogs: {pg: shpo}}", 'unknown mount "shpo"; did you mean "shop"?'),
        ("{thrift_catalogs: lake}", "needs a thrift section"),
        ("{secret_sha256: metagate_0123}", "never the token itself"),
        ("{operations: {impersonate: ann}}", '"ann" is not a principal'),
        ("{operations: {impersonate: owner}}", "have no owner"),
        ("{operations: {procedure: '*'}}", 'did you mean "procedures"?'),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, section, problem):
    with pytest.raises(InvalidFile, match=r"metagate\.yaml:2: ") as caught:
        read(tmp_path, section)
    assert problem in str(caught.value)


def test_a_blank_list_means_nobody_and_a_blank_section_the_defaults(tmp_path):
    assert read(tmp_path, "{operations: {run_queries: }}").operations.run_queries == ()
    assert read(tmp_path, "{operations: , catalogs: }").operations.run_queries == ("*",)
