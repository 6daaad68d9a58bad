"""The console's files. They hold nothing of the catalog, so they need no token; its calls do."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from aiohttp import web

_FOLDER = Path(__file__).parents[1] / "console"
_PREFIX = "/console/"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def console_file(request: web.BaseRequest) -> web.Response | None:
    """None if the path is not one of the console's."""
    path = request.rel_url.path_safe
    if not (path == "/" or path.startswith(_PREFIX)) or not (found := _files().get(path)):
        return None
    body, headers = found
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, headers=headers)


@cache
def _files() -> dict[str, tuple[bytes, dict[str, str]]]:
    """Read at once, so that no request's path ever reaches the file system."""
    paths = {_PREFIX + file.relative_to(_FOLDER).as_posix(): file for file in _FOLDER.rglob("*")}
    paths["/"] = paths.pop(f"{_PREFIX}index.html")
    policy, files = _content_policy(paths["/"].read_bytes()), {}
    for path, file in paths.items():
        if media_type := _TYPES.get(file.suffix):
            body = file.read_bytes()
            files[path] = (
                body,
                {
                    "Content-Type": f"{media_type}; charset=utf-8",
                    "Content-Security-Policy": policy,
                    "X-Content-Type-Options": "nosniff",
                    "Referrer-Policy": "no-referrer",
                    "Cache-Control": "no-cache",
                    "ETag": f'"{hashlib.sha256(body).hexdigest()[:32]}"',
                },
            )
    return files


def _content_policy(page: bytes) -> str:
    """Browsers take an import map only inline, so that one text is allowed by its hash."""
    [import_map] = re.findall(rb'<script type="importmap">(.*?)</script>', page)
    digest = base64.b64encode(hashlib.sha256(import_map).digest()).decode()
    return (
        f"default-src 'none'; script-src 'self' 'sha256-{digest}'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
