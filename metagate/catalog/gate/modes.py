"""The compatibility mode of each name. Paths are canonical, and everything here blocks."""

from collections.abc import Iterator

from metagate.catalog.state.entries import COMPATIBILITIES, Compatibility, text_of
from metagate.compatibility.modes import DEFAULT_MODE, Mode
from metagate.model.names import Path, format_name, parse_name
from metagate.store.records import Entry, key_part, key_prefix
from metagate.store.transaction import Transaction
from metagate.store.view import View

Setting = tuple[Entry, Compatibility]


def mode_of(view: View, path: Path) -> Mode:
    setting = nearest_setting(view, path)
    return Mode(setting[1].mode) if setting else DEFAULT_MODE


def own_mode(view: View, path: Path) -> Mode | None:
    entry = view.get(COMPATIBILITIES.name, _key(path))
    return Mode(COMPATIBILITIES.read(entry.value).mode) if entry else None


def set_mode(transaction: Transaction, path: Path, mode: Mode | None) -> None:
    value = text_of(Compatibility(format_name(path), mode.value)) if mode else None
    transaction.put(COMPATIBILITIES.name, {_key(path): value})


def nearest_setting(view: View, path: Path) -> Setting | None:
    keys = [_key(path[:depth]) for depth in range(len(path), -1, -1)]
    found = view.get_many(COMPATIBILITIES.name, keys)
    return next(((found[key], COMPATIBILITIES.read(found[key].value)) for key in keys if key in found), None)


def settings_below(view: View, path: Path) -> Iterator[Setting]:
    for entry, value in COMPATIBILITIES.under(view, key_prefix(format_name(path))):
        below = parse_name(value.name)
        if len(below) > len(path) and below[: len(path)] == path:
            yield entry, value


def _key(path: Path) -> str:
    # The tab gives the root a key that is not empty.
    return key_part(format_name(path)) + "\t"
