"""A fake Confluent Schema Registry. It stores what it is given, and checks no schema."""

import json
import threading
from urllib.parse import unquote

import pytest

from tests.servers.web import Response, WebFake

MEDIA_TYPE = {"Content-Type": "application/vnd.schemaregistry.v1+json"}


def failure(code):
    return Response({"error_code": code, "message": "refused"}, int(str(code)[:3]), MEDIA_TYPE)


class FakeSchemaRegistry(WebFake):
    def __init__(self):
        super().__init__()
        self.subjects = {}
        self.deleted = set()
        """Pairs of a subject and a version that were soft-deleted."""
        self.aliases = {}
        self.levels = {}
        self.page_cap = 100
        self.ignored = set()
        """Query parameters that it does not know, as an older registry would not."""
        self.authorization = None
        self.replies = {}
        """What to answer instead, by unquoted path."""
        self.last_id = 0
        self._lock = threading.Lock()

    def mount(self):
        return {"adapter": "schema-registry", "url": self.url}

    def create_topic(self, topic, columns=("id", "email")):
        """`mount.default.<topic>`, with these string columns."""
        fields = [{"name": name, "type": "string"} for name in columns]
        self.register(f"{topic}-value", {"type": "record", "name": "Row", "fields": fields})

    def register(self, subject, schema, schema_type="AVRO", references=()):
        """Each reference is a name, a subject and a version."""
        with self._lock:
            versions = self.subjects.setdefault(subject, [])
            self.last_id += 1
            entry = {"subject": subject, "id": self.last_id, "version": len(versions) + 1}
            entry["schema"] = schema if isinstance(schema, str) else json.dumps(schema)
            if schema_type != "AVRO":
                entry["schemaType"] = schema_type
            if references:
                keys = ("name", "subject", "version")
                entry["references"] = [dict(zip(keys, each, strict=True)) for each in references]
            versions.append(entry)
            return entry

    def answer(self, request):
        if request.headers.get("Authorization") != self.authorization:
            return failure(401)
        if unquote(request.path) in self.replies:
            return self.replies[unquote(request.path)]
        query = {key: value for key, value in request.query.items() if key not in self.ignored}
        body = json.loads(request.body) if request.body else None
        answer = self._route(
            request.method, [unquote(part) for part in request.path.split("/")[1:]], query, body
        )
        return answer if isinstance(answer, Response) else Response(answer, headers=MEDIA_TYPE)

    def _route(self, method, path, query, body):
        with_deleted = query.get("deleted", "").lower() == "true"
        match method, *path:
            case "GET", "subjects":
                return self._page(
                    sorted(subject for subject in list(self.subjects) if self._live(subject, with_deleted)),
                    query,
                )
            case "POST", "subjects", subject, "versions":
                references = [
                    (each["name"], each["subject"], each["version"]) for each in body.get("references") or ()
                ]
                return {
                    "id": self.register(subject, body["schema"], body.get("schemaType", "AVRO"), references)[
                        "id"
                    ]
                }
            case "GET", "subjects", subject, "versions":
                return [entry["version"] for entry in self._live(subject, with_deleted)] or failure(40401)
            case "GET", "subjects", subject, "versions", version:
                return self._version(subject, version, with_deleted)
            case "DELETE", "subjects", subject, "versions", version:
                self.deleted.add((subject, int(version)))
                return int(version)
            case "PUT", "config", subject:
                self.levels[subject] = body["compatibility"]
                return body
            case "GET", "config", subject if subject not in self.levels and "defaultToGlobal" not in query:
                return failure(40408)
            case "GET", "config", *subject:
                return {"compatibilityLevel": self.levels.get("".join(subject), "BACKWARD")}
        return failure(404)

    def _page(self, names, query):
        names = names[int(query.get("offset", 0)) :]
        limit = int(query.get("limit", -1))
        return names if limit < 0 else names[: min(limit, self.page_cap)]

    def _live(self, subject, with_deleted=False):
        subject = self.aliases.get(subject, subject).removeprefix(":.:").strip()
        versions = self.subjects.get(subject, [])
        return [
            entry for entry in versions if with_deleted or (subject, entry["version"]) not in self.deleted
        ]

    def _version(self, subject, version, with_deleted):
        if not (versions := self._live(subject, with_deleted)):
            return failure(40401)
        if version in ("latest", "-1"):
            return versions[-1]
        return next((entry for entry in versions if str(entry["version"]) == version), failure(40402))


@pytest.fixture
def schema_registry():
    with FakeSchemaRegistry() as fake:
        yield fake
