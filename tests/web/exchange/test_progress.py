"""Imports and restores that answer line by line, and stop when the caller hangs up."""

import json
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotation.models import Annotation
from exchange import steps
from exchange.archive.restoring import restore
from studies.models import Study
from tests.web.exchange.files import download

MARKS = b"drawing,item,x,y\n" + b"".join(b"scan%d,A1.2.2,5,5\n" % number for number in range(4))


@pytest.fixture(autouse=True)
def four_drawings_and_every_step(add_drawing, monkeypatch):
    monkeypatch.setattr(steps, "PACE_SECONDS", -1)
    for _ in range(4):
        add_drawing()


def follow(client, path, name, content, until=None):
    response = client.post(f"/api/v1/studies/{path}", {"file": SimpleUploadedFile(name, content), "progress": True})
    lines = []
    for line in response.streaming_content:
        lines.append(json.loads(line))
        if lines[-1].get("message", "") == until:
            response._iterator.close()  # As a server does when the connection is lost.
            break
    return lines


def test_a_cancelled_import_keeps_what_it_saved_and_continues(lead, monkeypatch):
    monkeypatch.setattr("exchange.importing.storing.BATCH", 1)
    follow(lead, "gods/annotation-imports/", "marks.csv", MARKS, until="Saved 1 of 4 annotations")
    assert Annotation.objects.count() == 1
    *working, last = follow(lead, "gods/annotation-imports/", "marks.csv", MARKS)
    assert [line["progress"] for line in working if line["progress"]] == [1 / 3, 2 / 3, 1]
    assert (last["result"]["new"], last["result"]["unchanged"], Annotation.objects.count()) == (3, 1, 4)


def test_a_refusal_is_the_last_line(lead):
    assert (
        "not a study archive"
        in follow(lead, "copy/restore/", "a.zip", download(lead, "yolo.zip"))[-1]["error"]["file"][0]
    )


@pytest.mark.parametrize("until", ["Restored 2 of 4 images", "Finishing"])
def test_a_cancelled_restore_leaves_nothing(lead, until):
    archive = download(lead, "archive.zip")
    files = {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
    shares = [line["progress"] for line in follow(lead, "copy/restore/", "archive.zip", archive, until)]
    assert shares == sorted(shares)
    assert Study.objects.get().slug == "gods"
    assert {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()} == files


def test_a_long_restore_is_not_taken_for_an_abandoned_one(lead, tmp_path, monkeypatch):
    (path := tmp_path / "archive.zip").write_bytes(download(lead, "archive.zip"))
    slow, later = restore(path, "slow", None, limited=False), timezone.now() + timedelta(days=1)
    next(slow)
    monkeypatch.setattr(timezone, "now", lambda: later)
    next(slow)
    other = restore(path, "other", None, limited=False)
    next(other)
    other.close()
    assert steps.completed(slow).drawings.count() == 4
