"""The Compose file, run as plain processes, and the package, installed outside the checkout."""

import functools
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from urllib.request import urlopen

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests import server as servers
from tests.operations.study import fill, launch, points
from tests.server import Server, until
from tests.services import Redis, free_port, new_postgresql_database, not_installed

SOURCE = Path(__file__).parents[2]
VARIABLES = {
    "LIMNER_URL": "https://limner.example.org",
    "LIMNER_SECRET_KEY": secrets.token_hex(32),
    "POSTGRES_PASSWORD": secrets.token_hex(32),
}


@functools.cache
def compose():
    """Docker's plugin or the program on its own, whichever is a version that knows today's file format."""
    for command in ([shutil.which("docker"), "compose"], [shutil.which("docker-compose")]):
        version = command[0] and subprocess.run([*command, "version", "--short"], capture_output=True, text=True).stdout
        if version and not version.startswith("1."):
            return command
    return not_installed("Docker Compose 2 or later")


def compose_config(variables):
    command = [*compose(), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=SOURCE, env={"PATH": os.defpath, **variables}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    return json.loads(compose_config(VARIABLES).stdout)["services"]


@pytest.mark.parametrize("absent", VARIABLES)
def test_compose_has_no_default_secrets(absent):
    refused = compose_config({name: value for name, value in VARIABLES.items() if name != absent})
    assert refused.returncode
    assert absent in refused.stderr


def test_compose_publishes_only_the_web_port_and_checks_every_service(services):
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert [(name, port["host_ip"]) for name, ports in published.items() for port in ports] == [("web", "127.0.0.1")]
    assert all("healthcheck" in service for service in services.values())


def test_the_commands_of_the_compose_file_do_the_main_job(services, tmp_path):
    port = free_port()

    def here(command):
        """The command with this machine's addresses, and its programs from this environment."""
        words = [word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port)) for word in command]
        return [str(Path(sys.executable).with_name(words[0])), *words[1:]]

    def healthy(name):
        check = here(services[name]["healthcheck"]["test"][1:])
        return subprocess.run(check, env=site.environment, capture_output=True).returncode == 0

    redis = Redis().start(services["redis"]["command"])
    addresses = {"DATABASE_URL": new_postgresql_database(), "REDIS_URL": redis.url}
    site = Server(tmp_path, **services["web"]["environment"] | addresses)
    site.url = f"http://127.0.0.1:{port}"
    assert not healthy("web")
    running = [
        subprocess.Popen(here(services[name]["command"]), env=site.environment) for name in ("web", "worker", "worker")
    ]
    try:
        until(lambda: healthy("web") and healthy("worker"), pause=0.5)
        (lead,) = site.add_users("lead")
        fill(lead)
        assert points(lead, launch(lead)).count(b"\n") == 10
        with urlopen(f"{site.url}/sign-in/") as page:
            assert "Secure" in page.headers["Set-Cookie"]
            assert "max-age" in page.headers["Strict-Transport-Security"]
        site.python(
            "from django.core.management import call_command\ncall_command('check', deploy=True, fail_level='WARNING')"
        )
    finally:
        for process in running:
            process.terminate()
        redis.stop()
    assert [process.wait(20) for process in running] == [0, 0, 0]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree."""
    folder = tmp_path_factory.mktemp("repository")
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=SOURCE, text=True).splitlines():
        if (SOURCE / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
    return folder


def needed_by(package, extras=frozenset(), found=None):
    """The distributions installed here that `package` declares, directly or through others."""
    found = {} if found is None else found
    for needed in map(Requirement, package.requires or ()):
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            installed = metadata.distribution(needed.name)
            assert needed.specifier.contains(installed.version, prereleases=True), needed
            if (key := (installed.name, frozenset(needed.extras))) not in found:
                found[key] = installed
                needed_by(installed, needed.extras, found)
    return found.values()


def test_the_installed_package_serves_the_demo(repository, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", tmp_path / "venv" / "bin" / "python"]
    # From a git URL, pip builds the wheel and installs that.
    subprocess.run([*pip, "install", "--no-deps", f"git+{repository.as_uri()}"], check=True)
    (site_packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (limner,) = metadata.distributions(path=[str(site_packages)])
    tracked = subprocess.check_output(["git", "ls-files", "frontend"], cwd=repository, text=True).splitlines()
    assert set(tracked) <= set(map(str, limner.files))
    # Only what the package itself declares is linked in, so a dependency that it forgets shows here.
    pinned = (SOURCE / "requirements.txt").read_text()
    pins = {canonicalize_name(name) for name in re.findall(r"^([\w.-]+)==", pinned, re.MULTILINE)}
    for needed in needed_by(limner):
        assert canonicalize_name(needed.name) in pins
        for name in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (site_packages / name).exists():
                (site_packages / name).symlink_to(needed.locate_file(name))

    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(servers, "LIMNER", str(tmp_path / "venv" / "bin" / "limner"))
    with Server(tmp_path, DATABASE_URL="").start("--demo") as server:
        server.limner("user", "add", "visitor", "--admin")
        visitor = servers.Caller(server, "visitor", server.limner("token", "visitor").splitlines()[-1])
        runs = until(lambda: visitor("GET", "studies/demo/runs/")["results"], seconds=300, pause=1)
        assert all(visitor.finished(f"studies/demo/runs/{run['id']}/")["status"] == "done" for run in runs)
        assert visitor("GET", "studies/demo/drawings/")["count"] == 300
        with urlopen(f"{server.url}/sign-in/") as page:
            static = page.read().decode().split('href="')[1].rpartition("logo.svg")[0]
        for name in ("css/base.css", "js/page.js", "plotly/plotly.min.js"):
            assert urlopen(f"{server.url}{static}{name}").status == 200
