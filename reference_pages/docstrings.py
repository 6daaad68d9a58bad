"""The docstrings under a class's fields. Pydantic could keep them, but would parse them at each start."""

import ast
import inspect
from functools import cache
from itertools import pairwise
from textwrap import dedent


def field_docstring(section: type, name: str) -> str | None:
    owner = next(base for base in section.__mro__ if name in inspect.get_annotations(base))
    return _docstrings(owner).get(name)


@cache
def _docstrings(owner: type) -> dict[str, str]:
    (definition,) = ast.parse(dedent(inspect.getsource(owner))).body
    found = {}
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = text
    return found
