"""A real `limner serve`, with its worker, on a data folder of its own. Tests and benchmarks use it."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from tests.services import new_database

LIMNER = str(Path(sys.executable).with_name("limner"))
PASSWORD = "crayon-on-paper"


class Server:
    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.environment = {**inherited, "LIMNER_DATA": str(self.folder / "data"), "LIMNER_FULL_LOGS": "1"}
        self.environment |= {"DATABASE_URL": new_database(), **environment}
        self.port = 0
        self.process = None

    def start(self, *options):
        """A second start takes the same port, so that open pages find the server again."""
        log = self.folder / "server.log"
        with log.open("w") as output:
            command = [LIMNER, "serve", "--port", str(self.port), *options]
            self.process = subprocess.Popen(command, env=self.environment, stdout=output, stderr=output)
        self.link = until(lambda: self._printed_link(log))
        self.port = self.port or urlsplit(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def _printed_link(self, log):
        assert self.process.poll() is None, log.read_text()
        found = re.search(r" at (https?://\S+)\n", log.read_text())
        return found and found[1]

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def start_worker(self):
        """A `limner worker` process, which the caller stops."""
        with (self.folder / "workers.log").open("a") as output:
            return subprocess.Popen([LIMNER, "worker"], env=self.environment, stdout=output, stderr=output)

    def attempt(self, *arguments):
        """Run a command on this server's data, whether or not it succeeds."""
        return subprocess.run([LIMNER, *map(str, arguments)], env=self.environment, capture_output=True, text=True)

    def __enter__(self):
        return self if self.process else self.start()

    def __exit__(self, *_):
        self.stop()

    def limner(self, *arguments):
        """Run a command on this server's data, and return what it printed."""
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, code):
        """Run Python with Django set up on this server's data, and return what it printed."""
        program = f"from project.startup import start_django\nstart_django()\n{code}"
        done = subprocess.run([sys.executable, "-c", program], env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def add_users(self, *names):
        """Accounts with `PASSWORD`, each as a `Caller` of the API."""
        secrets = self.python(
            "from django.contrib.auth.hashers import make_password\n"
            "from django.contrib.auth.models import User\n"
            "from studies.accounts import create_token\n"
            f"password = make_password({PASSWORD!r})\n"
            f"for name in {names!r}:\n"
            "    print(create_token(User.objects.create(username=name, password=password), 'test')[1])"
        )
        return [Caller(self, name, token) for name, token in zip(names, secrets.split(), strict=True)]


class Caller:
    def __init__(self, server, name, token):
        self.server, self.name, self.token = server, name, token

    def request(self, method, path, body=None, *, file=None):
        """The status and the body, parsed if it is JSON. `path` follows /api/v1/, and `file` is (name, bytes)."""
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        if file:
            headers["Content-Type"] = "multipart/form-data; boundary=limner-boundary"
            start = f'--limner-boundary\r\nContent-Disposition: form-data; name="file"; filename="{file[0]}"\r\n\r\n'
            data = start.encode() + file[1] + b"\r\n--limner-boundary--\r\n"
        request = urllib.request.Request(f"{self.server.url}/api/v1/{path}", data, headers, method=method)
        try:
            response = urllib.request.urlopen(request, timeout=600)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            content = response.read()
        is_json = content and response.headers.get_content_type() == "application/json"
        return response.status, json.loads(content) if is_json else content

    def __call__(self, method, path, body=None, *, file=None):
        """The body of a call that must succeed."""
        status, answer = self.request(method, path, body, file=file)
        assert status < 300, (status, answer)
        return answer

    def finished(self, path, seconds=120):
        """A run or a job, once it has ended."""
        return until(lambda: (job := self("GET", path))["status"] not in ("queued", "running") and job, seconds)


def descendants(pid):
    """The ids of a process's children, and of theirs, on Linux."""
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def until(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(pause)
    return value
