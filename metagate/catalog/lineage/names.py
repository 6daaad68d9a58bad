"""Which asset a name in a statement stands for, as far as the configuration alone tells."""

from collections.abc import Mapping
from functools import lru_cache, partial

from metagate.catalog.lineage.aliases import Aliases
from metagate.catalog.lineage.spellings import tidy, whole
from metagate.catalog.mount import canonical_path
from metagate.catalog.mounts import Wanted
from metagate.lineage.statements import OWN, Ref
from metagate.model import limits
from metagate.model.names import Case, Path, fold, format_name, parse_name
from metagate.model.roots import EXTERNAL, JOBS, free_root
from metagate.store.inventory import id_of

_REMEMBERED = 20_000


class Names:
    """Any thread may use it. It calls no source."""

    def __init__(self) -> None:
        self._mounts: dict[str, tuple[str, Case]] = {}
        self._mounted = lru_cache(_REMEMBERED)(partial(self._find, Aliases({}, {})))
        self.jobs, self.external = JOBS, EXTERNAL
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
        self._mounted = lru_cache(_REMEMBERED)(partial(self._find, aliases))
        self.fingerprint = id_of(repr((sorted(self._mounts.values()), aliases.rules)))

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

    def _find(self, aliases: Aliases, ref: Ref) -> str | None:
        if ref.namespace == OWN:
            return format_name(self.canonical(parse_name(ref.name)))
        path = aliases.find(ref)
        if not path or len(path) > limits.NAME_DEPTH:
            return None
        name = format_name(self.canonical(path))
        return name if len(name) <= limits.NAME_LENGTH and "\x00" not in name else None


def _made_up(top: str, ref: Ref) -> str:
    """Always a name that can be read back, whatever an event held."""
    parts = [part.replace("\x00", "\ufffd") or "-" for part in (ref.namespace, ref.name)]
    if len(name := format_name((top, *parts))) <= limits.NAME_LENGTH:
        return name
    most = limits.NAME_LENGTH // 5
    return format_name((top, parts[0][:most], f"{parts[1][:most]}~{id_of(name):x}"))
