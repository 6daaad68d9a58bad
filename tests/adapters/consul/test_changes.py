import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from metagate.adapters import Call, Unavailable
from metagate.model.errors import Cancelled
from tests.servers.consul_mount import Feed
from tests.servers.processes import eventually
from tests.servers.web import Response


def waiting_queries(fake):
    return [request for request in fake.requests if request.query.get("index", "0") != "0"]


def test_new_changed_and_removed_services_are_told(any_consul, open_consul):
    feed = Feed(open_consul(any_consul))
    any_consul.add_service("cart", status=None)
    feed.until("created", "dc1", "cart")
    any_consul.add_service("cart", meta={"version": "2"}, status=None)
    feed.until("unknown", "dc1")
    any_consul.remove_service("cart")
    feed.until("dropped", "dc1", "cart")


def test_a_change_of_health_names_its_service_alone(any_consul, open_consul):
    any_consul.add_service("search")
    feed = Feed(open_consul(any_consul))
    any_consul.add_service("search", status="critical")
    assert feed.until("altered", "dc1", "search") == [("altered", "dc1", "search")]


def test_another_process_goes_on_from_a_cursor(any_consul, open_consul):
    feed = Feed(open_consul(any_consul))
    any_consul.add_service("meanwhile")
    feed.adapter = open_consul(any_consul)
    feed.until("created", "dc1", "meanwhile")


def test_an_index_that_moves_without_a_new_status_is_no_change(fake_consul, open_consul):
    feed = Feed(open_consul(fake_consul))
    fake_consul.advance("health/state/any")
    assert feed.read() == []


def test_a_query_that_still_waits_is_not_sent_again(fake_consul, open_consul):
    feed = Feed(open_consul(fake_consul))
    for number in range(3):
        fake_consul.add_service(f"busy{number}", status=None)
        feed.until("created", "dc1", f"busy{number}")
    eventually(lambda: len(waiting_queries(fake_consul)) >= 5)
    assert [request.path for request in waiting_queries(fake_consul)].count("/v1/catalog/nodes") == 1


def test_a_node_that_moves_may_change_any_service(fake_consul, open_consul):
    feed = Feed(open_consul(fake_consul))
    fake_consul.datacenters["dc1"].nodes = [{"Node": "node-1", "Address": "moved.example"}]
    fake_consul.advance("catalog/nodes")
    feed.until("unknown", "dc1")


def test_an_index_that_goes_back_is_an_unknown_change_and_never_stays_zero(fake_consul, open_consul):
    feed = Feed(open_consul(fake_consul))
    fake_consul.advance("health/state/any", by=-10)
    feed.until("unknown", "dc1")
    feed.read()
    assert "1" in [request.query["index"] for request in waiting_queries(fake_consul)]


def test_a_service_that_leaves_a_filtered_list_is_not_called_dropped(fake_consul, open_consul):
    fake_consul.add_service("secret", status=None)
    feed = Feed(open_consul(fake_consul))
    fake_consul.headers = {"X-Consul-Results-Filtered-By-ACLs": "true"}
    fake_consul.remove_service("secret")
    assert ("dropped", "dc1", "secret") not in feed.until("unknown", "dc1", "secret")


def test_datacenters_come_fail_and_go_without_stopping_the_others(fake_consul, open_consul):
    fake_consul.add_service("far", datacenter="dc2")
    fake_consul.datacenters["dc2"].reachable = False
    feed = Feed(open_consul(fake_consul))
    fake_consul.add_service("near")
    feed.until("created", "dc1", "near")
    fake_consul.datacenters["dc2"].reachable = True
    feed.until("unknown", "dc2")
    fake_consul.add_service("new", datacenter="dc3")
    feed.until("created", "dc3")
    del fake_consul.datacenters["dc3"]
    feed.until("dropped", "dc3")


def test_a_feed_that_can_read_nothing_says_why(fake_consul, open_consul):
    for path in ("/v1/health/state/any", "/v1/catalog/nodes", "/v1/catalog/services"):
        fake_consul.replies[path] = Response([])
    with pytest.raises(Unavailable, match="no X-Consul-Index"):
        Feed(open_consul(fake_consul))


def test_cancelling_ends_a_read_and_closing_ends_its_queries(fake_consul, open_consul):
    feed, call = Feed(open_consul(fake_consul)), Call(60)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(feed.adapter.read_changes, feed.cursor, call)
        eventually(lambda: len(waiting_queries(fake_consul)) == 3)
        call.cancel()
        assert isinstance(reading.exception(), Cancelled)
    feed.adapter.close()
    eventually(lambda: "consul-watch" not in [thread.name for thread in threading.enumerate()])
