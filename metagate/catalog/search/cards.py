"""What the index keeps of an asset, so that a search reads neither the store nor a source."""

from collections.abc import Iterator

from google.protobuf.struct_pb2 import Value
from msgspec import Struct, msgpack

from metagate.formats.type_strings import read_type
from metagate.model.types import column_types
from metagate.v1.model_pb2 import Asset

TEXT_LENGTH = 4_096
"""Of a source's comment, or of all attributes together: how much is searched."""


class Card(Struct, array_like=True, gc=False):
    """Only its inherited owner depends on the log. Each mapping is by column, and has no empty value."""

    name: str
    kind: str
    witness: str
    declared_owner: str
    comment: str
    attributes: str
    tags: list[str]
    columns: list[str]
    types: dict[str, str]
    """Those that may have fields inside, as decisions take them."""
    fields: dict[str, list[str]]
    comments: dict[str, str]
    column_tags: dict[str, list[str]]
    inherited_owner: str = ""
    inherited_from: str = ""


write_card = msgpack.Encoder().encode
read_card = msgpack.Decoder(Card).decode


def card_of(name: str, witness: str, asset: Asset) -> Card:
    attributes = sorted(asset.attributes.fields.items()) if asset.HasField("attributes") else ()
    values = (text for key, value in attributes for text in (key, *_texts(value)))
    said = asset.declared_owner, asset.comment[:TEXT_LENGTH], " ".join(values)[:TEXT_LENGTH]
    card = Card(name, asset.kind, witness, *said, list(asset.tags), [], {}, {}, {}, {})
    for column in asset.columns:
        card.columns.append(column_name := column.name)
        if comment := column.comment:
            card.comments[column_name] = comment[:TEXT_LENGTH]
        if column.tags:
            card.column_tags[column_name] = list(column.tags)
        if "<" in (type_text := column.type) or type_text == "unknown" or column.nested_names:
            card.types.update(column_types(Asset(columns=[column])))
            if fields := [*column.nested_names, *read_type(type_text).nested_names()]:
                card.fields[column_name] = list(dict.fromkeys(fields))
    return card


def _texts(value: Value) -> Iterator[str]:
    if value.HasField("number_value"):
        yield f"{value.number_value:.15g}"
    elif value.string_value:
        yield value.string_value
    for inner in (*value.list_value.values, *value.struct_value.fields.values()):
        yield from _texts(inner)
