"""Statements in few words, and a store to record them in."""

from contextlib import closing

from metagate.adapters.registry import find_adapter
from metagate.catalog.inventory.sightings import CRAWL, put_sightings, read_assets
from metagate.catalog.lineage.locations import follow_locations
from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record
from metagate.catalog.lineage.upkeep import rename_some
from metagate.catalog.settings import MountSettings
from metagate.lineage.statements import OWN, Flow, Link, Node, Ref, Statement
from metagate.store import graph, inventory, tables
from metagate.store.records import Intent

HIVE = {"adapter": "hive", "uri": "thrift://metastore:9083"}


def configured(mounts, catalogs=None):
    wanted = {}
    for name, options in mounts.items():
        own = {key: value for key, value in options.items() if key not in MountSettings.model_fields}
        settings = MountSettings(**{key: options[key] for key in options.keys() - own.keys()})
        adapter_class = find_adapter(settings.adapter)
        with closing(adapter_class(adapter_class.config_class(**own))) as adapter:
            wanted[name] = settings, adapter
    names = Names()
    names.catalogs = catalogs or {}
    names.configure(wanted)
    return names


def ref(text):
    """`namespace name`, or one of Metagate's own names."""
    namespace, _, name = text.rpartition(" ")
    return Ref(namespace or OWN, name)


def node(text, *aliases, **said):
    return Node(ref(text), tuple(map(ref, aliases)), **said)


def link(source, target, flows=None, note=""):
    """`flows` is like `a>b c>`."""
    if flows is not None:
        flows = tuple(Flow(*flow.split(">"), "copy") for flow in flows.split())
    return Link(ref(source), ref(target), flows, note)


def job(name, inputs=(), outputs=(), links=(), time=1.0, **said):
    inputs, outputs = (
        tuple(one if isinstance(one, Node) else node(one) for one in some) for some in (inputs, outputs)
    )
    return Statement(name, time, job=node(f"etl {name}", **said), inputs=inputs, outputs=outputs, links=links)


class Graph:
    def __init__(self, store, names):
        self.store, self.names = store, names
        store.set_up()

    def record(self, *statements):
        with self.store.write(Intent("test")) as transaction:
            record(transaction, self.names, statements)

    def crawl(self, assets):
        with self.store.write(Intent("test")) as transaction:
            put_sightings(transaction, CRAWL, assets)

    def settle(self):
        while follow_locations(self.store) or rename_some(self.store, self.names):
            pass

    def clear(self):
        with self.store.write(Intent("test")) as transaction:
            for table in tables.metadata.sorted_tables:
                if table not in (tables.head, tables.version):
                    transaction.connection.execute(table.delete())

    def assets(self):
        with self.store.view() as view:
            rows = inventory.listed_since(view, 0, 10_000)
            return {asset.name: asset for asset in read_assets(view, [row.id for row in rows]).values()}

    def rows(self):
        with self.store.view() as view:
            return sorted(graph.edges_since(view, 0, 10_000)[0])

    def edges(self):
        named = {inventory.id_of(name): name for name in self.assets()}
        return {(named[edge.source], named[edge.target]) for edge in self.rows()}

    def read_by(self, name):
        [source] = [source for source, target in self.edges() if target == f"jobs.etl.{name}"]
        return source

    def sequences(self):
        with self.store.view() as view:
            return graph.last_sequence(view), inventory.last_sequence(view)
