import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.real

# The manual's own example.
EXAMPLE = re.findall(
    r"```yaml\n(.*?)```", (Path(__file__).parents[2] / "docs/registration.md").read_text(), re.S
)


@pytest.fixture(scope="module")
def gateway(serve_for_module):
    return serve_for_module()


@pytest.fixture
def register(metagate, gateway, monkeypatch, tmp_path):
    monkeypatch.setenv("METAGATE_ADDRESS", gateway.address)
    monkeypatch.chdir(tmp_path)

    def run(text, *options, encoding="utf-8", name="assets.yaml"):
        Path(name).write_bytes(text.encode(encoding))
        return metagate("register", name, *options)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manuals_file_registers_however_it_was_saved(register, metagate, encoding):
    shown = register(EXAMPLE[0].replace("\n", "\r\n"), encoding=encoding)
    assert (shown.code, shown.out.startswith("registered 4 assets")) == (0, True), shown.err
    assert "declared owner group:payments" in metagate("show", "apps.checkout").lines
    affected = metagate("impact", "apps.checkout", "--json").json["affected"]
    assert [one["kind"] for one in affected] == ["topic", "job", "table", "dashboard"]


def test_a_files_frequency_and_definition_are_sent_and_an_override_takes_back_what_is_read(
    register, metagate, gateway
):
    text = "- {name: said.t, kind: table, owner: a, frequency: %s, definition: Paid orders}\n"
    assert "assets.yaml:1: asset said.t: frequency: must lie between" in register(text % "5ms").err
    shown = register(text % "Daily" + "- {name: said.board, kind: dashboard, reads: said.t}")
    assert "the first definition of said.t" in shown.err
    assert "86400s" in json.dumps(gateway.post("TrustService/GetTrust", {"name": "said.t"}))
    assert "said.board" in metagate("register", "--remove", "said.t").err
    assert "took back 1" in metagate("register", "--remove", "said.t", "--override", "agreed with them").out


def test_a_file_brings_its_kind_whose_types_say_what_a_value_is(register, metagate):
    assert register(EXAMPLE[1].replace("entity: user", "entity: 007")).code == 0
    attributes = metagate("show", "features.order_count", "--json").json["asset"]["attributes"]
    assert attributes == {"entity": "007", "ttl_days": 30, "tier": "online"}
    assert "ttl_days 30" in metagate("show", "features.order_count").lines
    assert any(line.startswith("ml_feature added entity* string") for line in metagate("kind", "list").lines)
    assert "features.order_count" in metagate("kind", "delete", "ml_feature").err
    assert (
        "took back 1" in metagate("register", "--deploy", "ranking", "--remove", "features.order_count").out
    )
    assert metagate("kind", "delete", "ml_feature").code == 0


def test_free_attributes_are_numbers_only_if_nothing_is_lost(register, metagate):
    register(
        "{name: f.a, kind: job, owner: a, "
        "attributes: {a: 3, b: 1.10, c: 010, d: true, e: no, f: '4', g: 2030-01-31}}"
    )
    attributes = metagate("show", "f.a", "--json").json["asset"]["attributes"]
    assert attributes == {"a": 3, "b": "1.10", "c": "010", "d": True, "e": "no", "f": "4", "g": "2030-01-31"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "assets.yaml: the file is empty"),
        ("deploy: d\nassets:\n", "the file has no assets"),
        (
            "assets:\n- name: bad.a\n  kind: job\n  raeds: [b]",
            'assets.yaml:4: assets: unknown key "raeds"; did you',
        ),
        (
            "- {name: bad.a, kind: job}\n- name: bad.b\n  kind: jbo",
            "assets.yaml:3: asset bad.b: kind: unknown",
        ),
        ("- {name: bad.a, kind: job}\n- {name: bad.a, kind: job}", "is already given at assets.yaml:1"),
        ("name: bad.a\nkind: job\nreads:\n- b\n- c d", "assets.yaml:5: asset bad.a: reads[1].name: "),
        ("deploy: other\nassets: []", 'but this run is for "d"'),
    ],
)
def test_a_bad_file_is_refused_at_its_line_and_nothing_is_sent_or_pruned(register, metagate, text, message):
    register("{name: stays.a, kind: job, owner: a}", "--deploy", "d")
    shown = register(text, "--deploy", "d", "--prune")
    assert (shown.code, message in shown.err) == (2, True), shown.err
    assert (metagate("show", "stays.a").code, "not found" in metagate("show", "bad.a").err) == (0, True)


def test_the_servers_refusal_gets_its_line_too(register):
    register("{name: taken.a, kind: job, owner: a}", "--deploy", "first")
    assert "assets.yaml:2: asset taken.a: kind: the deploy" in register("name: taken.a\nkind: alert").err


def test_a_deploy_too_large_for_one_call_is_pruned_only_at_its_end(register, metagate):
    def chain(start):
        assets = [
            {"name": f"big.n{n}", "kind": "job", "owner": "a", "reads": [f"big.n{min(n + 1, 2199)}"]}
            for n in range(start, 2200)
        ]
        return register(json.dumps({"deploy": "big", "assets": assets}), "--prune", name="big.json")

    assert "warning" not in chain(0).err
    assert "registered 1,190 assets, and took back 1,010" in chain(1_010).out
    assert len(metagate("ls", "big", "--json").json["children"]) == 1_190


def test_history_diff_and_as_of_tell_the_story_of_a_schema(register, metagate):
    for schema in ("[{name: id, type: int}]", "[{name: id, type: bigint}, {name: note, type: string}]"):
        register(f"{{name: story.t, kind: table, owner: a, columns: {schema}}}")
    heading, second, first = metagate("history", "story.t").lines
    assert heading == "VERSION SEEN CHANGES"
    assert first.endswith("UTC first seen: + id int32")
    assert second.endswith("UTC ~ id: int32 -> int64, + note string")
    assert metagate("history", "story.t", "--column", "note").lines[1:] == [
        second.replace("~ id: int32 -> int64, ", "")
    ]
    assert metagate("diff", "story.t", "v2", "1").lines[1:] == ["- note string", "~ id: int64 -> int32"]
    assert "from before it was first seen to version 2" in metagate("diff", "story.t", "last tuesday").out
    printed = re.search(r"\d{4}-.* UTC", second)[0]
    assert "note string string yes" in metagate("show", "story.t", "--as-of", printed).lines
    assert "no version that early" in metagate("show", "story.t", "--as-of", "yesterday").err
    metagate("register", "--remove", "story.t")
    register("{name: story.t, kind: table, owner: a}")
    again, dropped = metagate("history", "story.t", "--limit", "2").lines[1:]
    assert (again.endswith("created again"), dropped.endswith("dropped")) == (True, True)
