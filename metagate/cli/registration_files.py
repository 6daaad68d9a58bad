"""The files that `register` reads. They are checked as a whole before anything is sent."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from metagate.catalog.lineage.names import Names
from metagate.catalog.registration.claims import claim_of, label
from metagate.catalog.registration.definitions import checked_kind, misfits, unknown
from metagate.cli.registration_schema import AssetEntry, DependencyEntry, KindEntry, RegistrationFile
from metagate.formats.documents import MAX_PROBLEMS, Document, Place
from metagate.formats.fields import normal_key
from metagate.formats.yaml_values import Unquoted
from metagate.model.errors import InvalidArgument, InvalidFile
from metagate.model.names import fold
from metagate.v1.model_pb2 import Asset, Column
from metagate.v1.registration_pb2 import Dependency, Kind, Registration

_Spot = tuple[Document, Place]

_FIELD = re.compile(r"([\w.\[\]-]+): ")
_FILE_KEYS = {"comment": "description", "declared_owner": "owner"}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_EXACT_INTEGERS = 2**53


class RegistrationFiles:
    def __init__(self, paths: Sequence[Path], deploy: str | None) -> None:
        self.deploy = deploy or ""
        self.kinds: dict[str, Kind] = {}
        self._entries: dict[str, AssetEntry] = {}
        self._spots: dict[tuple[str, str], _Spot] = {}
        problems: list[str] = []
        for path in dict.fromkeys(paths):
            try:
                problems += self._read(Document(path))
            except InvalidFile as error:
                problems += error.problems
        _refuse(problems)

    def registrations(self, known: Iterable[Kind]) -> list[Registration]:
        """`known` are the server's kinds, which say whether `2` is a number or text."""
        kinds, made, problems = {kind.name: kind for kind in known} | self.kinds, [], []
        ends = {("", name): entry.kind for name, entry in self._entries.items()}
        for position, (name, entry) in enumerate(self._entries.items()):
            try:
                if entry.kind not in kinds:
                    raise InvalidArgument(f"kind: {unknown('kind', entry.kind, kinds)}")
                made.append(_registration(entry, kinds[entry.kind]))
                faults = list(
                    misfits(claim_of(made[-1], position, Names()).registration, kinds[entry.kind], ends)
                )
            except InvalidArgument as error:
                faults = [str(error).removeprefix(label(name)).removeprefix(f"assets[{position}]: ")]
            problems += [self._problem(name, fault) for fault in faults]
            if len(problems) >= MAX_PROBLEMS:
                break
        _refuse(problems)
        return made

    def located(self, error: InvalidArgument) -> InvalidArgument:
        """The server's refusal, with the file and the line of each asset that it names."""

        def place(line: str) -> str:
            name = next((one for one in self._entries if fold(line).startswith(fold(label(one)))), None)
            return line if name is None else self._problem(name, line[len(label(name)) :])

        return InvalidFile([place(line) for line in str(error).split("\n")])

    def _read(self, document: Document) -> Iterator[str]:
        data = document.data
        if data is None:
            # Or a file that was cut short would have `--prune` take back everything.
            yield f'{document.path}: the file is empty; write "assets: []" to register nothing'
        elif isinstance(data, list):
            for position, item in enumerate(data):
                yield from self._add(document, (position,), document.validate(AssetEntry, item, (position,)))
        elif isinstance(data, dict) and not {"name", "kind"}.isdisjoint(map(normal_key, data)):
            yield from self._add(document, (), document.validate(AssetEntry, data))
        else:
            file = document.validate(RegistrationFile, data)
            if not file.model_fields_set - {"deploy"}:
                yield f'{document.path}: the file has no assets; write "assets: []" to register nothing'
            if file.deploy and self.deploy not in ("", file.deploy):
                yield document.problem(
                    ("deploy",), f'is "{file.deploy}", but this run is for "{self.deploy}"'
                )
            self.deploy = self.deploy or file.deploy
            for position, kind in enumerate(file.kinds):
                yield from self._add(document, ("kinds", position), kind)
            for position, asset in enumerate(file.assets):
                yield from self._add(document, ("assets", position), asset)

    def _add(self, document: Document, place: Place, entry: AssetEntry | KindEntry) -> Iterator[str]:
        key = ("asset" if isinstance(entry, AssetEntry) else "kind", entry.name)
        if first := self._spots.get(key):
            yield f"{document.locate(place)}: {' '.join(key)} is already given at {first[0].locate(first[1])}"
            return
        self._spots[key] = document, place
        if isinstance(entry, AssetEntry):
            self._entries[entry.name] = entry
            return
        try:
            self.kinds[entry.name] = checked_kind(Kind(**entry.model_dump()))
        except InvalidArgument as error:
            yield f"{document.locate(place)}: {error}"

    def _problem(self, name: str, fault: str) -> str:
        """`fault` may start with a field, such as `reads[0].name: `."""
        document, place = self._spots["asset", name]
        if field := _FIELD.match(fault):
            text = field[1]
            if not text.startswith("attributes"):
                text = re.sub(r"\w+$", lambda last: _FILE_KEYS.get(last[0], last[0]), text)
            steps = [int(step) if step.isdecimal() else step for step in re.findall(r"[\w-]+", text)]
            place, fault = (*place, *steps), f"{text}: {fault[field.end() :]}"
        return f"{document.locate(place)}: {label(name) if name else ''}{fault}"


