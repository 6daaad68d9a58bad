"""A topic's producers and consumers, as lineage. Everything here blocks."""

from collections.abc import Iterable

from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.recording import record, time_after
from metagate.catalog.lineage.walks import REGISTRY_NOTE
from metagate.lineage.statements import OWN, Link, Node, Ref, Statement
from metagate.model import kinds
from metagate.store import registry
from metagate.store.inventory import id_of
from metagate.store.registry import ClientRow
from metagate.store.transaction import Transaction
from metagate.store.view import View


def client_row(topic: str, name: str, owner: str, *, produces: bool) -> ClientRow:
    """By full names."""
    return ClientRow(id_of(topic), id_of(name), name, produces, owner, topic)


def is_news(view: View, topic: str, name: str, *, produces: bool) -> bool:
    """A producer stays one, since serializers fetch schemas too."""
    known = registry.client(view, id_of(topic), id_of(name))
    return known is None or (produces and not known.produces)


def put_client(transaction: Transaction, names: Names, row: ClientRow) -> None:
    registry.put_client(transaction, row)
    client = Node(Ref(OWN, row.name), kind=kinds.SERVICE, owner=row.owner)
    topic = Node(Ref(OWN, row.topic_name), kind=kinds.TOPIC)
    source, target = (client, topic) if row.produces else (topic, client)
    link = Link(source.ref, target.ref, None, REGISTRY_NOTE)
    statement = Statement(
        _reporter(row), time_after(transaction, [_reporter(row)]), None, (source,), (target,), (link,)
    )
    record(transaction, names, [statement])


def forget_clients(transaction: Transaction, names: Names, rows: Iterable[ClientRow]) -> None:
    for row in rows:
        registry.delete_client(transaction, row)
        record(transaction, names, [Statement(_reporter(row), time_after(transaction, [_reporter(row)]))])


def _reporter(row: ClientRow) -> str:
    return f"registry {row.topic} {row.client}"
