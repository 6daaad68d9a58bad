"""One call: whom it is for, and the one place where a ruling is recorded and takes effect."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from hmsclient.genthrift.hive_metastore.ttypes import MetaException
from thrift.Thrift import TApplicationException

from metagate.adapters.hive.replies import stored_table
from metagate.adapters.metastore import read_table
from metagate.catalog.caller import Caller
from metagate.catalog.engines import guard
from metagate.catalog.engines.judge import ALLOWED, DENIED, Judge, Judges
from metagate.catalog.engines.metastore import rulings, upstream
from metagate.catalog.engines.metastore.places import Place
from metagate.catalog.engines.metastore.rulings import Ruling
from metagate.catalog.engines.naming import Naming
from metagate.catalog.governance.invalidations import Invalidations
from metagate.catalog.governance.writer import Writer
from metagate.catalog.links import learn_links
from metagate.catalog.mount import Mount
from metagate.catalog.pacing import Turn, by_size
from metagate.model.errors import FailedPrecondition, NotFound, PermissionDenied, Unavailable
from metagate.model.names import Path
from metagate.model.types import column_types

_COLUMN_BYTES = 40


class Client(NamedTuple):
    """Whom a connection is answered for."""

    user: str
    groups: tuple[str, ...]
    enforcing: bool
    """Whether its engine applies masks, row filters and column denies by itself."""


@dataclass
class Visit:
    method: str
    arguments: Any
    needs: Sequence[str]
    """Any one of these actions is enough."""
    client: Client
    caller: Caller
    judges: Judges
    shadow: bool
    naming: Naming
    catalogs: Collection[str]
    """Trino's names for this door."""
    invalidations: Invalidations
    writer: Writer
    judge: Judge | None = None
    """Stays None in shadow mode if the policy cannot be asked."""
    about: Path = ()
    recorded: bool = False
    listed: int = 0
    withheld: int = 0
    """How many of the names `listed` the policy hides, in shadow mode too."""

    async def open(self) -> None:
        with self._needing_policy():
            user, groups, _ = self.client
            self.judge = await self.judges.open(self.caller, user, groups, shadow=self.shadow)

    async def learn(self, mount: Mount, paths: Iterable[Path]) -> None:
        """Between reading names and judging them, since a link carries its target's restrictions."""
        with self._needing_policy():
            await learn_links(self.judges.state, mount, paths, self.caller.deadline)
        # The policy may also have changed during the wait for the source.
        await self.open()

    def sees(self, path: Path) -> bool:
        return self.shadow or (self.judge is not None and rulings.sees(self.judge, path))

    def lists(self, path: Path) -> bool:
        """Like `sees`, for a name that counts in the record of a listing."""
        self.listed += 1
        with self._needing_policy():
            if self.judge and not rulings.sees(self.judge, path):
                self.withheld += 1
                return self.shadow
        return True

    def finish(self) -> None:
        """Record a call that was answered without a ruling."""
        if self.judge and not self.recorded:
            # Hiding any counts as a denial, so that shadow mode tells whose listings would shrink.
            reason = f"a listing: {self.listed - self.withheld:,} of {self.listed:,} shown"
            self.judge.record("describe", self.about, DENIED if self.withheld else ALLOWED, None, reason)

    async def visible(self, database: Place, names: Iterable[str]) -> list[str]:
        """Those of a database's tables that show."""
        tables = [database.holding(name) for name in names if name]
        await self.learn(database.mount, [database.path, *(table.path for table in tables)])
        shown, turn = [], Turn()
        for table in tables:
            if table.is_served() and self.lists(table.path):
                shown.append(table.table)
            if turn.is_over():
                await turn.pass_on()
        return shown

    def approach(self, place: Place) -> None:
        """Before the source is asked, so that a hidden name and an absent one give the same answer."""
        self.about = place.path
        if not self.sees(place.path):
            self.settle(place, lambda judge: rulings.on_sight(judge, place.path, self.needs[0]))

    def settle(self, place: Place, rule: Callable[[Judge], Ruling]) -> None:
        """Record the ruling, and raise if it refuses."""
        ruling = None
        with self._needing_policy():
            ruling = self.judge and rule(self.judge)
        if not (self.judge and ruling):
            return
        self.recorded = True
        self.judge.record(ruling.action, ruling.path, ruling.verdict, ruling.types, ruling.reason)
        if not (ruling.verdict.allowed or self.shadow):
            raise place.absent() if ruling.hidden else PermissionDenied(ruling.refusal())

    async def settle_guarded(
        self, place: Place, rule: Callable[[Judge], Ruling], gate: Callable[[Judge], guard.Judgement]
    ) -> None:
        """Like `settle`. Where the mount has a guard, what the policy allows must pass the gate too."""
        found = guard.Finding()
        with self._needing_policy():
            if place.mount.settings.guard and self.judge and rule(self.judge).verdict.allowed:
                # Trino calls under its own name, and shows the answer to a user who may see less.
                anonymous = self.client.enforcing and bool(self.catalogs)
                found = await guard.find(gate(self.judge), anonymous=anonymous)

        def guarded(judge: Judge) -> Ruling:
            ruling = rule(judge)
            verdict = DENIED if found.refused else ruling.verdict
            return ruling._replace(verdict=verdict, reason=found.reason or ruling.reason)

        self.settle(place, guarded)

    async def database(self, place: Place) -> Any:
        """From the source, undecided."""
        try:
            return await upstream.read(
                place.mount, place.path, lambda source: source.database(place.database)
            )
        except NotFound:
            raise place.holding("").absent() from None

    async def table(self, place: Place) -> Any:
        """From the source, undecided. This also proves that the source reads the name as the door does."""
        self.approach(place)
        try:
            found = await upstream.read(
                place.mount, place.path, lambda source: source.table(place.database, place.table)
            )
        except NotFound:
            raise place.absent() from None
        await self.learn(place.mount, [place.path])
        return found

    def on_table(
        self, judge: Judge, place: Place, types: dict[str, str], needs: Sequence[str] = ()
    ) -> Ruling:
        return rulings.on_table(
            judge, needs or self.needs, place.path, types, enforcing=self.client.enforcing
        )

    async def admit(self, place: Place, table: Any, needs: Sequence[str] = ()) -> None:
        types = await types_of(table)
        self.settle(place, lambda judge: self.on_table(judge, place, types, needs))

    def require_writable(self, place: Place) -> None:
        self.approach(place)
        if not upstream.is_hive(place.mount):
            raise FailedPrecondition(
                f"{place.shown} is in a {place.mount.settings.adapter} mount, which is read-only here; "
                "only Hive mounts take writes"
            )

    async def write(self, place: Place, *others: Place) -> Any:
        """Send the call as its arguments now stand."""
        changed = True
        try:
            return await upstream.send(
                place.mount, place.path, self.method, *upstream.values_of(self.arguments)
            )
        except Exception as error:
            # Hive's own failures may come after part of the work.
            changed = isinstance(error, upstream.OutcomeUnknown | MetaException | TApplicationException)
            raise
        finally:
            for path in {each.path for each in (place, *others)} if changed else ():
                await self.invalidations.after_write(path, self.caller)

    def _needing_policy(self) -> AbstractContextManager[None]:
        return suppress(Unavailable) if self.shadow else nullcontext()


async def types_of(table: Any) -> dict[str, str]:
    """The real columns, for which the stored ones may only stand in."""
    stored = stored_table(table)
    size = _COLUMN_BYTES * len(stored.columns) + sum(
        map(len, [stored.view_text, *stored.parameters.values()])
    )
    asset = await by_size(size, read_table, stored)
    in_doubt = asset.warnings or len(asset.columns) <= len(asset.partition_keys)
    return column_types(asset) | ({rulings.UNKNOWN_COLUMNS: ""} if in_doubt else {})
