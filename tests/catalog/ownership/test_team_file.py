import pytest

from metagate.catalog.ownership.file import read_team_file
from metagate.catalog.ownership.teams import FILE, REGISTRY, REORGANIZED, Team, Teams, write_list
from metagate.gateway.config import read_config
from metagate.model.errors import InvalidFile
from metagate.policy.question import Subject

TEXT = """\
teams:
  payments:   # takes over billing
    Contact: [pay@example.com, "#pay"]
    aliases: [Payments Team, pay@example.com]
    groups: pay-engineers
    members: [deployer]
  billing: {successor: Payments Team}
  "group:invoices": {successor: "group:billing", members: ann}
  zoë:
"""


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8", **options):
        (path := tmp_path / "teams.yaml").write_bytes(text.encode(encoding))
        return read_team_file(path, **options)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_name_an_alias_and_a_chain_of_former_names_all_lead_to_the_team(read, encoding):
    teams = Teams({FILE: write_list(read(TEXT.replace("\n", "\r\n"), encoding))})
    stated = ["payments", " Group: PAYMENTS", "payments team", "Pay@example.com", "billing", "group:invoices"]
    assert {teams.team_of(one) for one in stated} == {"group:payments"}
    assert [one for one in (*teams.listed, *stated) if teams.knows(one)] == ["group:payments", "group:zoë"]
    assert teams.listed["group:payments"][0].contact == "pay@example.com, #pay"


def test_teams_may_be_a_list(read):
    assert read("teams: [b, {name: a, successor: b}]") == [Team("a", successor="b"), Team("b")]


def test_members_and_groups_act_for_a_team_but_not_for_its_successor(read):
    teams = Teams({FILE: write_list(read(TEXT))})
    for subject in (
        Subject("deployer"),
        Subject("x", ["pay-engineers"]),
        Subject("x", ["payments", "other"]),
    ):
        assert teams.of_subject(subject) == ["group:payments"]
    assert teams.of_subject(Subject("ann", ["billing", "PAYMENTS", "Payments Team"])) == []
    assert Teams({}).of_subject(Subject("ann", ["any"])) == ["group:any"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "teams.yaml:1: the file has no teams"),
        ("teams: {}", "has no teams"),
        ("team:\n  a:", 'unknown key "team"; did you mean "teams"?'),
        ("teams: a, b", "expected a mapping or a list"),
        ("teams:\n  a:\n    sucessor: b", 'teams.yaml:3: teams.a: unknown key "sucessor"; did you mean'),
        (
            "teams:\n  sales:\n  a:\n    successor: sale",
            'teams.yaml:4: teams.a.successor: "sale" is not in this',
        ),
        ("teams: {a: {successor: b}, b: {successor: c}, c: {successor: a}}", "circle: a -> b -> c -> a"),
        ("teams: {a: {successor: a}}", "circle: a -> a"),
        ("teams:\n  a:\n  b: {aliases: A}", 'teams.yaml:3: teams.b: "A" already stands for the team a'),
        ('teams: ["user:ann"]', "cannot name a team"),
        ('teams: {"*": }', "cannot name a team"),
        ("teams:\n  a:\n    members: ann, bob", "write them as a list"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_the_cause(read, text, message):
    with pytest.raises(InvalidFile) as caught:
        read(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("registry", "message"),
    [("mesj", 'no mount is named "mesj"; did you mean "mesh"?'), ("mesh", "crawl: off")],
)
def test_a_registry_of_teams_must_be_a_crawled_mount(tmp_path, registry, message):
    mounts = "mounts: {mesh: {adapter: eureka, url: 'http://127.0.0.1:8761/eureka', crawl: off}}"
    (path := tmp_path / "metagate.yaml").write_text(f"{mounts}\nteams: {{registries: [{registry}]}}")
    with pytest.raises(InvalidFile, match=r"metagate\.yaml:2: teams\.registries: ") as caught:
        read_config(path)
    assert message in str(caught.value)


def test_a_registry_adds_teams_but_redefines_none_of_the_files(read):
    listed = read("teams: {pay: {aliases: money}, old: {successor: web}}", alone=False)
    named = [Team("PAY"), Team("money"), Team("old"), Team("web")]
    teams = Teams({FILE: write_list(listed), f"{REGISTRY}mesh": write_list(named)})
    assert [teams.team_of(one.name) for one in named] == ["group:pay", "group:pay", "group:web", "group:web"]


@pytest.mark.parametrize(
    "text", ["{a: , b: {successor: a}}", "{a: {successor: c}, b: , c: }", "{c: {aliases: a}, b: }"]
)
def test_a_reorganisation_by_command_gives_way_to_a_file_that_contradicts_it(read, text):
    lists = {FILE: write_list(read(f"teams: {text}")), REORGANIZED: write_list([Team("a", successor="b")])}
    assert Teams(lists).reorganized == []
    assert Teams(lists).team_of("a") != "group:b"
