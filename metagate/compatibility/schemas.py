"""Parses Avro, JSON Schema and Protobuf, and says why a new version cannot follow the earlier ones."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from itertools import islice

from cachetools import LRUCache, cached

from metagate.compatibility.comparison import FINDINGS, NESTING, Budget, Check, Finding, Reading, TooIntricate
from metagate.compatibility.modes import Mode
from metagate.formats.expansion import UnreadableSchema
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.v1.model_pb2 import Column
from metagate.v1.verdict_pb2 import SchemaText, Violation

SCHEMA_CHARACTERS = 4_000_000
REFERENCES = 1_000
STEPS = 1_000_000

_STEPS_A_VERSION = 50_000
_MOST_STEPS = 5_000_000
_TITLES = {"avro": "Avro", "json_schema": "JSON Schema", "protobuf": "Protobuf"}
_OTHER_MODE = {
    "backward": " The mode forward{} allows the change, if upgraded consumers never read old data.",
    "forward": " The mode backward{} allows the change, if consumers are upgraded first.",
}
_CACHED_CHARACTERS = 4_000_000
_LEAST_CACHED = 4_000


@dataclass(frozen=True)
class Parsed:
    format: str
    version: int
    _digest: bytes = field(repr=False)
    _reading: Reading = field(repr=False)

    @property
    def canonical(self) -> str:
        """Equal for two spellings of one schema. It does not cover the text of the references."""
        return self._reading.canonical

    @cached_property
    def columns(self) -> list[Column]:
        return deepcopy(self._reading.columns)

    @property
    def text(self) -> str:
        """The schema as it was given, but Avro without comments, and a descriptor as .proto text."""
        return self._reading.text

    @property
    def serialized(self) -> str:
        """For Protobuf, the FileDescriptorProto in base64. For the others, the text."""
        return self._reading.serialized


def parse(schema: SchemaText) -> Parsed:
    """Blocks, since Protobuf may run protoc. Recent results are remembered."""
    if schema.format not in _TITLES:
        raise InvalidArgument(f'"{schema.format[:40]}" is no schema format; use {", ".join(_TITLES)}')
    limits.require_within("references", len(schema.references), REFERENCES)
    limits.require_within("characters in the schema and its references", _size(schema), SCHEMA_CHARACTERS)
    content = SchemaText(format=schema.format, text=schema.text, references=schema.references)
    digest = hashlib.sha256(content.SerializeToString(deterministic=True)).digest()
    try:
        return Parsed(schema.format, schema.version, digest, _read(digest, schema)[0])
    except UnreadableSchema as error:
        cause = str(error)
    except RecursionError:
        cause = f"it nests too deeply; the limit is {NESTING} levels"
    raise InvalidArgument(f"the schema could not be read as {_TITLES[schema.format]}: {cause}")


def violations(mode: Mode, proposal: Parsed, earlier: Sequence[Parsed]) -> list[Violation]:
    """`earlier` is oldest first. What breaks with several versions is given once, for the newest."""
    findings = list(_findings(mode, proposal, earlier))
    # The other mode is named only when it is known to let the whole change through.
    one_way = mode.backward and mode.forward and len({rule for rule, _, _ in findings}) == 1
    one_way = one_way and not any(finding.unjudged for _, _, finding in findings)
    found: dict[tuple[str, str, str], Violation] = {}
    for rule, version, (path, cause, fix, unjudged, mode_helps) in findings:
        name = ".".join(path)[: limits.NAME_LENGTH]
        if one_way and mode_helps:
            fix += _OTHER_MODE[rule].format("_transitive" * mode.transitive)
        found.setdefault(
            (name, rule, cause),
            Violation(field=name, rule=rule, cause=cause, fix=fix, version=version, unjudged=unjudged),
        )
    return sorted(found.values(), key=lambda violation: violation.unjudged)[:FINDINGS]


def _size(schema: SchemaText) -> int:
    return len(schema.text) + sum(len(name) + len(text) for name, text in schema.references.items())


@cached(
    LRUCache(_CACHED_CHARACTERS, getsizeof=lambda entry: entry[1]),
    key=lambda digest, schema: digest,
    lock=threading.Lock(),
)
def _read(digest: bytes, schema: SchemaText) -> tuple[Reading, int]:
    text = schema.text.removeprefix("\ufeff")
    if not text.strip():
        raise UnreadableSchema("it is empty")
    references = sorted((name, each.removeprefix("\ufeff")) for name, each in schema.references.items())
    # Each format's library is slow to import, and most processes need none.
    reading: Reading = import_module(f"{__package__}.{schema.format}.parsing").read(text, references)
    if len(reading.columns) > limits.COLUMNS:
        raise UnreadableSchema(f"it has more than {limits.COLUMNS:,} fields")
    spelled_out = sum(column.ByteSize() for column in reading.columns) // 10
    return reading, max(_size(schema) + spelled_out, _LEAST_CACHED)


def _findings(mode: Mode, proposal: Parsed, earlier: Sequence[Parsed]) -> Iterator[tuple[str, int, Finding]]:
    rules = ["backward"] * mode.backward + ["forward"] * mode.forward
    compared = earlier if mode.transitive else earlier[-1:]
    budget = Budget(min(STEPS + _STEPS_A_VERSION * (len(compared) - 1), _MOST_STEPS))
    for old in reversed(compared):
        for rule in rules if old._digest != proposal._digest else []:
            check = Check(rule == "backward", mode.transitive, budget)
            try:
                for finding in islice(_compare(old, proposal, check), FINDINGS):
                    yield rule, old.version, finding
            except (TooIntricate, RecursionError) as error:
                limit = error if isinstance(error, TooIntricate) else f"{NESTING} levels"
                cause = f"The comparison passed its limit of {limit}, so the change cannot be judged."
                fix = "Split the schema, nest fewer alternatives, or compare with fewer versions."
                yield rule, old.version, Finding((), cause, fix, unjudged=True)
                return


def _compare(old: Parsed, new: Parsed, check: Check) -> Iterator[Finding]:
    if old.format != new.format:
        was, now = _TITLES[old.format], _TITLES[new.format]
        cause = f"The format changes from {was} to {now}, so {check.harm}."
        yield Finding((), cause, f"Keep {was} here, and publish the {now} data to a new topic.")
    else:
        reader, writer = (new, old) if check.backward else (old, new)
        yield from new._reading.compare(reader._reading.model, writer._reading.model, check)
