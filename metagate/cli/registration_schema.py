"""What a file for `register` may say."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from metagate.formats.fields import Duration, Many, Section, normal_key
from metagate.model.spans import PERIODS


def _or_name(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _pair_as_text(value: Any) -> Any:
    # YAML reads `{group: payments}` as a mapping.
    if isinstance(value, dict) and len(value) == 1:
        [(kind, name)] = value.items()
        return f"{kind}:{name}" if kind in ("user", "group") and isinstance(name, str) else value
    return value


def _period(value: Any) -> Any:
    return PERIODS.get(str(value).strip().lower(), value)


def _whole(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError("holds half of a surrogate pair") from None
    return text.strip()


_OR_NAME = BeforeValidator(_or_name)
Text = Annotated[str, AfterValidator(_whole)]
Word = Annotated[Text, AfterValidator(str.lower)]


class _Entry(Section):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """A key with no value counts as not given, since that is how an emptied list is left."""
        if not isinstance(data, dict):
            return data
        return {
            key: value
            for key, value in data.items()
            if value is not None or normal_key(key) not in cls.known_keys
        }


class AttributeEntry(_Entry):
    name: Text
    type: Word = ""
    required: bool = False
    values: Many[Text] = ()


class RelationshipEntry(_Entry):
    name: Text
    direction: Word = ""
    kinds: Many[Word] = ()
    required: bool = False


class KindEntry(_Entry):
    name: Word
    description: Text = ""
    attributes: Many[Annotated[AttributeEntry, _OR_NAME]] = ()
    relationships: Many[Annotated[RelationshipEntry, _OR_NAME]] = ()


class FlowEntry(_Entry):
    source: Text
    target: Text = ""
    how: Word = ""


class DependencyEntry(_Entry):
    name: Text
    namespace: Text = ""
    columns: Many[Text] = ()
    flows: Many[FlowEntry] = ()
    relationship: Text = ""


class ColumnEntry(_Entry):
    name: Text
    type: Text = ""
    nullable: bool = True
    description: Text = ""
    tags: Many[Text] = ()


class AssetEntry(_Entry):
    name: Text
    kind: Word
    description: Text = ""
    owner: Annotated[Text, BeforeValidator(_pair_as_text)] = ""
    definition: Text = ""
    frequency: Annotated[Duration, BeforeValidator(_period)] = 0.0
    location: Text = ""
    tags: Many[Text] = ()
    attributes: dict[Text, Any] = Field(default_factory=dict)
    columns: Many[Annotated[ColumnEntry, _OR_NAME]] = ()
    reads: Many[Annotated[DependencyEntry, _OR_NAME]] = ()
    writes: Many[Annotated[DependencyEntry, _OR_NAME]] = ()


class RegistrationFile(_Entry):
    deploy: Text = ""
    kinds: Many[KindEntry] = ()
    assets: Many[AssetEntry] = ()
