"""The whole values that an asset is filed under. They share one field, so each kind has a first letter."""

from collections.abc import Iterable

from metagate.model.names import Path, fold
from metagate.store.records import key_part

SEPARATOR = "\x00"
"""No segment of a name holds it."""

PLACE = "p"
"""The asset's name, and each of its ancestors'."""
EXACT = "e"
"""The words of its last segment, of its last two, and of all, run together."""
KIND, OWNER, DOMAIN, TAG = "k", "o", "d", "t"
"""As hits show them."""
GRANTING_TAG, ASSET_TAG, POLICY_OWNER = "G", "A", "O"
"""As allows and denies match them."""


def place_key(folded: Path) -> str:
    return PLACE + SEPARATOR.join(folded)


def value_key(letter: str, value: str) -> str:
    """An owner that rules go by is a principal, whose case counts."""
    return letter + key_part(value if letter == POLICY_OWNER else fold(value))


def value_keys(letter: str, values: Iterable[str]) -> tuple[str, ...]:
    return tuple(value_key(letter, value) for value in values if value)
