"""The console's files, as a real server hands them out."""

import http.client
import posixpath
import re
from contextlib import closing
from pathlib import Path

import pytest

from tests.servers.gateway import token_entry

FOLDER = Path(__file__).parents[2] / "metagate/console"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
FILES = {
    f"/console/{file.relative_to(FOLDER).as_posix()}": file
    for file in FOLDER.rglob("*")
    if file.suffix in TYPES
}


@pytest.fixture(scope="module")
def get(serve_for_module):
    """Sends the path as it is written, which other clients would tidy first."""
    gateway = serve_for_module(settings={"auth": {"tokens": [token_entry("ann")]}})

    def get(path, headers=None, method="GET"):
        with closing(http.client.HTTPConnection(gateway.url.removeprefix("http://"))) as connection:
            connection.request(method, path, headers=headers or {})
            reply = connection.getresponse()
            return reply.status, reply.headers, reply.read()

    return get


@pytest.mark.real
def test_every_file_is_served_without_a_token_under_its_type_and_a_strict_policy(get):
    for path, file in (FILES | {"/": FOLDER / "index.html"}).items():
        status, headers, body = get(path)
        assert (status, body) == (200, file.read_bytes())
        assert headers.get_content_type() == TYPES.get(file.suffix, "text/html")
        assert headers["X-Content-Type-Options"] == "nosniff"
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert re.fullmatch(r"'self' 'sha256-\S+'", policy.pop("script-src"))
        assert set(policy.values()) == {"'self'", "'none'"}
        assert {policy[name] for name in ("default-src", "base-uri", "frame-ancestors")} == {"'none'"}


@pytest.mark.real
def test_a_browser_asks_again_each_time_and_gets_only_what_changed(get):
    _, headers, _ = get("/console/app.js")
    assert headers["Cache-Control"] == "no-cache"
    known = {"If-None-Match": headers["ETag"]}
    assert get("/console/app.js", known)[::2] == (304, b"")
    assert get("/console/lib/api.js", known)[0] == 200
    assert get("/console/app.js", method="HEAD")[::2] == (200, b"")


@pytest.mark.real
def test_no_other_path_or_verb_gives_a_file(get):
    token = {"Authorization": "Bearer secret-of-ann"}
    for rest in ("", "lib", "../__init__.py", "%2e%2e/__init__.py", "..%2f__init__.py", "lib/../app.js"):
        assert (get(f"/console/{rest}")[0], get(f"/console/{rest}", token)[0]) == (401, 404)
    assert get("/console/app.js", token, "POST")[0] == 404


def test_the_files_refer_only_to_one_another():
    page = (FOLDER / "index.html").read_text()
    assert {f"/{path}" for path in re.findall(r'(?:href|src)="(.*?)"', page)} <= set(FILES)
    for path, file in FILES.items():
        text = file.read_text()
        assert not re.search(r"@import|url\(\W*(https?:)?//", text), path
        for target in re.findall(r'(?:\bfrom ?|\bimport\()"([^" ]+)"', text):
            resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            assert target in ("preact", "preact/hooks") or resolved in FILES, (path, target)


def test_no_script_of_ours_turns_text_into_markup():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", re.IGNORECASE)
    assert [
        path for path, file in FILES.items() if "/vendor/" not in path and sinks.search(file.read_text())
    ] == []
