"""The server is killed, its disk fills, or a decoder crashes. Nothing acknowledged is lost."""

import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import pytest

from tests.operations.study import STUDY, fill, god, launch, points
from tests.pictures import scan
from tests.server import LIMNER, Server, descendants, until


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, LIMNER_LOST_JOB_SECONDS="3") as running:
        yield running


def save(lead, drawing, revision, marks=1):
    body = {"revision": revision, "status": "draft", "marks": [god(revision) | {"id": str(n)} for n in range(marks)]}
    return lead.request("PUT", f"{STUDY}tasks/position/annotations/{drawing}/", body)


def saved(lead, drawing):
    return lead("GET", f"{STUDY}tasks/position/annotations/{drawing}/")


def test_a_killed_server_keeps_every_acknowledged_save_and_upload_and_finishes_its_run(server):
    (lead,) = server.add_users("lead")
    ids = fill(lead)
    undisturbed = points(lead, launch(lead))
    revisions, uploads = dict.fromkeys(ids[1:5], 0), []
    lead("POST", "studies/", {"slug": "busy", "name": "Busy"})

    def keep_saving(drawing):
        with suppress(OSError, HTTPException):
            for revision in range(350):
                revisions[drawing] = save(lead, drawing, revision)[1]["revision"]

    def keep_uploading():
        with suppress(OSError, HTTPException):
            for number in range(500):
                uploads.append(lead("POST", "studies/busy/drawings/", file=(f"{number}.png", scan(number)))["id"])

    threads = [threading.Thread(target=keep_saving, args=[drawing]) for drawing in revisions]
    threads.append(threading.Thread(target=keep_uploading))
    for thread in threads:
        thread.start()
    until(lambda: len(uploads) > 3 and min(revisions.values()) > 5)
    run = launch(lead)
    server.stop()
    for thread in threads:
        thread.join()
    server.start()

    for drawing, revision in revisions.items():
        annotation = saved(lead, drawing)
        assert annotation["revision"] in (revision, revision + 1)
        assert annotation["marks"][0]["x"] == annotation["revision"] - 1
    assert set(uploads) <= {drawing["id"] for drawing in lead("GET", "studies/busy/drawings/")["results"]}
    assert points(lead, run) == undisturbed
    server.limner("verify")


def test_a_killed_import_continues_when_repeated(server, tmp_path):
    (lead,) = server.add_users("lead")
    lead("POST", "studies/", {"slug": "gods", "name": "Gods"})
    (tmp_path / "scans").mkdir()
    for number in range(200):
        (tmp_path / "scans" / f"{number}.png").write_bytes(scan(number))
    importing = subprocess.Popen([LIMNER, "import", "gods", tmp_path / "scans"], env=server.environment)
    until(lambda: lead("GET", f"{STUDY}drawings/?page_size=1")["count"])
    importing.kill()
    importing.wait()
    assert lead("GET", f"{STUDY}drawings/")["count"] < 200

    server.limner("import", "gods", tmp_path / "scans")
    names = [drawing["file_name"] for drawing in lead("GET", f"{STUDY}drawings/?page_size=500")["results"]]
    assert sorted(names) == sorted(f"{number}.png" for number in range(200))
    assert "200 drawings" in server.limner("verify")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the decoder through /proc")
def test_an_image_that_crashes_its_decoder_is_refused_and_the_server_goes_on(server):
    (lead,) = server.add_users("lead")
    (drawing,) = fill(lead, 1)

    def decoder_at_work():
        with suppress(OSError):
            for child in descendants(server.process.pid):
                if any("upload" in str(file.readlink()) for file in Path(f"/proc/{child}/fd").iterdir()):
                    return child
        return None

    # No file is known to crash Pillow, so the decoder is sent a segmentation fault while it has one open.
    with ThreadPoolExecutor() as pool:
        large = ("large.png", scan(1, (9000, 9000), compress_level=1))
        upload = pool.submit(lead.request, "POST", f"{STUDY}drawings/", file=large)
        os.kill(until(decoder_at_work), signal.SIGSEGV)
        status, answer = upload.result()
    assert status == 400
    assert "large.png" in answer["file"][0]
    assert "decoder crash" in answer["file"][0]
    assert save(lead, drawing, 1)[0] == 200
    assert lead.request("POST", f"{STUDY}drawings/", file=("next.png", scan(2)))[0] == 201


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_refuses_clearly_and_all_goes_on_once_there_is_room(tmp_path, small_disk):
    with Server(tmp_path, LIMNER_DATA=str(small_disk), DATABASE_URL="", LIMNER_LOST_JOB_SECONDS="3") as server:
        (lead,) = server.add_users("lead")
        drawing = fill(lead)[1]
        undisturbed = points(lead, launch(lead))
        run = launch(lead)
        with suppress(OSError):
            (small_disk / "filler").write_bytes(bytes(2**24))

        answers = [lead.request("POST", f"{STUDY}drawings/", file=("late.png", scan(50)))]
        revision = next(n for n in range(350) if answers.append(save(lead, drawing, n, 900)) or answers[-1][0] != 200)
        for status, answer in (answers[0], answers[-1]):
            assert status == 507, answer
            assert "disk is full" in answer["detail"]

        (small_disk / "filler").unlink()
        assert saved(lead, drawing)["revision"] == revision
        assert save(lead, drawing, revision)[0] == 200
        if lead.finished(run)["status"] == "failed":
            run = launch(lead)
        assert points(lead, run) == undisturbed
        assert "9 drawings" in server.limner("verify")
