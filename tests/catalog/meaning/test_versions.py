"""Which texts make a new version, and what a review does to it, on each kind of store."""

import json

import pytest

from metagate.catalog.meaning.registered import hold_definitions
from metagate.catalog.meaning.renaming import carry_definitions
from metagate.catalog.meaning.reviewing import Ruling, review
from metagate.catalog.meaning.reviews import last_reviews
from metagate.catalog.meaning.texts import diff, gist_of
from metagate.catalog.registration.claims import Claim
from metagate.model.errors import Aborted, InvalidArgument
from metagate.store.definitions import STATES, defined_near
from metagate.store.inventory import id_of
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.registration_pb2 import Registration

NAME = "shop.revenue"


class Site:
    def __init__(self, store):
        self.store = store

    def deploy(self, text, deploy="ci", names=(NAME,)):
        claims = [Claim(tuple(name.split(".")), name, False, Registration(definition=text)) for name in names]
        with self.store.write(Intent("register", deploy, "bot")) as transaction:
            return hold_definitions(transaction, claims, "user:bot")

    def review(self, decision, version):
        with self.store.write(Intent(decision, NAME, "ann")) as transaction:
            review(transaction, Ruling(NAME, "", decision, version, "why"), authenticated=True)

    def rows(self):
        with self.store.view() as view:
            return list(defined_near(view, "shop", STATES, None))

    def states(self):
        return [row.state for row in self.rows()]

    def last_review(self):
        with self.store.view() as view:
            return last_reviews(view, [id_of(NAME)]).get(id_of(NAME))


@pytest.fixture
def site(store_url):
    store = Store(store_url)
    store.set_up()
    yield Site(store)
    store.close()


def test_only_a_change_of_a_deploys_own_words_makes_a_version(site):
    assert site.deploy("") == site.deploy(" \n") == site.rows() == []
    assert "first definition of shop.revenue is held" in site.deploy("gross of tax")[0]
    site.review("approve", 1)
    assert site.deploy("gross  of\r\n tax ") == []
    for _ in range(2):
        assert "version 2, is held for review, and version 1 is in force" in site.deploy("net of tax")[0]
    site.deploy("gross of tax", deploy="another")
    assert site.states() == ["in_force", "pending"]
    site.review("reject", 2)
    for text in ("net of tax", "gross of tax", "net of tax"):
        warnings = site.deploy(text)
    assert "version 2, was rejected" in warnings[0]
    site.deploy("net of refunds")
    site.deploy("gross of tax")
    assert site.states() == ["in_force", "rejected", "withdrawn"]
    site.deploy("net of refunds")
    site.review("approve", 4)
    assert "version 1, was replaced" in site.deploy("gross of tax", deploy="another")[0]
    assert site.states() == ["replaced", "rejected", "withdrawn", "in_force"]


def test_the_last_review_is_the_last_approval_or_confirmation(site):
    assert site.last_review() is None
    site.review("confirm", 0)
    bare = site.last_review()
    assert (bare.reviewer, bare.pending, bare.definition) == ("ann", False, "")
    site.deploy("gross")
    assert site.last_review() == bare._replace(pending=True)
    site.review("approve", 1)
    approved = site.last_review()
    assert (approved.time > bare.time, approved.definition, approved.version) == (True, "gross", 1)
    site.deploy("net")
    site.review("reject", 2)
    assert site.last_review() == approved
    with pytest.raises(Aborted, match=r"version 1 .* is in force, but none was expected"):
        site.review("confirm", 0)
    site.review("confirm", 1)
    assert site.last_review().time > approved.time


def test_a_large_deploy_gets_few_warnings_and_leaves_only_remarks_in_the_log(site):
    names = [f"shop.m{number:03}" for number in range(250)]
    assert len(site.deploy("one", names=names)) == 1
    assert site.deploy("two", names=names)[-1].startswith("245 more definitions are not in force")
    assert [(row.name, row.version) for row in site.rows()] == [(name, at) for name in names for at in (1, 2)]
    with site.store.view() as view:
        assert (view.edits_after(0), list(view.kinds())) == ([], [])
        assert json.loads(view.edits_of(view.position.revision, 1)[0].after)["state"] == "superseded"
    for text, cause in (("x" * 16_385, "the limit is 16,384"), ("a\x00", "NUL")):
        with pytest.raises(InvalidArgument, match=f"asset shop.revenue: definition: .*{cause}"):
            site.deploy(text)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("a+b", "a + b", True),
        ("net\u00a0of\ttax", "net of\ntax", True),
        ("caf\u00e9", "cafe\u0301", True),
        ("not able", "notable", False),
        ("a > 1", "a >= 1", False),
        ("status = 'PAID'", "status = 'paid'", False),
    ],
)
def test_texts_are_the_same_only_but_for_white_space(one, other, same):
    assert (gist_of(one) == gist_of(other)) is same


@pytest.mark.parametrize("count", [1, 4_000])
def test_a_diff_holds_both_texts_whole(count):
    before, after = "a\nb\n" * count, "a\nc\n" * count
    lines = diff(before, after)
    assert [line[2:] for line in lines if line[0] != "+"] == before.splitlines()
    assert [line[2:] for line in lines if line[0] != "-"] == after.splitlines()


def test_a_renamed_asset_takes_its_definition_along_unless_the_new_name_has_one(site):
    site.deploy("gross")
    site.review("approve", 1)
    site.deploy("other", names=["shop.taken", "shop.revenue2"])
    with site.store.write(Intent("rename")) as transaction:
        for new in ("sales", "taken"):
            carry_definitions(transaction, ("shop", "revenue"), ("shop", new))
    assert [(row.name, row.text, row.reviewer) for row in site.rows()] == [
        (NAME, "gross", "ann"),
        ("shop.revenue2", "other", ""),
        ("shop.sales", "gross", "ann"),
        ("shop.taken", "other", ""),
    ]
