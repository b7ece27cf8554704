"""The browser for tests and benchmarks: the system's Chromium where there is one, else Playwright's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from limner.figures.files import BROWSERS
from tests.server import PASSWORD

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


def launch(playwright):
    names = (os.environ.get("LIMNER_BROWSER", ""), *BROWSERS)
    path = next(filter(None, map(shutil.which, names)), None)
    if not path and not Path(playwright.chromium.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=True)
    return playwright.chromium.launch(executable_path=path, args=QUIET)


def sign_in(page, server, name):
    page.goto(f"{server.url}/sign-in/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("heading", name="Your studies").wait_for()
