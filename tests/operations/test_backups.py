"""`limner backup`, `restore` and `verify`, between SQLite, PostgreSQL and S3."""

import itertools
import stat
import threading
from zipfile import ZipFile

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.operations.study import STUDY, contents, fill, god, launch, points
from tests.pictures import scan
from tests.server import Caller, Server
from tests.services import new_postgresql_database


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    """A stopped SQLite server, its lead, what it holds, and its backup."""
    folder = tmp_path_factory.mktemp("laptop")
    with Server(folder, DATABASE_URL="") as server:
        (lead,) = server.add_users("lead")
        fill(lead)
        points(lead, launch(lead))
        held = contents(lead)
        server.limner("backup", folder / "backup.zip")
    return server, lead, held, folder / "backup.zip"


@pytest.fixture
def bucket():
    """The settings for an empty bucket on a local S3 server, and a way to list it."""
    s3 = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    s3.start()
    address = f"http://127.0.0.1:{s3.get_host_and_port()[1]}"
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    scans = boto3.resource("s3", endpoint_url=address, region_name="us-east-1", **keys).create_bucket(Bucket="scans")
    environment = {name.upper(): value for name, value in keys.items()} | {"AWS_EC2_METADATA_DISABLED": "true"}
    yield {**environment, "AWS_ENDPOINT_URL": address, "LIMNER_S3_BUCKET": "scans"}, scans
    s3.stop()


def test_a_laptop_moves_to_postgresql_and_s3_and_back(laptop, bucket, tmp_path):
    _, lead, held, backup = laptop
    environment, scans = bucket
    university = Server(tmp_path / "university", DATABASE_URL=new_postgresql_database(), **environment)
    assert "9 drawings" in university.limner("restore", backup)
    with university:
        moved = Caller(university, lead.name, lead.token)
        assert contents(moved) == held
        assert moved.request("POST", f"{STUDY}drawings/", file=("new.png", scan(99)))[0] == 201
        assert points(moved, launch(moved)).count(b"\n") == 11
        grown = contents(moved)
        university.limner("backup", tmp_path / "second.zip")
    assert sum("/originals/" in entry.key for entry in scans.objects.all()) == 10
    assert not (university.folder / "data" / "files").exists()

    home = Server(tmp_path / "home", DATABASE_URL="")
    home.limner("restore", tmp_path / "second.zip")
    with home:
        assert contents(Caller(home, lead.name, lead.token)) == grown


def test_a_backup_is_private_and_overwrites_nothing(laptop):
    server, _, _, backup = laptop
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "already exists" in server.attempt("backup", backup).stderr
    assert "no folder" in server.attempt("backup", backup.parent / "unmounted" / "backup.zip").stderr


def test_restoring_over_data_must_be_asked_for_and_keeps_erasures(laptop, tmp_path):
    _, _, held, backup = laptop
    server = Server(tmp_path)
    assert "Repeat every erasure" in server.limner("restore", backup)
    (tmp_path / "only.png").write_bytes(scan(50))
    server.limner("import", "mine", tmp_path / "only.png")
    erased = server.python(
        "from drawings.erasure import Access, Drawing, erase_drawing\n"
        f"drawing = Drawing.objects.get(pk={held['drawings'][0]['id']})\n"
        "erase_drawing(Access(drawing.study, None), drawing)\n"
        "print(drawing.sha256, end='')"
    )
    assert "--replace" in server.attempt("restore", backup).stderr
    for _ in range(2):
        assert "and 8 drawings." in server.limner("restore", backup, "--replace")
    assert "and 8 drawings." in server.limner("verify")
    originals = [path.stem for path in tmp_path.glob("data/files/studies/*/originals/*/*")]
    assert (len(originals), erased in originals) == (8, False)


def test_a_damaged_backup_is_found_out_and_restores_nothing(laptop, tmp_path):
    server, damaged, cut = Server(tmp_path), tmp_path / "damaged.zip", tmp_path / "cut.zip"
    with ZipFile(laptop[3]) as whole, ZipFile(damaged, "w") as copy:
        for index, name in enumerate(whole.namelist()[1:]):
            copy.writestr(name, whole.read(name) if index else b"other bytes")
    cut.write_bytes(laptop[3].read_bytes()[:-100])
    checked = server.attempt("verify", damaged)
    assert (checked.returncode, checked.stderr.count("is missing"), checked.stderr.count("has changed")) == (1, 1, 1)
    assert "Nothing was restored" in server.attempt("restore", damaged).stderr
    assert "is damaged" in server.attempt("restore", cut).stderr
    assert "and 0 drawings" in server.limner("verify")

    server.limner("restore", laptop[3])
    assert "Restored" in server.attempt("restore", damaged, "--replace", "--despite-faults").stdout
    assert "and 9 drawings" in server.limner("verify")


