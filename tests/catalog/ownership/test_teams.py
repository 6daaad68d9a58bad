import pytest

from metagate.catalog.ownership.teams import FILE, Team, Teams, write_list


@pytest.mark.parametrize("spelling", ["e\u0301quipe data", "Équipe\u00a0Data", "group:équipe  data"])
def test_an_owner_that_looks_like_a_team_stands_for_it_but_gets_no_rights(spelling):
    listed = [Team("Équipe Data"), Team("Ge\u0301rance", successor="Équipe Data")]
    teams = Teams({FILE: write_list(listed)})
    assert teams.team_of(spelling) == teams.team_of("gérance") == "group:Équipe Data"
    assert not teams.knows(spelling)
