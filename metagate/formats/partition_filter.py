"""Reads a partition filter into a `Condition`."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from itertools import zip_longest

from sqlglot import exp
from sqlglot.dialects.trino import Trino
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from metagate.formats.fields import suggest
from metagate.formats.partition_values import READERS, PaddedText, read_timestamp
from metagate.model import limits
from metagate.model.errors import InvalidArgument
from metagate.model.names import fold
from metagate.model.partitions import AllOf, AnyOf, Comparison, Condition, Operator

_NESTING = 20
_TOO_DEEP = f"the filter is nested too deeply; the limit is {_NESTING} levels"
_GRAMMAR = "compare partition keys with literals, using =, <>, <, <=, >, >=, IN, BETWEEN, NOT, AND and OR"

_OPERATORS: dict[type, Operator] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_NEGATED: dict[Operator, Operator] = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED: dict[Operator, Operator] = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

_COMPARING = {TokenType[name] for name in ("EQ", "NEQ", "LT", "LTE", "GT", "GTE", "IN", "BETWEEN")}
_JOINING = {TokenType[name] for name in ("AND", "OR", "NOT", "L_PAREN", "R_PAREN", "COMMA")}
_LITERAL = {TokenType[name] for name in ("STRING", "NUMBER", "TRUE", "FALSE", "DASH", "DOT")}


def read_partition_filter(text: str, keys: Mapping[str, str]) -> Condition:
    """Read a Trino-dialect filter. `keys` maps each partition key to its canonical type."""
    limits.require_within("characters in a filter", len(text), limits.FILTER_LENGTH)
    dialect = Trino()
    try:
        tokens = dialect.tokenize(text)
        _check_nesting(tokens)
        _mark_names(tokens, keys)
        tree = dialect.parser().parse(tokens, text)[0] if tokens else None
        if tree is None:
            raise InvalidArgument(f"the filter is empty; {_GRAMMAR}")
        return _condition(tree, keys, negated=False)
    except TokenError:
        raise InvalidArgument("cannot read the filter; is a quote or a comment left open?") from None
    except ParseError as error:
        place = f" near {_shown(error.errors[0]['highlight'])}" if error.errors else ""
        raise InvalidArgument(f"cannot read the filter{place}; {_GRAMMAR}") from None
    except RecursionError:
        raise InvalidArgument(_TOO_DEEP) from None


def _check_nesting(tokens: Iterable[Token]) -> None:
    depth = prefixes = 0
    for token in tokens:
        prefixes = prefixes + 1 if token.token_type in (TokenType.NOT, TokenType.DASH) else 0
        depth += (token.token_type == TokenType.L_PAREN) - (token.token_type == TokenType.R_PAREN)
        if max(depth, prefixes) > _NESTING:
            raise InvalidArgument(_TOO_DEEP)


def _mark_names(tokens: list[Token], keys: Mapping[str, str]) -> None:
    """Let keys such as `date` and `end` go unquoted, and keep the rest of SQL from the parser."""
    known = set(map(fold, keys))
    for token, following in zip_longest(tokens, (token.token_type for token in tokens[1:])):
        kind = token.token_type
        if kind in _COMPARING or kind in _JOINING or kind in _LITERAL:
            continue
        if kind in (TokenType.DATE, TokenType.TIMESTAMP) and following == TokenType.STRING:
            continue
        is_name = kind in (TokenType.VAR, TokenType.IDENTIFIER) or (
            token.text.isidentifier() and (fold(token.text) in known or following in _COMPARING)
        )
        if not is_name or following == TokenType.L_PAREN:
            raise InvalidArgument(f"a filter cannot use {_shown(token.text)}; {_GRAMMAR}")
        token.token_type = TokenType.IDENTIFIER


def _condition(node: exp.Expr, keys: Mapping[str, str], negated: bool) -> Condition:
    while isinstance(node, exp.Paren | exp.Not):
        negated ^= isinstance(node, exp.Not)
        node = node.this

    def compare(left: exp.Expr, comparing: Operator, right: exp.Expr) -> Comparison:
        return _comparison(left.unnest(), _NEGATED[comparing] if negated else comparing, right.unnest(), keys)

    def join(parts: Iterable[Condition], every: bool) -> Condition:
        return _joined(AllOf if every != negated else AnyOf, parts)

    if isinstance(node, exp.And | exp.Or):
        return join((_condition(part, keys, negated) for part in node.flatten()), isinstance(node, exp.And))
    if isinstance(node, exp.In) and node.expressions:
        return join((compare(node.this, "=", item) for item in node.expressions), every=False)
    if isinstance(node, exp.Between):
        low, high = node.args["low"], node.args["high"]
        return join((compare(node.this, ">=", low), compare(node.this, "<=", high)), every=True)
    if type(node) in _OPERATORS:
        return compare(node.this, _OPERATORS[type(node)], node.expression)
    raise InvalidArgument(f"{_shown(node.sql('trino'))} is not a condition; {_GRAMMAR}")


def _joined(shape: type[AllOf] | type[AnyOf], parts: Iterable[Condition]) -> Condition:
    flat: list[Condition] = []
    for part in parts:
        flat.extend(part.conditions if isinstance(part, shape) else [part])
    return flat[0] if len(flat) == 1 else shape(tuple(flat))


def _comparison(left: exp.Expr, comparing: Operator, right: exp.Expr, keys: Mapping[str, str]) -> Comparison:
    if not isinstance(left, exp.Column):
        left, comparing, right = right, _MIRRORED[comparing], left
    if not isinstance(left, exp.Column) or left.table:
        raise InvalidArgument(f"{_shown(left.sql('trino'))} is not a partition key; {_GRAMMAR}")
    key = _key(left.name, keys)
    text = _literal_text(right)
    value_type, expected = _VALUE_TYPES.get(keys[key].partition("(")[0], (str, "text"))
    try:
        return Comparison(key, comparing, READERS[value_type](text))
    except ValueError:
        raise InvalidArgument(
            f'the key "{key}" is {keys[key]}, but {_shown(text)} is not {expected}'
        ) from None


def _key(name: str, keys: Mapping[str, str]) -> str:
    if name in keys:
        return name
    for key in keys:
        if fold(key) == fold(name):
            return key
    hint = suggest(name, keys) if keys else "the table has none"
    raise InvalidArgument(f"unknown partition key {_shown(name)}; {hint}")


def _literal_text(node: exp.Expr) -> str:
    if isinstance(node, exp.Literal):
        return node.name
    if isinstance(node, exp.Boolean):
        return "true" if node.this else "false"
    if isinstance(node, exp.Neg) and isinstance(node.this, exp.Literal) and node.this.is_number:
        return f"-{node.this.name}"
    if isinstance(node, exp.Cast) and isinstance(node.this, exp.Literal):
        word, reader = (
            ("date", date.fromisoformat) if node.to.is_type("date") else ("timestamp", read_timestamp)
        )
        try:
            reader(node.this.name)
        except ValueError:
            raise InvalidArgument(f"{_shown(node.this.name)} is not a {word}") from None
        return node.this.name
    shown = node.name if isinstance(node, exp.Column) else node.sql("trino")
    raise InvalidArgument(f"{_shown(shown)} is not a literal; write text in single quotes")


def _shown(text: str) -> str:
    return f'"{text[:60]}..."' if len(text) > 60 else f'"{text}"'


_VALUE_TYPES: dict[str, tuple[type, str]] = {
    **dict.fromkeys(
        ("int8", "int16", "int32", "int64", "float32", "float64", "decimal"), (Decimal, "a number")
    ),
    **dict.fromkeys(("timestamp", "timestamptz"), (datetime, "a time such as '2024-01-31 12:00:00'")),
    "date": (date, "a date such as '2024-01-31'"),
    "char": (PaddedText, "text"),
    "boolean": (bool, "true or false"),
}
