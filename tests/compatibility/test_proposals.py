import json

from metagate.compatibility.proposals import assess
from metagate.compatibility.verdicts import conclude, fields_at_stake
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.verdict_pb2 import Baseline, Consumer, SchemaText


def table(keys=(), **types):
    columns = [Column(name=name, type=text, nullable=True) for name, text in types.items()]
    return Asset(columns=columns, partition_keys=keys)


def avro(version=0, doc="", **types):
    fields = [
        {"name": name, "type": ["null", text], "default": None, "doc": doc} for name, text in types.items()
    ]
    text = json.dumps({"type": "record", "name": "Row", "fields": fields})
    return SchemaText(format="avro", text=text, version=version)


def judged(proposal, consumers=(), mode="full", **baseline):
    verdict = assess(Baseline(name="lake.sales.orders", mode=mode, **baseline), proposal)
    conclude(verdict, consumers)
    return verdict


def test_a_field_that_avro_could_lose_stays_while_it_is_read():
    versions, reader = [avro(1, id="long", note="string")], Consumer(name="bi.a", fields=["note"])
    assert judged(avro(id="long"), versions=versions).outcome == "compatible"
    assert judged(avro(id="long"), [reader], versions=versions).outcome == "rejected"


def test_a_field_inside_a_column_is_at_stake_by_itself():
    before, after = table(who="struct<name string,age int32>"), table(who="struct<name string>", new="string")
    assert fields_at_stake(judged(after, shapes=[before])) == ["who.age"]


def test_an_addition_reaches_the_readers_of_the_whole_and_no_change_reaches_nobody():
    assert fields_at_stake(judged(table(a="date", b="date"), shapes=[table(a="date")])) == [""]
    assert fields_at_stake(judged(table(a="date"), shapes=[table(a="date")])) == []


def test_a_schema_for_a_partitioned_table_leaves_its_partitions_alone():
    verdict = judged(avro(id="long"), shapes=[table(["day"], id="int64", day="date")])
    assert (verdict.outcome, list(verdict.changes)) == ("compatible", [])


def test_an_earlier_version_that_cannot_be_read_is_not_passed_over():
    versions = [SchemaText(format="avro", text="{", version=1), avro(2, id="long")]
    assert judged(avro(id="long"), versions=versions).outcome == "compatible"
    verdict = judged(avro(id="long"), mode="full_transitive", versions=versions)
    assert (verdict.outcome, verdict.violations[0].version) == ("unjudged", 1)


def test_an_asset_whose_columns_are_not_known_cannot_be_checked():
    assert judged(avro(id="long"), shapes=[Asset()]).outcome == "unjudged"
    assert judged(avro(id="long"), mode="none", shapes=[Asset()]).outcome == "compatible"


def test_a_new_description_alone_passes_with_a_word_about_review():
    versions = [avro(1, "Gross, in  cents", total="long")]
    assert not judged(avro(doc="Gross, in cents", total="long"), versions=versions).warnings
    verdict = judged(avro(doc="Net, in cents", total="long"), versions=versions)
    assert verdict.outcome == "compatible"
    assert "definition propose lake.sales.orders --column total" in verdict.warnings[0]
