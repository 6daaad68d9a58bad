"""Finds what a JSON Schema's `$ref` points at, among the documents at hand. Nothing is fetched."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urljoin

# An address is copied into each one that is relative to it.
_ADDRESS_LENGTH = 1_000
_DATA_KEYWORDS = frozenset({"const", "default", "enum", "examples"})
_SCHEMAS_BY_NAME = frozenset(
    {"properties", "patternProperties", "dependencies", "dependentSchemas", "definitions", "$defs"}
)


class Documents:
    def __init__(self, named: Iterable[tuple[str, Any]]) -> None:
        self._by_address: dict[str, Any] = {}
        self._anchors: dict[tuple[int, str], Any] = {}
        self._scopes: dict[int, tuple[str, Any]] = {}
        """By the identity of each node with a `$ref`: its base address, and what `#` means there."""
        self._targets: dict[int, Any] = {}
        for name, document in named:
            self._by_address[name] = document
            self._index(name, document)

    def target(self, node: dict[str, Any]) -> Any:
        """The schema that the node's `$ref` names, or None."""
        if id(node) not in self._targets:
            self._targets[id(node)] = self._find(node) if id(node) in self._scopes else None
        return self._targets[id(node)]

    def address(self, node: dict[str, Any]) -> str:
        """The node's `$ref` in full."""
        return _join(self._scopes[id(node)][0] if id(node) in self._scopes else "", node["$ref"])

    def _find(self, node: dict[str, Any]) -> Any:
        base, found = self._scopes[id(node)]
        address, _, fragment = node["$ref"].partition("#")
        if address:
            found = self._by_address.get(_join(base, address), self._by_address.get(address))
        if fragment and not fragment.startswith("/"):
            return self._anchors.get((id(found), fragment))
        for token in unquote(fragment).split("/")[1:]:
            if isinstance(found, dict):
                found = found.get(token.replace("~1", "/").replace("~0", "~"))
            elif isinstance(found, list) and token.isdecimal() and len(token) < 10:
                found = found[int(token)] if int(token) < len(found) else None
            else:
                return None
        return found

    def _index(self, name: str, document: Any) -> None:
        waiting = [(document, name, document)]
        while waiting:
            node, base, resource = waiting.pop()
            if isinstance(node, list):
                waiting += [(item, base, resource) for item in node if isinstance(item, dict)]
            if not isinstance(node, dict):
                continue
            declared = node.get("$id", node.get("id"))
            address, _, anchor = declared.partition("#") if isinstance(declared, str) else ("", "", "")
            # Draft 4 spells it `id`, which is too common a word to trust below the top.
            if address and ("$id" in node or node is document):
                base, resource = _join(base, address), node
                self._by_address.setdefault(base, node)
            if isinstance(anchor := node.get("$anchor", anchor), str) and anchor:
                self._anchors[id(resource), anchor] = node
            if isinstance(node.get("$ref"), str):
                self._scopes[id(node)] = base, resource
            for keyword, value in node.items():
                if keyword in _SCHEMAS_BY_NAME and isinstance(value, dict):
                    waiting.append((list(value.values()), base, resource))
                elif keyword not in _DATA_KEYWORDS and isinstance(value, dict | list):
                    waiting.append((value, base, resource))


def _join(base: str, address: str) -> str:
    try:
        return urljoin(base, address) if len(base) + len(address) <= _ADDRESS_LENGTH else address
    except ValueError:
        return address
