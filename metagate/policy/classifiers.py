"""Tags inferred from the names of columns and of the fields nested in them."""

import re
from collections.abc import Callable, Iterable

from metagate.formats.type_strings import read_type
from metagate.model.names import fold
from metagate.model.types import UNKNOWN
from metagate.policy.builtin_classifiers import BUILTINS, builtin_tags
from metagate.policy.patterns import WildcardTable, glob, has_wildcards
from metagate.policy.rules import Classifier, with_parents

_MEMO_BYTES = 16 * 1024 * 1024
_ENTRY_BYTES = 150
_WORD = re.compile(r'[^\s<>(),:"`]+')


class _Memo:
    """Remembers the tags of texts, and starts over when full. Most have none, and are in `untagged`."""

    def __init__(self, compute: Callable[[str], tuple[str, ...]]) -> None:
        self.untagged: set[str] = set()
        self._tagged: dict[str, tuple[str, ...]] = {}
        self._compute = compute
        self._size = 0

    def tags(self, text: str) -> tuple[str, ...]:
        """With their parents."""
        if known := self._tagged.get(text):
            return known
        if text in self.untagged:
            return ()
        if self._size > _MEMO_BYTES:
            self.untagged, self._tagged, self._size = set(), {}, 0
        self._size += len(text) + _ENTRY_BYTES
        if tags := self._compute(text):
            self._tagged[text] = tags
        else:
            self.untagged.add(text)
        return tags


class Classifiers:
    """The same few names come up in request after request, so each is matched once."""

    def __init__(self, classifiers: Iterable[Classifier] = ()) -> None:
        self.all = list(classifiers)
        self._exact: dict[str, set[str]] = {}
        self._patterns: WildcardTable[set[str]] = WildcardTable()
        self._builtins = [BUILTINS[one.builtin] for one in self.all if one.builtin]
        self.by_name = _Memo(lambda name: with_parents(self._tags_of(name)))
        self.by_type = _Memo(self._classify_type)
        """The tags of the fields inside a type."""
        for classifier in self.all:
            self._add(classifier)

    def _add(self, classifier: Classifier) -> None:
        for column in classifier.columns:
            segment = glob(fold(column))
            if not has_wildcards(segment):
                self._exact.setdefault(segment, set()).add(classifier.tag)
            elif segment in self._patterns.values:
                self._patterns.values[segment].add(classifier.tag)
            else:
                self._patterns.put(segment, {classifier.tag})

    def infer(self, column: str, type_text: str) -> list[tuple[str, str]]:
        """Each tag of a column, with the name that earned it: its own, or a nested field's."""
        if not (self.by_name.tags(column) or self.by_type.tags(type_text)):
            return []
        return [
            (name, tag) for name in (column, *sorted(_nested_names(type_text))) for tag in self._tags_of(name)
        ]

    def _tags_of(self, column: str) -> list[str]:
        folded = fold(column)
        shipped = builtin_tags(folded, self._builtins) if self._builtins else ()
        return sorted(set(self._exact.get(folded, ())).union(shipped, *self._patterns.find(folded)))

    def _classify_type(self, text: str) -> tuple[str, ...]:
        return tuple(sorted({tag for name in _nested_names(text) for tag in self.by_name.tags(name)}))


def _nested_names(type_text: str) -> set[str]:
    if "<" not in type_text and "(" not in type_text:
        return set()
    data_type = read_type(type_text)
    # A type that cannot be read may still hold an email field, so any word in it counts as a name.
    return set(_WORD.findall(type_text) if data_type == UNKNOWN else data_type.nested_names())
