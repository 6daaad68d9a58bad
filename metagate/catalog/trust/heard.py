"""Putting what events say of the data into the store, many events at a time. Everything here blocks.

A row belongs to a dataset as events name it. So most events need no name resolved, and when a name comes to
mean another asset, the graph's upkeep moves the row there.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Raw

from metagate.catalog.lineage.names import Names
from metagate.catalog.lineage.resolving import MOST_NAMES, Known, resolve
from metagate.catalog.trust.evidence import Evidence, Result, Write, decode, encode
from metagate.lineage.signals import Progress, Signal, advance
from metagate.lineage.statements import Ref
from metagate.model.errors import InvalidArgument
from metagate.store import trust
from metagate.store.inventory import id_of
from metagate.store.transaction import Transaction

News = tuple[int, Raw, Write | str | list[Result]]
"""A dataset's key and names, and a write, or the id of a run that wrote nothing after all, or results."""

_read_names = msgspec.msgpack.Decoder(tuple[Ref, ...]).decode


def hear(runs: list[Progress], signal: Signal, news: list[News]) -> None:
    """Changes `runs`, which are those of the signal's job, and adds to `news`."""
    progress, decided = advance(runs, signal)
    source, job = signal.source, signal.job
    for one in decided:
        if one.is_written and progress.has_succeeded:
            write = Write(
                progress.completed, source, signal.run, one.rows, one.size, progress.is_guessed, job
            )
            news.append((one.key, one.names, write))
        elif progress.completed:
            news.append((one.key, one.names, signal.run))
    # Checks count however their run ends, since it often fails because of them.
    for one, assertions in signal.checked:
        news.append((one.key, one.names, [Result(*each, signal.time, source, job) for each in assertions]))


def record_news(transaction: Transaction, names: Names, news: Sequence[News], now: float) -> None:
    """Any number of times."""
    naming, assets, said = names.fingerprint, {}, {}
    for key, asset, data in trust.evidence_by_id(transaction, {one[0] for one in news}):
        assets[key], said[key] = asset, decode(data)
    unnamed: dict[int, Raw] = {}
    for key, known, item in news:
        if (evidence := said.get(key)) is None:
            evidence = said[key] = Evidence(naming=-1)
        if evidence.naming != naming:
            evidence.naming, unnamed[key] = naming, known
        evidence.time = now
        if isinstance(item, Write):
            evidence.add_write(item)
        elif isinstance(item, str):
            evidence.retract_write(item)
        else:
            evidence.add_results(item)
    if unnamed:
        datasets = {key: _read_names(known)[:MOST_NAMES] for key, known in unnamed.items()}
        found = _resolved(transaction, names, datasets.values())
        assets.update({key: found[known] for key, known in datasets.items() if known in found})
    trust.put_evidence(transaction, [(key, asset, encode(said[key])) for key, asset in assets.items()])


def _resolved(transaction: Transaction, names: Names, datasets: Iterable[Known]) -> dict[Known, int]:
    """One name that cannot be read must not hold up the inbox."""
    readable = []
    for known in datasets:
        with suppress(InvalidArgument):
            for ref in known:
                names.mounted(ref)
            readable.append(known)
    return {known: id_of(one.name) for known, one in resolve(transaction, names, readable).items()}
