"""A Trino condition in another dialect, with the same meaning or not at all.

sqlglot's generators translate as well as they can, which lets more rows through where an engine reads
LIKE, `/` or a cast in its own way. So only what is listed here and in functions.py is translated.
"""

import re
from collections.abc import Callable

from sqlglot import exp

from metagate.policy.sql import functions
from metagate.policy.sql.operands import text_constant
from metagate.policy.sql.parsing import token_index
from metagate.policy.sql.quoting import Unwritable, quote_name, quote_text
from metagate.policy.sql.template import BY_CODE_POINT, Slot, Template, Use
from metagate.policy.sql.tokens import Token

_OPERATORS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Mod: "%",
}
_ORDERINGS: dict[type[exp.Expr], str] = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_NUMBER = re.compile(r"[0-9.]+(?:[eE][-+]?[0-9]+)?")
# No name or literal can hold a NUL, so it marks the slots while the SQL is still a string.
_MARK = "\0"


def translate(tree: exp.Expr, tokens: list[Token], conditions: set[int], dialect: str) -> Template:
    """The template, or an empty one if the dialect cannot say the same."""
    writer = _Writer(tokens, conditions, dialect)
    try:
        return writer.template(writer.write(tree))
    except (Unwritable, RecursionError):
        return ()


class _Writer:
    def __init__(self, tokens: list[Token], conditions: set[int], dialect: str) -> None:
        self.dialect = dialect
        self._tokens = tokens
        self._conditions = conditions
        self._slots: list[Slot] = []

    def template(self, sql: str) -> Template:
        pieces = enumerate(sql.split(_MARK))
        return tuple(self._slots[int(piece)] if index % 2 else piece for index, piece in pieces if piece)

    def write(self, node: exp.Expr) -> str:
        kind = type(node)
        if kind in _OPERATORS:
            return f"{self.operand(node.this)} {_OPERATORS[kind]} {self.operand(node.expression)}"
        if kind in _ORDERINGS:
            return f"{self._ordered(node.this)} {_ORDERINGS[kind]} {self._ordered(node.expression)}"
        if kind in _FORMS:
            return _FORMS[kind](self, node)
        return functions.write(self, node)

    def operand(self, node: exp.Expr) -> str:
        """As `write`, in parentheses if it holds an operator, so that no engine's precedence matters."""
        sql = self.write(node)
        return f"({sql})" if isinstance(node, exp.Binary | exp.Predicate | exp.Not | exp.Neg) else sql

    def _slot(self, node: exp.Placeholder, use: Use, operand: Template = ()) -> str:
        self._slots.append(Slot(self._tokens[token_index(node)].text[1:], use, operand))
        return f"{_MARK}{len(self._slots) - 1}{_MARK}"

    def _ordered(self, node: exp.Expr) -> str:
        if self.dialect == "postgres":
            inner = node.unnest()
            if isinstance(inner, exp.Placeholder):
                return f"({self._slot(inner, Use.COLLATED)})"
            if inner.is_string or functions.gives_text(inner):
                return f"({self.operand(inner)}{BY_CODE_POINT})"
        return self.operand(node)

    def _parameter(self, node: exp.Placeholder) -> str:
        return self._slot(node, Use.CONDITION if token_index(node) in self._conditions else Use.VALUE)

    def _literal(self, node: exp.Literal) -> str:
        if node.is_string:
            return quote_text(node.name, self.dialect)
        if not _NUMBER.fullmatch(node.name):
            raise Unwritable
        if self.dialect == "postgres" and "e" in node.name.lower():
            return f"CAST({node.name} AS DOUBLE PRECISION)"
        return node.name

    def _column(self, node: exp.Column) -> str:
        names = []
        for part in node.parts:
            if not isinstance(part, exp.Identifier):
                raise Unwritable
            # Always quoted: `user` is a column in Trino, and the session's user in the others.
            names.append(quote_name(part.name if part.quoted else part.name.lower(), self.dialect))
        if self.dialect == "postgres" and len(names) > 1:
            names[0] = f"({names[0]})"
        return ".".join(names)

    def _connector(self, node: exp.Connector) -> str:
        # Flattened, because a chain of a thousand ORs is a tree a thousand deep.
        return f" {node.key.upper()} ".join(self.write(part) for part in node.flatten(unnest=False))

    def _not(self, node: exp.Not) -> str:
        if isinstance(node.this, exp.In):
            return self._in(node.this, negated=True)
        return f"NOT {self.operand(node.this)}"

    def _in(self, node: exp.In, negated: bool = False) -> str:
        operand, values = self.operand(node.this), node.expressions
        if len(values) == 1 and isinstance(values[0], exp.Placeholder):
            return self._slot(values[0], Use.NOT_IN if negated else Use.IN, self.template(operand))
        return f"{operand} {'NOT IN' if negated else 'IN'} ({', '.join(map(self.write, values))})"

    def _is(self, node: exp.Is) -> str:
        if not isinstance(node.expression, exp.Null):
            raise Unwritable
        test = f"{self.operand(node.this)} IS NULL"
        return f"NOT ({test})" if node.args.get("negate") else test

    def _between(self, node: exp.Between) -> str:
        if node.args.get("symmetric"):
            raise Unwritable
        value, low, high = (self._ordered(node.args[key]) for key in ("this", "low", "high"))
        return f"{value} BETWEEN {low} AND {high}"

    def _like(self, node: exp.Like, escape: str | None = None) -> str:
        pattern = self.operand(node.expression)
        # In Trino and DuckDB a backslash is an ordinary character; in the others it escapes by default.
        if escape is not None:
            pattern += f" ESCAPE {quote_text(escape, self.dialect)}"
        elif self.dialect == "postgres":
            pattern += " ESCAPE ''"
        elif self.dialect == "spark" and node.expression.is_string:
            pattern = quote_text(node.expression.name.replace("\\", "\\\\"), self.dialect)
        elif self.dialect == "spark":
            pattern = rf"REPLACE({pattern}, '\\', '\\\\')"
        return f"{self.operand(node.this)} {'NOT LIKE' if node.args.get('negate') else 'LIKE'} {pattern}"

    def _escape(self, node: exp.Escape) -> str:
        escape = text_constant(node.expression)
        if not isinstance(node.this, exp.Like) or len(escape) != 1 or not escape.isascii() or escape in "%_":
            raise Unwritable
        return self._like(node.this, escape)

    def _case(self, node: exp.Case) -> str:
        words = ["CASE", self.operand(node.this)] if node.this else ["CASE"]
        for branch in node.args["ifs"]:
            words += ["WHEN", self.write(branch.this), "THEN", self.write(branch.args["true"])]
        if default := node.args.get("default"):
            words += ["ELSE", self.write(default)]
        return " ".join([*words, "END"])


_FORMS: dict[type[exp.Expr], Callable[..., str]] = {
    exp.And: _Writer._connector,
    exp.Between: _Writer._between,
    exp.Boolean: lambda _, node: "TRUE" if node.this else "FALSE",
    exp.Case: _Writer._case,
    exp.Column: _Writer._column,
    exp.Escape: _Writer._escape,
    exp.In: _Writer._in,
    exp.Is: _Writer._is,
    exp.Like: _Writer._like,
    exp.Literal: _Writer._literal,
    exp.Neg: lambda writer, node: f"-{writer.operand(node.this)}",
    exp.Not: _Writer._not,
    exp.Null: lambda _, node: "NULL",
    exp.Or: _Writer._connector,
    exp.Paren: lambda writer, node: f"({writer.write(node.this)})",
    exp.Placeholder: _Writer._parameter,
}
