"""The parts of dbt's files that are read. One set of fields covers every version, since none was reused."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct, field

from metagate.formats.documents import Document
from metagate.model.errors import InvalidArgument, InvalidFile

OLDEST, NEWEST = 4, 12

Free = dict[str, Any] | None
T = TypeVar("T")


class DependsOn(Struct):
    nodes: list[str] | None = None


class Config(Struct):
    materialized: str | None = None
    meta: Free = None
    group: str | None = None


class Documented(Struct):
    name: str = ""
    description: str | None = None
    data_type: str | None = None


class Part(Struct):
    """An entity, a dimension or a measure."""

    name: str
    expr: str | int | float | bool | None = None
    agg_time_dimension: str | None = None
    non_additive_dimension: Any = None
    agg: str | None = None
    agg_params: Free = None


class Node(Struct):
    """Anything that has a unique id."""

    name: str
    resource_type: str = ""
    package_name: str = ""
    original_file_path: str | None = None
    description: str | None = None
    label: str | None = None
    tags: list[str] | str | None = None
    meta: Free = None
    config: Config | None = None
    depends_on: DependsOn | None = None
    # Relations.
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    source_name: str | None = None
    source_meta: Free = None
    columns: dict[str, Documented] | None = None
    language: str | None = None
    compiled_code: str | None = None
    compiled_sql: str | None = None
    # Tests.
    attached_node: str | None = None
    column_name: str | None = None
    test_metadata: Free = None
    # Exposures and groups.
    owner: Any = None
    type: str | None = None
    url: str | None = None
    maturity: str | None = None
    # Metrics up to v9.
    sql: str | None = None
    expression: str | None = None
    calculation_method: str | None = None
    window: Any = None
    timestamp: str | None = None
    filters: list[dict[str, Any]] | None = None
    dimensions: list[str | Part] | None = None
    # Metrics and semantic models from v10.
    type_params: Free = None
    filter: Any = None
    entities: list[Part] | None = None
    measures: list[Part] | None = None
    defaults: Free = None

    @property
    def parents(self) -> list[str]:
        return list(dict.fromkeys((self.depends_on and self.depends_on.nodes) or ()))

    @property
    def materialized(self) -> str:
        return (self.config and self.config.materialized) or ""


class _Metadata(Struct):
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None


class _Manifest(Struct):
    metadata: _Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node] | None = None
    exposures: dict[str, Node] | None = None
    metrics: dict[str, Node] | None = None
    semantic_models: dict[str, Node] | None = None
    groups: dict[str, Node] | None = None


class Found(Struct):
    name: str
    type: str | None = None
    index: float = 0


class _Table(Struct):
    columns: dict[str, Found] = field(default_factory=dict)


class _Catalog(Struct):
    nodes: dict[str, _Table]
    sources: dict[str, _Table] = field(default_factory=dict)


class _Timing(Struct):
    completed_at: str | None = None


class Result(Struct):
    unique_id: str
    status: str | None = None
    timing: list[_Timing] = field(default_factory=list)
    adapter_response: dict[str, Any] | None = None


class _Results(Struct):
    results: list[Result]
    args: dict[str, Any] | None = None

    @property
    def has_built(self) -> bool:
        """`compile` and `docs generate` give `success` too, and `--empty` builds without data."""
        args = self.args or {}
        return args.get("which") in ("run", "build", "seed", "snapshot", "retry") and not args.get("empty")


class Artifacts(NamedTuple):
    project: str
    adapter: str
    nodes: dict[str, Node]
    """By unique id, as the next two are."""
    columns: dict[str, list[Found]]
    results: dict[str, Result]
    warnings: list[str]
    has_built: bool = False
    """Whether `results` are of a command that writes data."""

    @property
    def database(self) -> str:
        """The one that most models are built in."""
        built = Counter(node.database or "" for node in self.nodes.values() if node.resource_type == "model")
        built = built or Counter(node.database for node in self.nodes.values() if node.database)
        return max(sorted(built), key=built.__getitem__, default="")


def read_artifacts(given: Path) -> Artifacts:
    """From a manifest, the folder that holds it, or the project whose `target` does."""
    places = (given, given / "manifest.json", given / "target" / "manifest.json")
    if not (path := next((one for one in places if one.is_file()), None)):
        fault = "holds no manifest.json; run `dbt compile` first" if given.is_dir() else "does not exist"
        raise InvalidArgument(f"{given} {fault}")
    data, version = _read(path, "manifest")
    if version < OLDEST:
        raise InvalidFile([f"{path}: this is manifest v{version}; use dbt 1.0 or later, which writes v4"])
    warnings = [f"{path} is manifest v{version}, and is read as v{NEWEST}"] if version > NEWEST else []
    manifest = _converted(path, data, _Manifest)
    nodes = dict(manifest.nodes)
    for section in ("sources", "exposures", "metrics", "semantic_models", "groups"):
        for key, node in (getattr(manifest, section) or {}).items():
            node.resource_type, nodes[key] = section.removesuffix("s"), node
    if not nodes:
        raise InvalidFile([f"{path}: it has no models, and would take back all that the project registered"])
    columns, results, has_built = {}, {}, False
    if (beside := path.with_name("catalog.json")).exists():
        catalog = _converted(beside, _read(beside, "catalog")[0], _Catalog)
        for key, table in (catalog.nodes | catalog.sources).items():
            # BigQuery lists the fields of a struct among the columns.
            own = (one for one in table.columns.values() if not _is_field(one.name, table.columns))
            columns[key] = sorted(own, key=lambda one: one.index)
    if (beside := path.with_name("run_results.json")).exists():
        ran = _converted(beside, _read(beside, "run-results")[0], _Results)
        results, has_built = {one.unique_id: one for one in ran.results}, ran.has_built
    adapter = manifest.metadata.adapter_type or ""
    return Artifacts(
        _project_name(manifest.metadata, nodes), adapter, nodes, columns, results, warnings, has_built
    )


def _is_field(name: str, columns: dict[str, Found]) -> bool:
    return "." in name and name.partition(".")[0] in columns


def _read(path: Path, kind: str) -> tuple[Any, int]:
    data = Document(path).data
    metadata = data.get("metadata") if isinstance(data, dict) else None
    stated = metadata.get("dbt_schema_version") if isinstance(metadata, dict) else None
    if not (version := re.search(rf"/{kind}/v(\d{{1,4}})\b", str(stated))):
        raise InvalidFile([f"{path}: this is not dbt's {kind}: metadata.dbt_schema_version does not say so"])
    return data, int(version[1])


def _converted(path: Path, data: Any, model: type[T]) -> T:
    try:
        return msgspec.convert(data, model)
    except msgspec.ValidationError as error:
        raise InvalidFile([f"{path}: this is not as dbt writes it: {error}"]) from None


def _project_name(metadata: _Metadata, nodes: dict[str, Node]) -> str:
    """Before v10 a manifest has only the name's MD5."""
    packages = Counter(node.package_name for node in nodes.values())
    for name in packages:
        if (
            hashlib.md5(name.encode(errors="replace"), usedforsecurity=False).hexdigest()
            == metadata.project_id
        ):
            return metadata.project_name or name
    return metadata.project_name or packages.most_common(1)[0][0]
