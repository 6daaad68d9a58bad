"""Calling a server's own schema registry, and schemas to send it."""

import json
from base64 import b64encode
from http.client import HTTPConnection

MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"


def record(*fields, name="Order"):
    """Avro. A field is a name, for a string with no default, or the whole field."""
    whole = [{"name": one, "type": "string"} if isinstance(one, str) else one for one in fields]
    return json.dumps({"type": "record", "name": name, "fields": whole})


def optional(name):
    return {"name": name, "type": ["null", "string"], "default": None}


class Door:
    """`user` is one of `token_entry`, or any name on a server with no `auth`."""

    def __init__(self, server, user=""):
        self.server = server
        self.user = user

    def send(self, verb, path, body=None, headers=None):
        """Gives the status, the headers and the bytes."""
        sent = {"Content-Type": MEDIA_TYPE}
        if self.user:
            pair = f"{self.user}:secret-of-{self.user}"
            sent["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        connection = HTTPConnection(self.server.url.removeprefix("http://"), timeout=60)
        try:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            connection.request(verb, f"/registry{path}", data, sent | (headers or {}))
            reply = connection.getresponse()
            return reply.status, reply.headers, reply.read()
        finally:
            connection.close()

    def call(self, verb, path, body=None):
        status, _, reply = self.send(verb, path, body)
        assert status == 200, reply
        return json.loads(reply)

    def get(self, path):
        return self.call("GET", path)

    def refusal(self, verb, path, body=None, headers=None):
        """The error's code and its message."""
        status, _, data = self.send(verb, path, body, headers)
        assert status != 200, data
        reply = json.loads(data)
        assert str(reply["error_code"]).startswith(str(status))
        return reply["error_code"], reply["message"]

    def code(self, verb, path, body=None):
        return self.refusal(verb, path, body)[0]

    def register(self, subject, schema, **more):
        return self.call("POST", f"/subjects/{subject}/versions", {"schema": schema, **more})["id"]

    def rejection(self, subject, schema, **more):
        return self.refusal("POST", f"/subjects/{subject}/versions", {"schema": schema, **more})

    def stock_client(self):
        from confluent_kafka.schema_registry import SchemaRegistryClient

        login = {"basic.auth.user.info": f"{self.user}:secret-of-{self.user}"} if self.user else {}
        return SchemaRegistryClient({"url": f"{self.server.url}/registry", "max.retries": 0, **login})
