import json

import pytest

from metagate.gateway.config import read_config
from metagate.model.errors import InvalidFile
from tests.servers.webhooks import SECRET

HOOK = {"url": "https://user:url-password@hooks.example/in", "secret": SECRET}


def read(folder, *hooks):
    (folder / "metagate.yaml").write_text(json.dumps({"events": {"webhooks": hooks}}))
    return read_config(folder / "metagate.yaml").settings.events


def test_a_secret_may_come_from_the_environment_with_a_line_end_and_is_never_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", SECRET + "\r\n")
    settings = read(tmp_path, HOOK | {"secret": "${env:HOOK_SECRET}", "types": "Tag_Added"})
    [hook] = settings.webhooks
    assert list(hook.types) == ["tag_added"]
    assert hook.title.startswith("hooks.example-")
    assert not any(secret in repr(settings) + hook.title for secret in (SECRET, "url-password"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"secret": "hunter2"}, "openssl rand"),
        ({"secret": "whsec_hunter2"}, "24 to 64"),
        ({"secret": "whsec_hunter2" + "é" * 40}, "base64"),
        ({"secret": ["whsec_" + "hunter2" * 20]}, "24 to 64"),
        ({"secret": []}, "secret"),
        ({"url": "ftp://hooks.example/hunter2"}, "http:// or https://"),
        ({"url": "https://hooks.example:hunter2/"}, "http:// or https://"),
        ({"types": ["schema_change"]}, 'did you mean "schema_changed"'),
        ({"name": "lake..x"}, "lake..x"),
        ({"id": "two words"}, "an id is"),
        ({"timeout": "0s"}, "timeout"),
    ],
)
def test_a_bad_webhook_is_refused_with_its_cause_and_without_its_secrets(tmp_path, change, words):
    with pytest.raises(InvalidFile) as caught:
        read(tmp_path, HOOK | change)
    assert words in str(caught.value)
    assert not any(secret in str(caught.value) for secret in ("hunter2", SECRET, "url-password"))


def test_two_webhooks_at_one_url_need_ids(tmp_path):
    with pytest.raises(InvalidFile, match="give each its own id"):
        read(tmp_path, HOOK, HOOK)
    assert len(read(tmp_path, HOOK, HOOK | {"id": "second"}).webhooks) == 2
