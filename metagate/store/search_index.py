"""One tantivy index in one folder. Everything here blocks.

Import it where it is first needed: a server with nothing to index never loads the library.
"""

import json
import struct
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import tantivy
from tantivy import Occur, Query

from metagate.store.search_clauses import (
    AllOf,
    Among,
    AnyOf,
    Clause,
    Field,
    Identified,
    Near,
    Pattern,
    Prefix,
    Term,
)

_HEAP_BYTES, _BLOCK_BYTES = 48_000_000, 2_048
_PARTS = ("fast", "fieldnorm", "idx", "pos", "store", "term")
_FOOTER = struct.Struct("<II")
_PIECE_BYTES = 1 << 20

Candidate = tuple[int, tantivy.DocAddress]
"""An asset's standing, and where its data is."""


class Damaged(Exception):
    """The index cannot be read."""


class Document(NamedTuple):
    id: int
    standing: int
    """What hits are ordered by, highest first. No two assets have the same."""
    usage: int
    words: Mapping[Field, str]
    """With spaces between them."""
    keys: Iterable[str]
    data: bytes


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("standing", fast=True)
    builder.add_integer_field("usage", fast=True)
    # Nothing is scored by how common a word is, which would tell of the assets that a principal cannot see.
    for name in ("name", "label", "text"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("key", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("data", stored=True)
    return builder.build()


_SCHEMA = _schema()


class _Reading:
    """Turns the library's errors into `Damaged`. As a generator it would cost as much as a read."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        # A panic in the library is not an `Exception`, and its class cannot be imported.
        if kind and (issubclass(kind, ValueError | OSError) or kind.__name__ == "PanicException"):
            raise Damaged(str(error)) from None


_READING = _Reading()


def _create(folder: Path) -> None:
    """Each candidate of a search is unpacked with its whole block, whose size the binding does not take."""
    tantivy.Index(_SCHEMA, str(folder))
    meta = json.loads((file := folder / "meta.json").read_bytes())
    meta["index_settings"]["docstore_blocksize"] = _BLOCK_BYTES
    file.write_text(json.dumps(meta))


def _open(folder: Path) -> tantivy.Index:
    with _READING:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        return index


def verify(folder: Path) -> None:
    """Compare each file with the checksum in its footer, which tantivy writes and does not look at."""
    try:
        for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
            deletes = [f"{segment['deletes']['opstamp']}.del"] if segment.get("deletes") else []
            for part in (*_PARTS, *deletes):
                _verify_file(folder / f"{segment['segment_id'].replace('-', '')}.{part}")
    except (OSError, ValueError, LookupError, TypeError, struct.error) as error:
        raise Damaged(repr(error)) from None


def _verify_file(path: Path) -> None:
    with path.open("rb") as file:
        file.seek(-_FOOTER.size, 2)
        length, _ = _FOOTER.unpack(file.read())
        size = file.seek(-_FOOTER.size - length, 2)
        wanted, found = json.loads(file.read(length))["crc"], 0
        file.seek(0)
        for start in range(0, size, _PIECE_BYTES):
            found = zlib.crc32(file.read(min(_PIECE_BYTES, size - start)), found)
    if found != wanted:
        raise Damaged(f"{path.name} does not match its checksum")


class IndexWriter:
    """Used by one thread. It makes the index if the folder has none."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        if not (folder / "meta.json").exists():
            _create(folder)
        self._index = _open(folder)
        self._writer = self._index.writer(_HEAP_BYTES, 1)

    def add(self, document: Document) -> None:
        made = tantivy.Document()
        made.add_integer("id", document.id)
        made.add_integer("standing", document.standing)
        made.add_integer("usage", document.usage)
        for field, words in document.words.items():
            made.add_text(field, words)
        for key in document.keys:
            made.add_text("key", key)
        made.add_bytes("data", document.data)
        self._writer.add_document(made)

    def remove(self, ids: list[int]) -> None:
        """Of those added before now."""
        self._writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "id", ids))

    def commit(self) -> None:
        self._writer.commit()


class IndexReader:
    """One commit of an index. Any thread may use it. Raises `Damaged`."""

    def __init__(self, folder: Path, earlier: "IndexReader | None" = None) -> None:
        """The files that an `earlier` reader of the folder has mapped need not be paged in again."""
        self._index: tantivy.Index = earlier._index if earlier else _open(folder)
        with _READING:
            if earlier:
                self._index.reload()
            self._searcher = self._index.searcher()

    def best(self, queries: Iterable[Query], limit: int) -> list[Candidate]:
        """Those that match all the queries, highest first."""
        parts = [(Occur.Must, query) for query in queries]
        query = parts[0][1] if len(parts) == 1 else Query.boolean_query(parts)
        with _READING:
            return self._searcher.search(query, limit, count=False, order_by_field="standing").hits

    def data(self, addresses: Iterable[tantivy.DocAddress]) -> list[bytes]:
        with _READING:
            return [found.get_first("data") or b"" for found in map(self._searcher.doc, addresses)]

    def count(self, field: Field, text: str) -> int:
        """About how many have the term. It takes no search."""
        with _READING:
            return self._searcher.doc_freq(field, text)

    def terms(self, field: Field, start: str, limit: int) -> list[str]:
        """Some of those that begin with `start`. It takes no search."""
        with _READING:
            return [term for term, _ in self._searcher.terms_with_prefix(field, start, limit=limit)]

    def usage(self) -> dict[int, int]:
        """By id, where it is not zero."""
        query = Query.range_query(_SCHEMA, "usage", tantivy.FieldType.Integer, 1, None)
        with _READING:
            searcher = self._searcher
            found = [address for _, address in self.best([query], max(1, searcher.num_docs))]
            ids, levels = (searcher.fast_field_values(field, found) for field in ("id", "usage"))
        return {int(number or 0): int(level or 0) for number, level in zip(ids, levels, strict=True)}


def compile_clause(clause: Clause) -> Query:
    """It serves for any index, and any number of times."""
    match clause:
        case Identified(number):
            return Query.term_query(_SCHEMA, "id", number, "basic")
        case Term(field, text) | Among(field, (text,)):
            return Query.term_query(_SCHEMA, field, text, "basic")
        case Prefix(field, text):
            return Query.fuzzy_term_query(_SCHEMA, field, text, 0, prefix=True)
        case Near(field, text, edits):
            return Query.fuzzy_term_query(_SCHEMA, field, text, edits)
        case Among(field, texts):
            return Query.term_set_query(_SCHEMA, field, list(texts))
        case Pattern(field, regex, otherwise):
            try:
                return Query.regex_query(_SCHEMA, field, regex)
            except ValueError:
                return compile_clause(otherwise)
        case AnyOf(parts):
            return Query.boolean_query([(Occur.Should, compile_clause(part)) for part in parts])
        case AllOf(parts, without):
            wanted = [(Occur.Must, compile_clause(part)) for part in parts]
            unwanted = [(Occur.MustNot, compile_clause(part)) for part in without]
            return Query.boolean_query((wanted or [(Occur.Must, Query.all_query())]) + unwanted)
