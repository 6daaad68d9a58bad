"""What every adapter must do, whatever its source."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import pytest

from metagate.adapters import Ability, Adapter, Call, Case, PartitionQuery, Path
from metagate.adapters.testing.broken_servers import ENDLESS_BYTES, FAULTS, broken_server
from metagate.formats.type_strings import canonical_type
from metagate.model.errors import Cancelled, NotFound, Unavailable, Unimplemented
from metagate.model.kinds import CONTAINERS

T = TypeVar("T")

Create = Callable[[Sequence[str]], Path]

PATIENCE_SECONDS = 60.0
# Far above any timeout given below: a call that takes this long ignores its deadline.
STUCK_SECONDS = 15.0


class AdapterConformance(ABC):
    """Subclass this as `TestMyAdapter`, and give it two fixtures and one method.

    The fixture `adapter` is an adapter on a working source. The fixture `create` is a function that
    takes names, makes a table (or another leaf) of each in one namespace, and returns that
    namespace's path. The source may hold other things, also those of earlier tests.
    """

    many: int = 250
    """More assets than fit on one of the source's pages."""

    awkward_names: Sequence[str] = (
        "2024.01",
        "with space",
        'say "hi"',
        "it's",
        "a*b",
        "50%25_off",
        "a/b",
        "what?#&=",
        "größe",
        "名称",
    )
    """Leave out only those that the source itself cannot hold."""

    @abstractmethod
    def adapter_at(self, port: int) -> Adapter[Any] | None:
        """A new adapter whose source is at this port of 127.0.0.1, or None if it uses no network."""

    def test_an_asset_is_reached_by_listing_from_the_top(self, adapter: Adapter[Any], create: Create) -> None:
        path = (*create(["reached"]), "reached")
        for depth, segment in enumerate(path):
            kind = _children(adapter, path[:depth])[_spelled(adapter, segment)]
            assert (kind in CONTAINERS) == (depth < len(path) - 1)
            assert adapter.get_asset(_asked(adapter, path[: depth + 1]), _call()).kind == kind
        assert _children(adapter, path) == {}

    def test_columns_have_canonical_types(self, adapter: Adapter[Any], create: Create) -> None:
        asset = adapter.get_asset(_asked(adapter, (*create(["typed"]), "typed")), _call())
        assert [column.type for column in asset.columns] == [canonical_type(c.type) for c in asset.columns]
        assert set(asset.partition_keys) <= {column.name for column in asset.columns}

    def test_a_listing_holds_every_page(self, adapter: Adapter[Any], create: Create) -> None:
        names = [f"paged{number:05}" for number in range(self.many)]
        listing = adapter.list_children(_asked(adapter, create(names)), _call())
        listed = [child.name.lower() for child in listing.children]
        assert sorted(name for name in listed if name.startswith("paged")) == names
        assert not listing.gaps

    def test_awkward_names_are_listed_and_found(self, adapter: Adapter[Any], create: Create) -> None:
        namespace = create(self.awkward_names)
        listed = _children(adapter, namespace)
        for name in self.awkward_names:
            assert _spelled(adapter, name) in listed
            assert adapter.get_asset(_asked(adapter, (*namespace, name)), _call()).kind not in CONTAINERS

    def test_names_follow_the_declared_case_rule(self, adapter: Adapter[Any], create: Create) -> None:
        namespace = _asked(adapter, create(["MixedCase"]))
        assert _spelled(adapter, "MixedCase") in _children(adapter, namespace)
        assert adapter.get_asset(_asked(adapter, (*namespace, "MixedCase")), _call()).kind
        if adapter.case is Case.SENSITIVE:
            with pytest.raises(NotFound):
                adapter.get_asset((*namespace, "mixedcase"), _call())

    # Policy knows an asset by one name, so a second way to spell it would be a way around a deny.
    @pytest.mark.parametrize(
        "name",
        [
            "absent",
            "pres*",
            "pres%",
            "p_esent",
            "present ",
            "present/",
            "./present",
            "%70resent",
            "present?a",
            "..",
        ],
    )
    def test_what_does_not_exist_is_not_found(self, adapter: Adapter[Any], create: Create, name: str) -> None:
        namespace = _asked(adapter, create(["present"]))
        paths = [(*namespace, name), (*namespace, "present", name)]
        if namespace:
            paths += [(*namespace[:-1], name), (*namespace[:-1], name, "present")]
        for path in paths:
            for read in (adapter.get_asset, adapter.list_children):
                with pytest.raises(NotFound):
                    read(path, _call())

    def test_calls_may_overlap(self, adapter: Adapter[Any], create: Create) -> None:
        path = _asked(adapter, (*create(["shared"]), "shared"))
        with ThreadPoolExecutor(8) as pool:
            assets = list(pool.map(lambda _: adapter.get_asset(path, _call()), range(16)))
        assert assets == [assets[0]] * 16

    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_broken_source_is_unavailable_within_the_timeout(self, fault: str) -> None:
        timeout = 5.0 if fault == "oversized" else 0.3
        with broken_server(fault) as server, self._pointed_at(server.port) as adapter:
            outcome = _in_background(lambda call: adapter.list_children((), call), Call(timeout), timeout)
            assert isinstance(outcome.exception(STUCK_SECONDS), Unavailable | Cancelled), outcome.result()
            assert server.most_sent < ENDLESS_BYTES // 2, "it reads a reply of any size"

    def test_cancelling_ends_a_call_that_waits_for_the_source(self) -> None:
        with broken_server("hangs") as server, self._pointed_at(server.port) as adapter:
            call = _call()
            outcome = _in_background(lambda call: adapter.list_children((), call), call, PATIENCE_SECONDS)
            assert server.asked.wait(STUCK_SECONDS)
            call.cancel()
            assert isinstance(outcome.exception(STUCK_SECONDS), Unavailable | Cancelled), outcome.result()

    def test_abilities_are_declared_or_fail_with_the_standard_error(self, adapter: Adapter[Any]) -> None:
        methods: dict[Ability, tuple[str, Callable[[], object]]] = {
            Ability.PARTITIONS: (
                "list_partitions",
                lambda: adapter.list_partitions(("a", "b"), PartitionQuery(["day"], None, 10, ""), _call()),
            ),
            Ability.SCAN: ("scan", lambda: list(adapter.scan((), _call()))),
            Ability.CHANGES: ("read_changes", lambda: adapter.read_changes("", _call())),
            Ability.ALIASES: ("aliases", adapter.aliases),
        }
        for ability, (name, use) in methods.items():
            if ability in adapter.abilities:
                assert getattr(type(adapter), name) is not getattr(Adapter, name)
            else:
                with pytest.raises(Unimplemented):
                    use()

    def test_a_scan_gives_what_getting_does(self, adapter: Adapter[Any], create: Create) -> None:
        if Ability.SCAN not in adapter.abilities:
            pytest.skip("the adapter declares no scan")
        namespace = _asked(adapter, create(["scanned1", "scanned2"]))
        scanned = {_asked(adapter, path): asset for path, asset in adapter.scan(namespace, _call())}
        leaves = {name for name, kind in _children(adapter, namespace).items() if kind not in CONTAINERS}
        assert {path[-1] for path in scanned if path[:-1] == namespace} == leaves
        for path in ((*namespace, "scanned1"), (*namespace, "scanned2")):
            assert scanned[path] == adapter.get_asset(path, _call())

    def test_a_change_feed_tells_of_a_new_asset(self, adapter: Adapter[Any], create: Create) -> None:
        if Ability.CHANGES not in adapter.abilities:
            pytest.skip("the adapter declares no change feed")
        page = adapter.read_changes("", _call())
        assert page.cursor
        assert not page.changes
        path = _asked(adapter, (*create(["announced"]), "announced"))
        deadline = time.monotonic() + STUCK_SECONDS
        while not any(path[: len(change.path)] == _asked(adapter, change.path) for change in page.changes):
            assert time.monotonic() < deadline, "no change covered the new asset"
            page = adapter.read_changes(page.cursor, Call(STUCK_SECONDS))

    def test_aliases_are_given_without_the_source_and_after_closing(self) -> None:
        with broken_server("hangs") as server:
            with self._pointed_at(server.port) as adapter:
                if Ability.ALIASES not in adapter.abilities:
                    pytest.skip("the adapter declares no aliases")
                aliases = _in_background(lambda _: adapter.aliases(), _call(), 0).result(STUCK_SECONDS)
            assert not server.asked.is_set()
        assert list(adapter.aliases()) == list(aliases)
        for alias in aliases:
            assert alias.namespace
            assert "*" not in alias.namespace[:-1]
            assert "/" not in alias.namespace.replace("://", "", 1), "what follows the host goes in `prefix`"

    @contextmanager
    def _pointed_at(self, port: int) -> Iterator[Adapter[Any]]:
        adapter = self.adapter_at(port)
        if adapter is None:
            pytest.skip("the adapter uses no network")
        with closing(adapter):
            yield adapter


def _call() -> Call:
    return Call(PATIENCE_SECONDS)


def _spelled(adapter: Adapter[Any], name: str) -> str:
    return name.lower() if adapter.case is Case.INSENSITIVE else name


def _asked(adapter: Adapter[Any], path: Path) -> Path:
    """The path as Metagate would pass it."""
    return tuple(_spelled(adapter, segment) for segment in path)


def _children(adapter: Adapter[Any], path: Path) -> dict[str, str]:
    listing = adapter.list_children(_asked(adapter, path), _call())
    return {_spelled(adapter, child.name): child.kind for child in listing.children}


def _in_background(work: Callable[[Call], T], call: Call, timeout: float) -> Future[T]:
    """Run as Metagate would, cancelling at the deadline, on a thread that cannot outlast the tests."""
    outcome: Future[T] = Future()
    timer = threading.Timer(timeout, call.cancel)

    def run() -> None:
        try:
            outcome.set_result(work(call))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            timer.cancel()

    timer.daemon = True
    timer.start()
    threading.Thread(target=run, daemon=True).start()
    return outcome
