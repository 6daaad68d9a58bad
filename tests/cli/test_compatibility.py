import pytest

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def gateway(serve_for_module):
    return serve_for_module({}, settings={"store": "sqlite:///store.db"})


@pytest.fixture
def compatibility(metagate, gateway):
    return lambda *arguments: metagate("compatibility", *arguments, "--address", gateway.address)


def test_modes_are_set_shown_and_cleared(compatibility):
    assert compatibility("show").lines == ["the default is full"]
    outcome = compatibility("set", "backward-transitive", "lake.sales")
    assert outcome.out.startswith("lake.sales is backward_transitive, set on lake.sales: revision ")
    assert "nothing is named lake.sales yet" in outcome.err
    assert compatibility("set", "forward", "--everywhere").code == 0
    assert compatibility("show", "lake.sales.orders", "--json").json["inForce"]["name"] == "lake.sales"
    assert compatibility("show", "lake.sale").lines == ["lake.sale is forward, by default"]
    assert compatibility("show", "lake").lines[2].startswith("lake.sales backward_transitive local ")
    assert compatibility("set", "inherit", "lake.sales").out.startswith("lake.sales is forward, by default")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("ful", "lake"), 'did you mean "full"'), (("none", ""), "either a name or --everywhere")],
)
def test_a_mistake_changes_nothing(compatibility, arguments, cause):
    before = compatibility("show").out
    outcome = compatibility("set", *arguments)
    assert (outcome.code, compatibility("show").out) == (2, before)
    assert cause in outcome.err
