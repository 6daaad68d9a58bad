"""The registry's REST API, as far as Metagate reads it."""

from http import HTTPStatus
from typing import Annotated

import msgspec

from metagate.adapters.call import Call
from metagate.adapters.schema_registry.config import SchemaRegistryConfig
from metagate.adapters.web import Reply, WebClient, segment
from metagate.model.errors import NotFound, SourceRefused, Unavailable

_PAGE_SIZE = 10_000
_LISTING_BYTES = 64 * 1024**2
_ENTRY_BYTES = 100
_ACCEPT = "application/vnd.schemaregistry.v1+json, application/json"
# No such subject, no such version, and a name that no subject may have.
_ABSENT = frozenset({40401, 40402, 42208})


_VersionNumber = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Reference(msgspec.Struct, frozen=True):
    name: str
    subject: str
    version: int


class Version(msgspec.Struct, rename="camel"):
    subject: str
    id: int
    version: _VersionNumber
    schema: str
    schema_type: str | None = None
    references: list[Reference] | None = None

    @property
    def type(self) -> str:
        return self.schema_type or "AVRO"


class _Failure(msgspec.Struct):
    error_code: int


class _Settings(msgspec.Struct, rename="camel"):
    compatibility_level: str | None = None


class RegistryApi:
    def __init__(self, config: SchemaRegistryConfig) -> None:
        self._client = WebClient(config, "The schema registry")
        self._headers = {"Accept": _ACCEPT, **config.login_headers()}

    def subjects(self, call: Call) -> set[str]:
        """Of every context. A short page is not the last: a registry may have a limit of its own."""
        subjects: set[str] = set()
        offset = size = 0
        while page := self._subjects(call, offset=str(offset), limit=str(_PAGE_SIZE)):
            new = set(page) - subjects
            if not new:
                # It ignores `offset`. If it heeds `limit` or caps it, there is more to ask for.
                return subjects.union(self._subjects(call))
            size += sum(len(subject) + _ENTRY_BYTES for subject in new)
            if size > _LISTING_BYTES:
                raise Unavailable("the schema registry lists more subjects than one mount can hold")
            subjects |= new
            offset += len(page)
        return subjects

    def versions(self, subject: str, call: Call) -> list[int]:
        return self._of_subject(subject, "versions", call).json(list[_VersionNumber])

    def latest(self, subject: str, call: Call) -> Version:
        latest = self._of_subject(subject, "versions/latest", call).json(Version)
        # A registry also answers to aliases and other spellings, which would be ways around a policy.
        if latest.subject != subject:
            raise _no_subject(subject)
        return latest

    def numbered(self, subject: str, version: int, call: Call) -> Version:
        return self._of_subject(subject, f"versions/{version}", call).json(Version)

    def referenced(self, subject: str, version: int, call: Call) -> Version:
        """A version that was soft-deleted still serves the schemas that refer to it."""
        query = {"deleted": "true"} if version > 0 else {}  # Otherwise it is -1, for the latest.
        return self._of_subject(subject, f"versions/{version}", call, **query).json(Version)

    def compatibility(self, subject: str, call: Call) -> str | None:
        """None when it is not given: it takes a permission of its own, and not every registry has it."""
        reply = self._get(f"config/{segment(subject)}", call, defaultToGlobal="true")
        if reply.status == HTTPStatus.NOT_FOUND:  # Older registries ignore `defaultToGlobal`.
            reply = self._get("config", call)
        return reply.json(_Settings).compatibility_level if reply.status == HTTPStatus.OK else None

    def close(self) -> None:
        self._client.close()

    def _subjects(self, call: Call, **query: str) -> list[str]:
        return _successful(self._get("subjects", call, **query)).json(list[str])

    def _of_subject(self, subject: str, rest: str, call: Call, **query: str) -> Reply:
        reply = self._get(f"subjects/{segment(subject)}/{rest}", call, **query)
        if reply.status in (HTTPStatus.NOT_FOUND, HTTPStatus.UNPROCESSABLE_ENTITY) and _is_absent(reply):
            raise _no_subject(subject)
        # One name that a server or its proxy rejects must not count against the whole mount.
        if reply.status in (
            HTTPStatus.BAD_REQUEST,
            HTTPStatus.FORBIDDEN,
            HTTPStatus.REQUEST_URI_TOO_LONG,
            HTTPStatus.UNPROCESSABLE_ENTITY,
        ):
            raise SourceRefused(str(reply.refusal()))
        return _successful(reply)

    def _get(self, path: str, call: Call, **query: str) -> Reply:
        return self._client.request("GET", path, call, query=query, headers=self._headers)


def _successful(reply: Reply) -> Reply:
    if reply.status != HTTPStatus.OK:
        raise reply.refusal()
    return reply


def _is_absent(reply: Reply) -> bool:
    """A 404 without the registry's own code is a proxy's, or comes of a wrong url."""
    try:
        return reply.json(_Failure).error_code in _ABSENT
    except Unavailable:
        return False


def _no_subject(subject: str) -> NotFound:
    return NotFound(f'the schema registry has no subject "{subject}"')