def _refuse(problems: Sequence[str]) -> None:
    if problems:
        raise InvalidFile(problems[:MAX_PROBLEMS])


def _registration(entry: AssetEntry, kind: Kind) -> Registration:
    asset = Asset(
        name=entry.name,
        kind=entry.kind,
        comment=entry.description,
        declared_owner=entry.owner,
        location=entry.location,
        tags=entry.tags,
        columns=[
            Column(
                name=one.name, type=one.type, nullable=one.nullable, comment=one.description, tags=one.tags
            )
            for one in entry.columns
        ],
    )
    types = {attribute.name: attribute.type for attribute in kind.attributes}
    for name, value in entry.attributes.items():
        try:
            if value is not None:
                asset.attributes[name] = _typed(value, types.get(name, ""))
        except (ValueError, OverflowError) as error:
            why = "holds half of a surrogate pair" if isinstance(error, UnicodeError) else error
            raise InvalidArgument(f"attributes.{name}: {why}") from None
    reads, writes = _dependencies(entry.reads), _dependencies(entry.writes)
    registration = Registration(asset=asset, reads=reads, writes=writes, definition=entry.definition)
    if entry.frequency:
        # One that the message cannot hold is still refused as too long.
        registration.frequency.FromMilliseconds(round(min(entry.frequency, 1e11) * 1000))
    return registration


def _dependencies(entries: Iterable[DependencyEntry]) -> list[Dependency]:
    return [Dependency(**entry.model_dump()) for entry in entries]


def _typed(value: Any, declared: str) -> Any:
    """YAML's scalars come as text. With no declared type, only what reads back the same is a number."""
    if isinstance(value, Mapping):
        return {str(key): _typed(item, "") for key, item in value.items()}
    if isinstance(value, list) or declared == "list":
        items = value if isinstance(value, list) else [value]
        return [_typed(item, "string" if declared == "list" else "") for item in items]
    if isinstance(value, str):
        text = str(value)
        if declared == "boolean" or (not declared and isinstance(value, Unquoted)):
            value = _BOOLEANS.get(text.lower(), text)
            with suppress(ValueError):
                if not declared and abs(number := json.loads(text)) < _EXACT_INTEGERS and str(number) == text:
                    value = number
        elif declared in ("integer", "number") and _NUMBER.fullmatch(text):
            value = float(text)
        else:
            value = text
    if isinstance(value, int | float) and declared != "number" and abs(value) >= _EXACT_INTEGERS:
        raise ValueError("this number is too large to be kept exactly; make it a string")
    return value
