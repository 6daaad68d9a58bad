"""Which asset a name in a statement stands for, as far as the configuration alone tells."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

from metagate.catalog.lineage.aliases import Aliases
from metagate.catalog.lineage.spellings import split_namespace, tidy, whole
from metagate.catalog.mount import canonical_path
from metagate.catalog.mounts import Wanted
from metagate.lineage.statements import OWN, Ref
from metagate.model import limits
from metagate.model.names import Case, Path, fold, format_name, parse_name
from metagate.model.roots import CLIENTS, EXTERNAL, JOBS, SUBJECTS, TOPICS, free_root
from metagate.store.inventory import id_of
from metagate.store.records import storable

_REMEMBERED = 20_000


class Names:
    """Any thread may use it. It calls no source."""

    def __init__(self) -> None:
        self._mounts: dict[str, tuple[str, Case]] = {}
        self._mounted = lru_cache(_REMEMBERED)(partial(self._find, Aliases({}, {}), ()))
        self.jobs, self.external = JOBS, EXTERNAL
        self.topics, self.subjects, self.clients = TOPICS, SUBJECTS, CLIENTS
        self.brokers: Sequence[str] = ()
        """The `kafka://` namespaces whose topics are the registry's. They count from the next `configure`."""
        self.catalogs: Mapping[str, str] = {}
        """Trino's, as `Aliases` takes them. They count from the next `configure`."""
        self.fingerprint = 0
        """The same for configurations that name alike, and 0 for none. Read it before asking for names."""

    def configure(self, wanted: Wanted) -> None:
        aliases = Aliases(wanted, self.catalogs)
        self._mounts = {
            fold(name): (name, settings.case or adapter.case) for name, (settings, adapter) in wanted.items()
        }
        self.jobs, self.external = free_root(JOBS, wanted), free_root(EXTERNAL, wanted)
        self.topics, self.subjects, self.clients = (
            free_root(root, wanted) for root in (TOPICS, SUBJECTS, CLIENTS)
        )
        brokers = sorted({broker for text in self.brokers for broker in _brokers_in(text)})
        self._mounted = lru_cache(_REMEMBERED)(partial(self._find, aliases, brokers))
        self.fingerprint = id_of(repr((sorted(self._mounts.values()), aliases.rules, *brokers)))

    @property
    def cases(self) -> dict[str, Case]:
        """By mount."""
        return dict(self._mounts.values())

    def canonical(self, path: Path) -> Path:
        """A name under no mount stays as it is."""
        mount = self._mounts.get(fold(path[0]))
        return canonical_path(*mount, path) if mount else path

    def of_job(self, ref: Ref) -> str:
        if ref.namespace != OWN:
            return _made_up(self.jobs, ref)
        top, *rest = parse_name(ref.name)
        return format_name((self.jobs, *rest)) if top == JOBS else self.of_dataset(ref)

    def of_dataset(self, ref: Ref) -> str:
        """`resolving.resolve` also knows locations and symlinks."""
        return self._mounted(ref) or _made_up(self.external, whole(tidy(ref)))

    def mounted(self, ref: Ref) -> str | None:
        return self._mounted(ref)

    def _find(self, aliases: Aliases, brokers: Sequence[str], ref: Ref) -> str | None:
        if ref.namespace == OWN:
            return format_name(self.canonical(parse_name(ref.name)))
        path = (self.topics, ref.name) if brokers and _is_topic_of(brokers, ref) else aliases.find(ref)
        if not path or len(path) > limits.NAME_DEPTH:
            return None
        name = format_name(self.canonical(path))
        return name if len(name) <= limits.NAME_LENGTH and "\x00" not in name else None


def _brokers_in(namespace: str) -> list[str]:
    """Producers give their whole list of bootstrap servers, or one of them."""
    scheme, _, hosts = namespace.partition("://")
    if scheme.lower() != "kafka":
        return []
    return [split_namespace(f"kafka://{host.strip()}")[0] for host in hosts.split(",")]


def _is_topic_of(brokers: Sequence[str], ref: Ref) -> bool:
    return bool(ref.name) and any(
        theirs.startswith(ours[:-1]) if ours.endswith("*") else theirs == ours
        for theirs in _brokers_in(ref.namespace)
        for ours in brokers
    )


def _made_up(top: str, ref: Ref) -> str:
    """Always a name that can be read back, whatever an event held."""
    parts = [storable(part) or "-" for part in (ref.namespace, ref.name)]
    if len(name := format_name((top, *parts))) <= limits.NAME_LENGTH:
        return name
    most = limits.NAME_LENGTH // 5
    return format_name((top, parts[0][:most], f"{parts[1][:most]}~{id_of(name):x}"))
