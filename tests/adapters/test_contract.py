"""The kit itself: what it exports, and that its suite fails an adapter that deserves it."""

import socket
from contextlib import suppress

import pytest

from metagate import adapters
from metagate.adapters import Adapter, AdapterConfig, Asset, Child, Listing, NotFound
from metagate.adapters.testing import AdapterConformance


def test_the_exported_names_are_deliberate():
    assert " ".join(adapters.__all__) == (
        "Ability Adapter AdapterConfig Alias AllOf AnyOf Asset Call Case Change ChangePage Child Column "
        "Commit Comparison Duration Endpoint ForeignKey Listing LocalPath Many NotFound Partition "
        "PartitionField PartitionPage PartitionQuery Path Service SourceRefused Unavailable "
        "canonical_type keyword"
    )


class Careless(Adapter):
    """Lists one page, trims names, hides a failure behind an empty list, and scans without saying so."""

    def __init__(self, port=None):
        super().__init__(AdapterConfig())
        self.port = port
        self.names = []

    def list_children(self, path, call):
        if self.port:
            with suppress(OSError):
                socket.create_connection(("127.0.0.1", self.port)).close()
        return Listing([] if path else [Child(name, "table") for name in self.names[:100]])

    def get_asset(self, path, call):
        if len(path) > 1 or path[0].strip() not in self.names:
            raise NotFound
        return Asset(kind="table")

    def scan(self, path, call):
        return iter(())


class Suite(AdapterConformance):
    def adapter_at(self, port):
        return Careless(port)


@pytest.mark.parametrize(
    "check",
    [
        lambda adapter, create: Suite().test_a_listing_holds_every_page(adapter, create),
        lambda adapter, create: Suite().test_what_does_not_exist_is_not_found(adapter, create, "present "),
        lambda adapter, _: Suite().test_abilities_are_declared_or_fail_with_the_standard_error(adapter),
        lambda *_: Suite().test_a_broken_source_is_unavailable_within_the_timeout("refuses"),
    ],
    ids=["paging", "second spelling", "undeclared ability", "empty for down"],
)
def test_the_suite_fails_a_careless_adapter(check):
    adapter = Careless()
    with pytest.raises((AssertionError, pytest.fail.Exception)):
        check(adapter, lambda names: adapter.names.extend(names) or ())
