"""How a translation writes its operands, and the constants that it may insist on."""

import re
from typing import Protocol

from sqlglot import exp

from metagate.policy.sql.quoting import Unwritable


class Writer(Protocol):
    dialect: str

    def write(self, node: exp.Expr) -> str: ...

    def operand(self, node: exp.Expr) -> str: ...


def text_constant(node: exp.Expr) -> str:
    if not node.is_string:
        raise Unwritable
    return node.name


def integer_constant(node: exp.Expr, least: int) -> int:
    if not (isinstance(node, exp.Literal) and node.is_number and re.fullmatch(r"\d{1,9}", node.name)):
        raise Unwritable
    if int(node.name) < least:
        raise Unwritable
    return int(node.name)
