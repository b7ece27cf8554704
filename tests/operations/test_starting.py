"""What whoever runs a server meets first: settings, the port, upgrades, and strangers."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from limner.errors import InputError
from project import environment
from tests.operations.study import STUDY, fill
from tests.server import Server

SOURCE = Path(__file__).parents[2]
MEGABYTE = bytes(2**20)


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        *[("LIMNER_JOBS", value, lambda: environment.number("LIMNER_JOBS", 1)) for value in ("0", "-1", "1GB")],
        *[("LIMNER_URL", value, environment.public_address) for value in ("example.org", "https://example.org/lab")],
        ("LIMNER_TIME_ZONE", "Zurich", environment.time_zone),
        ("REDIS_URL", "secret@localhost", environment.broker),
        ("DATABASE_URL", "mysql://user:secret@localhost/limner", environment.database),
        ("DATABASE_URL", "postgres://user:secret/x@localhost/limner", environment.database),
    ],
)
def test_a_wrong_setting_is_named_and_its_password_is_not(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as refusal:
        read()
    assert "secret" not in str(refusal.value)


def test_the_manual_lists_every_setting():
    files = ("project/settings.py", "project/environment.py", "project/data_folder.py", "limner/embedding.py")
    read = set(re.findall(r'"(LIMNER_\w+|\w+_URL)"', "".join((SOURCE / name).read_text() for name in files)))
    assert set(re.findall(r"^\| `(\w+)`", (SOURCE / "docs/reference/settings.md").read_text(), re.M)) == read


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server that has just upgraded its database, started in a folder of a researcher's own scripts."""
    server = Server(tmp_path_factory.mktemp("site"), DATABASE_URL="")
    (lead,) = server.add_users("lead")
    back = [sys.executable, SOURCE / "manage.py", "migrate", "sessions", "zero", "--skip-checks", "-v0"]
    subprocess.run(back, env=server.environment, check=True)
    (server.folder / "analysis.py").write_text("raise SystemExit")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(server.folder)
        server.start()
    with server:
        yield server, lead


def test_an_erasure_removes_the_copy_that_an_upgrade_left(site):
    server, lead = site
    assert len(list(server.folder.glob("data/before-upgrade-*"))) == 1
    lead("DELETE", f"{STUDY}drawings/{fill(lead, 1)[0]}/")
    assert not list(server.folder.glob("data/before-upgrade-*"))


def test_a_port_in_use_is_named(site):
    server, _ = site
    assert "Try another --port" in server.attempt("serve", "--port", server.port).stderr


def test_a_closed_account_gets_no_token(tmp_path):
    server = Server(tmp_path)
    server.limner("user", "add", "ben")
    server.limner("user", "close", "ben")
    refused = server.attempt("token", "ben")
    assert (refused.stdout, "is closed" in refused.stderr) == ("", True)


def test_an_older_limner_leaves_a_newer_database_alone(site):
    server, _ = site
    with closing(sqlite3.connect(server.folder / "data/limner.sqlite3", isolation_level=None)) as database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('studies', 'new', '2100-01-01')")
        refused = server.attempt("verify")
        database.execute("DELETE FROM django_migrations WHERE name = 'new'")
    assert "A newer Limner" in refused.stderr


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="finds temporary files through /proc")
@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("sender", ["nobody", "wrong token", "wrong session", "token", "session"])
def test_only_someone_with_an_account_has_a_large_body_written_to_disk(site, session, sender, chunked):
    server, lead = site
    headers = {
        "nobody": {},
        "wrong token": {"Authorization": "Token wrong"},
        "wrong session": {"Cookie": f"limner_session={'x' * 32}"},
        "token": {"Authorization": f"Token {lead.token}"},
        "session": {"Cookie": f"limner_session={session}"},
    }[sender]
    sizes = [0]

    def body():
        yield from [MEGABYTE] * 24
        for file in Path(f"/proc/{server.process.pid}/fd").iterdir():
            with suppress(OSError):
                sizes.append(file.stat().st_size * os.fspath(file.readlink()).endswith("(deleted)"))
        yield MEGABYTE

    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/api/v1/x/", body(), headers | ({} if chunked else {"Content-Length": 25 * 2**20}))
        status = connection.getresponse().status
    assert (status, max(sizes) > 2**20) == ((404, True) if sender in ("token", "session") else (401, False))


@pytest.fixture(scope="module")
def session(site):
    return site[0].python(
        "from django.contrib.auth.models import User\n"
        "from django.test import Client\n"
        "client = Client()\n"
        "client.force_login(User.objects.get(), 'django.contrib.auth.backends.ModelBackend')\n"
        "print(client.session.session_key, end='')"
    )
