import os
import time
from contextlib import closing

import pytest
from pydantic import ValidationError

from metagate.audit.log import DecisionLog
from metagate.audit.retention import enforce
from metagate.audit.settings import AuditSettings
from tests.audit.trail import SMALL, cut_ending, files, ids, page, pages, record, write
from tests.servers.processes import eventually

DAY = 86_400


def test_the_oldest_files_go_until_the_folder_fits(tmp_path):
    write(tmp_path, [record(number) for number in range(10_000)])
    enforce(tmp_path, SMALL, time.time())
    assert 2**20 - 17 * 1024 < sum(file.stat().st_size for file in files(tmp_path)) <= 2**20
    kept = ids(*pages(tmp_path, page_size=1_000))
    assert kept == [str(9_999 - number) for number in range(len(kept))]


def test_a_file_goes_when_its_last_line_is_too_old_even_if_its_worker_was_killed(tmp_path):
    for name, days in [("old", 31), ("recent", 29)]:
        moment = time.time() - days * DAY
        write(tmp_path, [record(name, moment)])
        cut_ending(files(tmp_path)[-1])
        os.utime(files(tmp_path)[-1], (moment, moment))
    enforce(tmp_path, SMALL, time.time())
    assert ids(page(tmp_path)) == ["recent"]


def test_an_open_file_and_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes.jsonl").write_text("mine")
    with closing(DecisionLog(tmp_path, SMALL, 0)) as log:
        log.record(record())
        eventually(lambda: log.written)
        enforce(tmp_path, SMALL, time.time() + 100 * DAY)
        assert ids(page(tmp_path)) == ["r"]
    enforce(tmp_path, SMALL, time.time() + 100 * DAY)
    assert files(tmp_path) == [tmp_path / "notes.jsonl"]


def test_a_file_that_cannot_be_deleted_is_logged_once_and_the_others_go(tmp_path, caplog):
    stuck = tmp_path / "decisions-20200101T000000.000000Z-w0-00.jsonl"
    stuck.mkdir()
    os.utime(stuck, (0, 0))
    write(tmp_path, [record()])
    for now in [time.time() + 100 * DAY] * 2:
        enforce(tmp_path, SMALL, now)
    assert caplog.messages == [f"cannot delete old decisions in {tmp_path}: Is a directory"]
    assert files(tmp_path) == [stuck]


def test_a_folder_that_is_not_there_needs_nothing(tmp_path, caplog):
    enforce(tmp_path / "absent", SMALL, time.time())
    assert (list(tmp_path.iterdir()), caplog.messages) == ([], [])


@pytest.mark.parametrize("limits", [{"max_age": 0}, {"max_size": 0}, {"max_size": 100}])
@pytest.mark.parametrize("section", ["decisions", "writes"])
def test_a_limit_that_would_keep_nothing_is_refused(section, limits):
    with pytest.raises(ValidationError, match="must be at least"):
        AuditSettings.model_validate({section: limits})


def test_an_empty_section_has_the_defaults():
    assert AuditSettings.model_validate({"decisions": None, "writes": None}) == AuditSettings()
