"""One spelling for the many in which producers write a dataset's namespace and name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from metagate.lineage.statements import Ref

_SCHEMES = {
    "s3a": "s3",
    "s3n": "s3",
    "gcs": "gs",
    "abfs": "abfss",
    "wasb": "wasbs",
    "postgresql": "postgres",
    "mariadb": "mysql",
    "thrift": "hive",
}
_PORTS = {"hive": 9083, "kafka": 9092, "mssql": 1433, "mysql": 3306, "postgres": 5432}
_BUCKETS = frozenset({"s3", "gs", "abfss", "wasbs", "oss"})
_FILE_SYSTEMS = frozenset({"file", "hdfs", "viewfs", "dbfs"})
_STORAGE = _BUCKETS | _FILE_SYSTEMS
_NAMESPACE = re.compile(r"(?:(?:jdbc:)?([a-zA-Z][\w+.-]*):(?://|(?=/)|$))?([^/]*)/?(.*)", re.DOTALL)
_PORT = re.compile(r":\d*$")
_OPTIONS = re.compile(r"[?;].*", re.DOTALL)
_DEEPEST = 32


# There are few namespaces, and each name asks about its own several times.
@lru_cache(1_000)
def split_namespace(namespace: str) -> tuple[str, str]:
    """The system, such as `postgres://db:5432`, and whatever followed it after a slash."""
    match = _NAMESPACE.fullmatch(namespace)
    assert match
    scheme, host, rest = match.groups()
    if not scheme:
        return host or ("file" if rest else ""), rest
    scheme, host = _SCHEMES.get(scheme.lower(), scheme.lower()), host.lower()
    if scheme not in _STORAGE:
        # A connection's options may hold its password.
        host, rest = _OPTIONS.sub("", host), _OPTIONS.sub("", rest)
    if scheme not in _BUCKETS:
        host = host.rpartition("@")[2]
    if scheme in _FILE_SYSTEMS:
        # Spark leaves the name node's port out where Hive has it.
        host = _PORT.sub("", host)
        if host in ("", "localhost") and scheme in ("file", "dbfs"):
            return scheme, rest
    elif scheme in _PORTS and not host.endswith("*") and not _PORT.search(host):
        host = f"{host}:{_PORTS[scheme]}"
    return f"{scheme}://{host}", rest


def scheme_of(system: str) -> str:
    return system.partition(":")[0]


def is_storage(system: str) -> bool:
    return scheme_of(system) in _STORAGE


def tidy(ref: Ref) -> Ref:
    """The namespace is then a system alone. A path is written as OpenLineage's naming rules have it."""
    system, rest = split_namespace(ref.namespace)
    joint = "." if scheme_of(system) in _PORTS else "/"
    name = rest.rstrip("/") + joint + ref.name if rest else ref.name
    if not is_storage(system):
        return Ref(system, name)
    path = "/".join(part for part in unquote(name).split("/") if part not in ("", "."))
    return Ref(system, path if path and scheme_of(system) in _BUCKETS else f"/{path}")


def of_location(location: str) -> Ref | None:
    """None for what is no path in a store of files."""
    ref = tidy(Ref(location, ""))
    return ref if is_storage(ref.namespace) else None


def whole(ref: Ref) -> Ref:
    """Of a tidy name: the dataset that it is a partition of, or a pattern in."""
    if is_storage(ref.namespace):
        for folder in folders(ref):
            last = folder.name.rpartition("/")[2]
            if "=" not in last and "*" not in last:
                return folder
    return ref


def folders(ref: Ref) -> Iterator[Ref]:
    """A tidy path, and then those above it. A bucket's root is above too much to mean one table."""
    yield ref
    parts = ref.name.split("/", _DEEPEST)
    for length in range(len(parts) - 1, 0, -1):
        if above := "/".join(parts[:length]):
            yield Ref(ref.namespace, above)
