import pytest
from pydantic import ValidationError

from metagate.catalog.lineage.names import Names
from metagate.catalog.registry.settings import RegistrySettings
from metagate.lineage.statements import Ref


@pytest.mark.parametrize(
    ("aliases", "namespace", "tied"),
    [
        ([], "kafka://broker:9092", False),
        (" KAFKA://Broker/ ", "kafka://broker:9092", True),
        ("kafka://a:1, b:2", "kafka://b:2,c:3", True),
        ("kafka://a:1", "kafka://a:2", False),
        ("kafka://*", "kafka://any:1", True),
        ("kafka://*", "postgres://any:1", False),
    ],
)
def test_only_the_brokers_that_are_named_have_the_registrys_topics(aliases, namespace, tied):
    names = Names()
    names.brokers = RegistrySettings(aliases=aliases).aliases
    names.configure({})

    assert (names.of_dataset(Ref(namespace, "shop.orders")) == 'topics."shop.orders"') is tied


def test_an_alias_that_is_not_kafkas_is_refused():
    with pytest.raises(ValidationError, match="like kafka://broker:9092"):
        RegistrySettings(aliases="broker:9092")
