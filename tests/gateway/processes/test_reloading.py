import pytest

from metagate.v1.policy_pb2 import DecideRequest
from tests.servers.processes import eventually

pytestmark = pytest.mark.real

ALLOW = "rules:\n  - {id: read, effect: allow, actions: select, principals: '*', where: 'owner = :user'}\n"
DENY = "rules:\n  - {id: stop, effect: deny, actions: select, principals: '*'}\n"


def decision(gateway):
    return gateway.policy.Decide(
        DecideRequest(principal={"user": "u"}, action="select", resource="a.b")
    ).decision


def test_a_changed_file_takes_effect_and_an_invalid_one_does_not(serve):
    gateway = serve(policy=DENY)
    assert (decision(gateway).allowed, decision(gateway).revision) == (False, 1)

    gateway.write_policy(ALLOW)
    eventually(lambda: decision(gateway).allowed)
    accepted = decision(gateway)
    assert (accepted.row_filter, accepted.revision) == ("owner = 'u'", 2)

    gateway.write_policy(DENY.replace("deny", "denny"))
    gateway.wait_for_log('policy.yaml:2: rule "stop": effect: unknown effect "denny"')
    gateway.write_policy("")
    gateway.wait_for_log("the file has become empty")
    (gateway.folder / "policy.yaml").unlink()
    gateway.wait_for_log("cannot be read")
    assert decision(gateway) == accepted

    gateway.write_policy(DENY)
    eventually(lambda: decision(gateway).revision == 3)
    assert decision(gateway).rule_ids == ["stop"]


def test_a_folder_is_followed_through_new_files_and_a_swapped_link(serve, tmp_path):
    for version in ("one", "two"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "allow.yaml").write_text(ALLOW)
        (tmp_path / version / "later.yaml").touch()
    (tmp_path / "current").symlink_to("one")
    gateway = serve(folder=tmp_path, settings={"policy": "current"})
    assert decision(gateway).allowed

    (tmp_path / "one/deny.yaml").write_text(DENY)
    eventually(lambda: not decision(gateway).allowed)

    (tmp_path / "next").symlink_to("two")
    (tmp_path / "next").replace(tmp_path / "current")
    eventually(lambda: decision(gateway).allowed)
