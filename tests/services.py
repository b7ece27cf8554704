"""Real PostgreSQL and Redis servers, started on loopback for the tests that need them."""

import atexit
import functools
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest


def program(name, *other_places):
    return str(shutil.which(name) or next(iter(other_places), None) or not_installed(name))


def not_installed(name):
    """Skips the test, except in CI, where that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port):
    for _ in range(1500):
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            time.sleep(0.02)
    raise TimeoutError(f"Nothing listens on port {port}")


def new_database():
    """The DATABASE_URL of an empty database: SQLite, unless LIMNER_TEST_DATABASE is `postgresql`."""
    return new_postgresql_database() if os.environ.get("LIMNER_TEST_DATABASE") == "postgresql" else ""


def new_postgresql_database():
    import psycopg

    name, server = f"limner_{uuid.uuid4().hex}", _postgresql()
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@functools.cache
def _postgresql():
    tools = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True))).parent
    folder, port = tempfile.mkdtemp(prefix="limner-postgresql-"), free_port()
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)
    run = functools.partial(subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    run([tools / "initdb", "-D", "data", "-U", "limner", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"])
    options = f"-h 127.0.0.1 -p {port} -k {folder} -c max_connections=200"
    run([tools / "pg_ctl", "start", "-D", "data", "-l", "log", "-o", options])
    atexit.register(shutil.rmtree, folder)
    atexit.register(run, [tools / "pg_ctl", "stop", "-D", "data", "-m", "immediate"])
    return f"postgres://limner@127.0.0.1:{port}"


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self, command=("redis-server", "--save", "")):
        command = [program(command[0]), *command[1:], "--bind", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for_port(self.port)
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()