def test_a_backup_taken_while_people_work_is_whole(tmp_path):
    acknowledged, stop = [], threading.Event()
    with Server(tmp_path / "busy") as server:
        (lead,) = server.add_users("lead")
        annotation = f"{STUDY}tasks/position/annotations/{fill(lead)[1]}/"

        def work():
            for revision in itertools.takewhile(lambda _: not stop.is_set(), range(300)):
                lead("POST", f"{STUDY}drawings/", file=(f"{revision}.png", scan(100 + revision)))
                lead("PUT", annotation, {"revision": revision, "status": "draft", "marks": [god(revision)]})
                acknowledged.append(revision + 1)

        working = threading.Thread(target=work)
        working.start()
        server.limner("backup", tmp_path / "busy.zip")
        stop.set()
        working.join()
    restored = Server(tmp_path / "restored")
    restored.limner("restore", tmp_path / "busy.zip")
    with restored:
        again = Caller(restored, lead.name, lead.token)
        saved = again("GET", annotation)
        assert saved["revision"] in acknowledged
        assert saved["marks"] == [god(saved["revision"] - 1)]
        assert again("GET", f"{STUDY}drawings/")["count"] - 9 in (saved["revision"], saved["revision"] + 1)


def test_a_backup_and_a_check_wait_for_an_erasure_and_notice_a_changed_image(tmp_path):
    server = Server(tmp_path)
    (tmp_path / "scans").mkdir()
    for number in range(3):
        (tmp_path / "scans" / f"{number}.png").write_bytes(scan(number))
    server.limner("import", "mine", tmp_path / "scans")
    folder = tmp_path / "nightly+weekly #2"
    folder.mkdir()
    outcome = server.python(
        "import threading, time\n"
        "from pathlib import Path\n"
        "from django.core.files.base import ContentFile\n"
        "from drawings import erasure, files\n"
        "from project.backups import checking, databases, saving\n"
        "first, second, spoilt = erasure.Drawing.objects.all()\n"
        "files.default_storage.save(files.original_name(spoilt), ContentFile(b'other bytes'))\n"
        "def while_erasing(drawing, module):\n"
        "    deleted, access = threading.Event(), erasure.Access(drawing.study, None)\n"
        "    erasure.discard_spent = lambda study: (deleted.set(), time.sleep(0.5))\n"
        "    erasing = threading.Thread(target=erasure.erase_drawing, args=(access, drawing))\n"
        "    module.tqdm = lambda rows, **_: (deleted.is_set() or (erasing.start(), deleted.wait())) and rows\n"
        "def show(count, faults): print(count, [fault.rpartition('” ')[2] for fault in faults])\n"
        f"with databases.sqlite_copy(Path({str(folder / 'new.sqlite3')!r})):\n"
        "    assert not erasure.Drawing.objects.using(databases.COPY).exists()\n"
        "while_erasing(first, saving)\n"
        f"show(*saving.write_backup(Path({str(folder / 'backup.zip')!r})))\n"
        "while_erasing(second, checking)\n"
        "show(*checking.find_faults(databases.LIVE, files.default_storage.open))"
    )
    assert outcome.splitlines() == ["2 ['has changed.']"] * 2


def test_a_backup_holds_no_trace_of_a_session(tmp_path):
    key = Server(tmp_path, DATABASE_URL="").python(
        "from pathlib import Path\n"
        "from django.contrib.sessions.backends.db import SessionStore\n"
        "from django.db.backends.signals import connection_created\n"
        "from project.backups.saving import write_backup\n"
        "def as_on_windows(connection, **_): connection.cursor().execute('PRAGMA secure_delete=OFF')\n"
        "connection_created.connect(as_on_windows)\n"
        "session = SessionStore()\n"
        "session.create()\n"
        f"write_backup(Path({str(tmp_path / 'backup.zip')!r}))\n"
        "print(session.session_key)"
    )
    with ZipFile(tmp_path / "backup.zip") as backup:
        assert key.strip().encode() not in backup.read("limner.sqlite3")
