"""Which mounted asset a table in dbt or in SQL is, and its columns, as the server tells."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from metagate.lineage.statements import OWN, Ref
from metagate.model.errors import DeadlineExceeded, InvalidArgument, NotFound, Unavailable
from metagate.model.names import Case, Path, fold, format_name, parse_name
from metagate.model.roots import EXTERNAL, free_root
from metagate.v1.model_pb2 import Column, Principal

if TYPE_CHECKING:
    from metagate.client import Client

_USUAL_SCHEMAS = ("main", "public", "default", "dbo")
_THREADS = 4

T = TypeVar("T")


class MountedWarehouse:
    """`options` are `NAME` once, and `DATABASE=NAME` for other databases. `home` is the former's database."""

    def __init__(
        self,
        client: "Client",
        principal: Principal | None,
        options: Sequence[str],
        *,
        home: str | None = None,
        schema: str | None = None,
    ) -> None:
        self.warnings: dict[str, None] = {}
        self.lacks_schema = False
        """Whether a table was named without a schema, and none could be assumed."""
        self._client, self._principal, self._home, self._schema = client, principal, home, schema
        self._mounts = {mount.name: mount for mount in client.list_mounts(principal=principal)}
        plain = [one for one in options if "=" not in one]
        if len(plain) != 1:
            raise InvalidArgument("give --mount NAME once, and --mount DATABASE=NAME for any other database")
        self.mount = self._known(plain[0])
        self._databases = {fold(name): name for name in self._mounts}
        if home is not None:
            self._databases[fold(home)] = self.mount
        for database, _, name in (one.rpartition("=") for one in options if "=" in one):
            self._databases[fold(database)] = self._known(name)
        self._children: dict[Path, dict[str, list[str]]] = {}
        self._spelled: dict[tuple[Path, str], str] = {}
        self._columns: dict[Ref, Sequence[Column]] = {}
        self._down: set[str] = set()

    def name(self, parts: Sequence[str]) -> Ref:
        *above, table = parts
        schema = above.pop() if above else self._default_schema()
        database = ".".join(above)
        mount = self._databases.get(fold(database)) if above else self.mount
        if not mount and self._home is None and fold(schema) in self._listed((self.mount,)):
            mount = self.mount
        if mount:
            return Ref(OWN, format_name(self._below(self._below((mount,), schema), table)))
        path = self._below((self.root(EXTERNAL),), database)
        self.warnings[
            f"the database {path[1]} is under no mount, so its tables are named {format_name(path)}.*; "
            f"if it is mounted, give --mount {path[1]}=NAME"
        ] = None
        return Ref(OWN, format_name(self._below(path, f"{schema}.{table}")))

    @property
    def mounts(self) -> Collection[str]:
        return self._mounts.keys()

    def root(self, wanted: str) -> str:
        return free_root(wanted, self._mounts)

    def columns(self, table: Ref) -> Sequence[Column]:
        if table not in self._columns:
            path, columns = parse_name(table.name), None
            if table.namespace == OWN and fold(path[-1]) in self._listed(path[:-1]):
                get = self._client.get_asset
                columns = self._ask(path, lambda: get(table.name, principal=self._principal).asset.columns)
            self._columns[table] = list(columns or ())
        return self._columns[table]

    def fetch(self, tables: Iterable[Ref]) -> None:
        """Ahead of their use, a few at a time."""
        with ThreadPoolExecutor(_THREADS) as threads:
            list(threads.map(self.columns, dict.fromkeys(tables)))

    def _known(self, name: str) -> str:
        alike = [one for one in self._mounts if fold(one) == fold(name)]
        if not alike:
            known = f"there are: {', '.join(self._mounts)}" if self._mounts else "there is none"
            raise NotFound(f'no mount is named "{name}"; {known}')
        return alike[0]

    def _default_schema(self) -> str:
        if self._schema:
            return self._schema
        listed = self._listed((self.mount,))
        usual = list(listed) if len(listed) == 1 else [one for one in _USUAL_SCHEMAS if one in listed]
        if not usual:
            self.lacks_schema = True
            raise InvalidArgument("no schema")
        return usual[0]

    def _below(self, parent: Path, name: str) -> Path:
        """As the source spells it, since an engine may fold a name that the mount does not."""
        if parent[0] in self._mounts and self._mounts[parent[0]].case == Case.INSENSITIVE:
            return (*parent, fold(name))
        alike = self._listed(parent).get(fold(name), [])
        if alike:
            return (*parent, name if name in alike else alike[0])
        return (*parent, self._spelled.setdefault((parent, fold(name)), name))

    def _listed(self, parent: Path) -> dict[str, list[str]]:
        """By folded name."""
        if parent not in self._children:
            found: dict[str, list[str]] = {}
            if parent and parent[0] in self._mounts:
                children = self._client.list_children
                listing = self._ask(
                    parent, lambda: list(children(format_name(parent), principal=self._principal))
                )
                for name in (parse_name(child.name)[-1] for child in listing or ()):
                    found.setdefault(fold(name), []).append(name)
            self._children[parent] = found
        return self._children[parent]

    def _ask(self, path: Path, call: Callable[[], T]) -> T | None:
        try:
            return None if path[0] in self._down else call()
        except NotFound:
            return None
        except (Unavailable, DeadlineExceeded) as error:
            self._down.add(path[0])
            self.warnings[
                f"the schemas of {path[0]} could not be read, so lineage may be coarser: {error}"
            ] = None
            return None
