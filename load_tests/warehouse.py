"""A seeded inventory under the workload's schemas, and what people would search it for.

Words are drawn by Zipf's law: the commonest are in most tables, and thousands are in a few.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import accumulate, islice, product
from pathlib import Path

from load_tests.workload import MOUNTS, SCHEMAS, TABLES, Json
from metagate.catalog.inventory.sightings import REGISTRATION
from metagate.store import inventory
from metagate.store.records import Intent
from metagate.store.store import Store
from metagate.v1.model_pb2 import Asset, Column

_COMMON = """customer order user account product payment event session invoice date status amount email
price item address daily created updated country campaign shipment revenue device click subscription refund
inventory supplier employee contract balance currency region store channel discount ticket message review
transaction forecast budget vendor partner warehouse delivery category segment score phone cost history
snapshot summary monthly staging archive ledger policy claim booking driver route asset license quota"""
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
_RARE_WORDS, _COLUMN_NAMES, _TEAMS = 30_000, 50_000, 200
_KINDS = ["table"] * 16 + ["view", "view", "topic", "dashboard"]
_EVERY_TABLE_HAS = ("id", "created_at")
_AT_ONCE = 20_000


class Warehouse:
    def __init__(self, assets: int, seed: int = 4) -> None:
        self.size = assets
        self._rng = rng = random.Random(seed)
        rare = ("".join(rng.choices(_SYLLABLES, k=rng.randint(2, 5))) for _ in range(_RARE_WORDS))
        self._words = list(dict.fromkeys([*_COMMON.split(), *rare]))
        self._weights = list(accumulate(1 / (rank + 2) for rank in range(len(self._words))))
        names = ("_".join(self._some(rng.choice([1, 2, 2, 3]))) for _ in range(_COLUMN_NAMES))
        self._columns = [self._column(name) for name in dict.fromkeys(names) if name not in _EVERY_TABLE_HAS]
        self._column_weights = list(accumulate(1 / (rank + 5) for rank in range(len(self._columns))))
        self._always = b"".join(map(self._column, _EVERY_TABLE_HAS))
        self._names: list[str] = []

    def fill(self, file: Path) -> int:
        """Straight into a server's store, which is many times quicker than a crawl. Gives the revision."""
        store, rest = Store(file), self._assets()
        while some := list(islice(rest, _AT_ONCE)):
            with store.write(Intent("seed")) as transaction:
                inventory.put_sightings(transaction, REGISTRATION, {row.id: data for row, data in some})
                inventory.put_listed(transaction, [row for row, _ in some])
            self._names += (row.name for row, _ in some[:: max(1, len(some) // 100)])
        with closing(store), store.write(Intent("seed")) as transaction:
            transaction.logged = True
            return transaction.revision

    def wishes(self, count: int) -> list[Json]:
        """`SearchRequest`s without a principal. Call `fill` first."""
        rng = self._rng

        def word() -> str:
            return self._some(1)[0]

        def mistyped(text: str) -> str:
            at = rng.randrange(len(text) - 1)
            return text[:at] + text[at + 1] + text[at] + text[at + 2 :]

        def filters() -> Json:
            mount, team = f"m{rng.randrange(MOUNTS)}", f"team{rng.randrange(_TEAMS)}"
            choices = {"mounts": mount, "kinds": rng.choice(_KINDS), "owners": team, "tags": "pii"}
            return {key: [choices[key]] for key in rng.sample(list(choices), rng.randint(1, 2))}

        sorts: list[tuple[int, Callable[[], Json]]] = [
            (15, lambda: {"query": rng.choice(self._words[:20])}),
            (15, lambda: {"query": word()}),
            (15, lambda: {"query": word()[: rng.randint(3, 5)]}),
            (10, lambda: {"query": mistyped(word())}),
            (20, lambda: {"query": " ".join(self._some(rng.choice([2, 2, 3])))}),
            (10, lambda: {"query": rng.choice(self._names).rpartition(".")[2]}),
            (12, lambda: {"query": word()} | filters()),
            (3, filters),
        ]
        return [make() for _, make in rng.choices(sorts, [weight for weight, _ in sorts], k=count)]

    def _assets(self) -> Iterator[tuple[inventory.Listed, bytes]]:
        rng, taken = self._rng, set()
        for number in range(self.size):
            place, schema = divmod(number, MOUNTS * SCHEMAS)
            # One in ten has a name that the policy's rules and the decisions use.
            own = f"t{place // 10 % TABLES}" if place % 10 == 0 else "_".join(self._some(rng.randint(1, 4)))
            name = f"m{schema // SCHEMAS}.s{schema % SCHEMAS}.{own}"
            if (key := inventory.id_of(name)) in taken:
                key = inventory.id_of(name := f"{name}_v{place}")
            taken.add(key)
            kind, owner = rng.choice(_KINDS), f"team{(schema + rng.randrange(2)) % _TEAMS}"
            comment = " ".join(self._some(12)) if rng.random() < 0.3 else ""
            columns = rng.choices(self._columns, cum_weights=self._column_weights, k=rng.randint(2, 24))
            head = Asset(name=name, kind=kind, declared_owner=owner, comment=comment).SerializeToString()
            # Messages that are joined are merged.
            data = b"".join([head, self._always, *dict.fromkeys(columns)])
            yield inventory.Listed(key, name, kind, owner, REGISTRATION), data

    def _column(self, name: str) -> bytes:
        comment = " ".join(self._some(5)) if self._rng.random() < 0.1 else ""
        return Asset(columns=[Column(name=name, type="string", comment=comment)]).SerializeToString()

    def _some(self, count: int) -> list[str]:
        return self._rng.choices(self._words, cum_weights=self._weights, k=count)
