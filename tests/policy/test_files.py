import codecs
import json

import pytest

from metagate.model.errors import InvalidFile
from metagate.policy.files import read_policy

PLAIN = """\
rules:
  - id: read
    effect: allow
    actions: [select]
    resource: lake.no
    principals: ["group:2024"]
    columns: ["010", "no"]
"""
RULE = {"id": "read", "effect": "allow", "actions": ["select"], "resource": "lake.no"}
AS_JSON = {"rules": [RULE | {"principals": ["group:2024"], "columns": ["010", "no"]}]}


def read(tmp_path, content, name="policy.yaml", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_policy(path, **options)


def refusal(tmp_path, content, name="policy.yaml"):
    with pytest.raises(InvalidFile) as caught:
        read(tmp_path, content, name)
    return str(caught.value).replace(f"{tmp_path}/", "")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + PLAIN.encode(),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(": ", ":\t").replace("allow", "allow\t"),
        PLAIN.replace("allow", "ALLOW").replace("select", "Select").replace("effect", "Effect"),
        PLAIN.replace("group:", "Group:"),
        PLAIN.replace("[select]", "select").replace('["group:2024"]', "group:2024"),
        PLAIN.replace('["group:2024"]', "[{group: 2024}]"),
        PLAIN.replace('["010", "no"]', "[010, no]"),
        f"---\n{PLAIN}---\n# the end",
        PLAIN.replace("- id: read", "- <<: {id: read, effect: deny}"),
        PLAIN + "tags:\nowners:\n",
    ],
)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, PLAIN)


def test_json_with_tabs_and_a_byte_order_mark_is_read(tmp_path):
    saved = codecs.BOM_UTF8 + json.dumps(AS_JSON, indent="\t").encode()
    assert read(tmp_path, saved, "policy.json") == read(tmp_path, PLAIN)


def test_words_that_yaml_takes_for_other_things_are_names(tmp_path):
    [rule] = read(
        tmp_path,
        "rules: {id: 2024, effect: deny, actions: '*', principals: user:no, resource: no, tag: 1.10}",
    ).rules
    assert (rule.id, rule.resource, rule.principals, rule.tag) == ("2024", "no", ("user:no",), "1.10")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("allow", "filtre", '3: rule "read": effect: unknown effect "filtre"; did you mean "filter"?'),
        ("[select]", "[selct]", '4: rule "read": actions: unknown action "selct"; did you mean "select"?'),
        ("resource:", "resouce:", '5: rule "read": unknown key "resouce"; did you mean "resource"?'),
        ("rules:", "rule:", '1: unknown key "rule"; did you mean "rules"?'),
        ("lake.no", "", '5: rule "read": resource: is empty'),
        ("lake.no", "lake..x", "5: rule \"read\": resource: the name 'lake..x' has an empty segment"),
        ("lake.no", "[a, b]", '5: rule "read": resource: expected one name'),
        ('["010", "no"]', "[]", '7: rule "read": columns: is empty'),
        ('["010", "no"]', "", '7: rule "read": columns: has no value'),
        ("group:2024", "analysts", '6: rule "read": principals: "analysts" is not a principal'),
        ("group:2024", "group:a, group:b", '6: rule "read": principals: "group:a, group:b" holds several'),
        ('["group:2024"]', "[*]", "6: not valid YAML"),
        ("    actions: [select]\n", "", '2: rule "read": effect allow needs "actions"'),
        ("    effect: allow\n", "", '2: rule "read": the key "effect" is missing'),
        (
            "id: read",
            "id:\xa0read",
            "3: not valid YAML: mapping values are not allowed in this context; there is a no",
        ),
        ("    effect", "\teffect", "3: not valid YAML"),
        ("    columns", "    effect: deny\n    columns", '7: the key "effect" is given twice'),
        ("    columns", "    Effect: deny\n    columns", '7: rule "read": the key "effect" is given twice'),
        (
            "    columns",
            "    expires: 2030-01-01\n    columns",
            '7: rule "read": expires: "2030-01-01" is not a time',
        ),
        ("    columns", "    where: a IN (SELECT 1)\n    columns", '7: rule "read": where: '),
        ("    columns", "    where:\n    columns", '7: rule "read": where: expected a SQL condition'),
        ("    columns", "    tag:\n    columns", '7: rule "read": tag: has no value'),
        (
            "    columns",
            "    override: yes\n    where: a = 1\n    columns",
            '7: rule "read": "override" cannot go',
        ),
        ("allow", "deny\n    where: a = 1", '4: rule "read": effect deny takes no "where"'),
        (
            "allow",
            "mask\n    mask: hash\n    override: true",
            '5: rule "read": effect mask takes no "override"',
        ),
        ("allow", "filter\n    where: a = 1", '8: rule "read": effect filter takes no "columns"'),
    ],
)
def test_a_mistake_is_named_with_its_line_and_field(tmp_path, old, new, message):
    assert refusal(tmp_path, PLAIN.replace(old, new)).startswith(f"policy.yaml:{message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n\t"rules": [],\n\t"rules": []\n}', '3: the key "rules" is given twice'),
        ('{\n\t"rules": []\n\t"tags": []}', "3: not valid JSON"),
        ('{\n\t"rules": [\n\t\t{"id": "a"}]}', '3: rule "a": the key "effect" is missing'),
        ("[" * 100_000, "1: values are nested too deep"),
    ],
    ids=["duplicate", "comma", "missing", "deep"],
)
def test_a_mistake_in_json_is_named_with_its_line(tmp_path, content, message):
    assert refusal(tmp_path, content, "policy.json").startswith(f"policy.json:{message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rules: []\n# caf\xe9".encode("cp1252"), "2: this is not UTF-8"),
        (PLAIN + "---\n" + PLAIN, "a second YAML document"),
        ("rules: " + "[" * 70 + "]" * 70, "nested more than 64 deep"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases expand",
        ),
        ("- a", "1: expected a mapping"),
        ("owners: [{resource: a.*, owner: 'user:u'}]", "takes no wildcards"),
        ("owners: [{resource: a, owner: 'user:u'}, {resource: A, owner: 'user:v'}]", "owner is already set"),
    ],
    ids=range(7),
)
def test_an_unusable_file_says_why(tmp_path, content, message):
    assert message in refusal(tmp_path, content)


