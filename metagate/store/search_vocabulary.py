"""Rewriting a clause in the terms that an index really has, which costs far less than a search.

Most of a query's spellings are in no asset, so many clauses come to nothing, or to the same as another.
"""

from metagate.store.search_clauses import NOTHING, AllOf, AnyOf, Clause, Prefix, Term, all_of, any_of
from metagate.store.search_index import IndexReader

# A search can skip through the assets of a term, but must gather all those of a prefix first.
_MOST_SPELLED_OUT = 6
_SPELLED_OUT_FROM = 3


class Vocabulary:
    """For one search. Raises `Damaged`."""

    def __init__(self, reader: IndexReader) -> None:
        self._reader = reader
        self._known: dict[Clause, Clause] = {}

    def reduce(self, clause: Clause) -> Clause:
        """One that matches the same assets of this index."""
        match clause:
            case Term() | Prefix():
                if (known := self._known.get(clause)) is None:
                    known = self._known[clause] = self._look_up(clause)
                return known
            case AnyOf(parts):
                return any_of(*map(self.reduce, parts))
            case AllOf(parts, ()):
                reduced = []
                for part in map(self.reduce, parts):
                    if part == NOTHING:
                        return NOTHING
                    reduced.append(part)
                return all_of(*reduced)
        return clause

    def _look_up(self, clause: Term | Prefix) -> Clause:
        field, text = clause.field, clause.text
        if isinstance(clause, Term):
            return clause if self._reader.count(field, text) else NOTHING
        if clause.broad or len(text) < _SPELLED_OUT_FROM:
            return clause
        terms = self._reader.terms(field, text, _MOST_SPELLED_OUT + 1)
        return clause if len(terms) > _MOST_SPELLED_OUT else any_of(*(Term(field, one) for one in terms))