def test_a_folder_is_read_whole_but_for_hidden_files_and_tests(tmp_path):
    (tmp_path / "team").mkdir()
    (tmp_path / "a.yaml").write_text(PLAIN)
    (tmp_path / "team/b.test.YML").write_text(PLAIN.replace("id: read", "id: other"))
    for ignored in (".a.yaml", "README.md"):
        (tmp_path / ignored).write_text("not: policy")
    (tmp_path / "checks.yaml").write_text("policy: .\ntests: []")
    assert [rule.id for rule in read_policy(tmp_path).rules] == ["read", "other"]


def test_a_rule_id_used_twice_names_both_places(tmp_path):
    (tmp_path / "a.yaml").write_text(PLAIN)
    (tmp_path / "b.yaml").write_text("\n" + PLAIN)
    with pytest.raises(
        InvalidFile, match=r'b.yaml:3: rule "read": id: this id is already used at .*a.yaml:2'
    ):
        read_policy(tmp_path)


@pytest.mark.parametrize(
    ("entry", "warning"),
    [
        ("classifiers: {tag: pii, columns: '*email*, *phone*'}", "is one name"),
        ("tags: {resource: a.b, column: 'ssn*', tags: pii}", "is an exact name"),
        ("tags: {resource: 'a.b,a.c', tags: pii}", "is one name"),
        ("tags: {resource: a.b, column: ' ssn', tags: pii}", "taken as part of the name"),
        ("owners: {resource: a.b, owner: 'group:a, b'}", "is one name"),
        (
            "tags: {resource: a, tags: pii.card}\n"
            "rules: {id: m, effect: mask, mask: hash, tag: pi, principals: '*'}",
            'tag "pi", so only SetTags or a source can; did you mean "pii"?',
        ),
    ],
)
def test_a_restriction_that_would_match_nothing_gets_a_warning(tmp_path, entry, warning):
    [given] = read(tmp_path, entry).warnings
    assert warning in given


def test_what_is_valid_but_suspect_gets_a_warning(tmp_path):
    policy = read(tmp_path, PLAIN.replace('"010"', '"ssn*"'), mounts=["lakes"])
    assert ':5: rule "read": resource: no mount is named "lake"' in policy.warnings[0]
    assert 'did you mean "lakes"?' in policy.warnings[0]
    assert ':7: rule "read": columns: "ssn*" is an exact name' in policy.warnings[1]


@pytest.mark.parametrize("top", ["jobs", "external", "dbt", "kinds"])
def test_the_names_that_metagate_makes_need_no_mount(tmp_path, top):
    assert read(tmp_path, PLAIN.replace("lake.no", f"{top}.no"), mounts=["lake"]).warnings == []


@pytest.mark.parametrize("word", ["on", "true", "all"])
def test_propagate_is_no_switch(tmp_path, word):
    assert "propagate: list the tags that follow lineage" in refusal(tmp_path, f"propagate: {word}")


def test_a_misspelt_tag_under_propagate_gets_a_warning(tmp_path):
    [warning] = read(tmp_path, "builtin_classifiers: email\npropagate: [pii, pii.email.work, pi]").warnings
    assert 'no file gives or matches the tag "pi"; did you mean "pii"?' in warning


def test_a_pasted_invisible_character_in_a_name_gets_a_warning(tmp_path):
    [warning] = read(tmp_path, PLAIN.replace("2024", "data\u200bteam").replace("lake.no", "läke.*")).warnings
    assert "principals: 'group:data\\u200bteam' holds an invisible character" in warning
