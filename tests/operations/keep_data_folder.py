"""Keep a small synthetic data folder made by this version: `python -m tests.operations.keep_data_folder NAME`.

Do so at each release that changes what is stored. The folders already kept must never be changed.
"""

import csv
import io
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

from tests.operations.study import RUN, STUDY, fill, god
from tests.server import Server

STORED = Path(__file__).with_name("stored")
LISTS = ("drawings/", "variables/", "items/", "members/", "tasks/", "runs/")
TABLES = ("export/marks.csv", "runs/1/points.csv", "runs/2/predictions.csv", "experiments/1/trials.csv")
ANNOTATION = "tasks/position/annotations/1/"
OTHERS = (ANNOTATION, f"{ANNOTATION}history/", "tasks/position/adjudications/1/")


def read_back(lead):
    held = {path: lead("GET", STUDY + path) for path in (*LISTS, *OTHERS)}
    return held | {path: list(csv.DictReader(io.StringIO(lead("GET", STUDY + path).decode()))) for path in TABLES}


def take_part(link):
    cookies = HTTPCookieProcessor()
    opener = build_opener(cookies)

    def call(path="", **form):
        token = {cookie.name: cookie.value for cookie in cookies.cookiejar}.get("limner_csrf")
        opener.open(link + path, urlencode({**form, "csrfmiddlewaretoken": token}).encode() if form else None)

    call()
    call(step="consent")
    call(step="begin")
    for number in (1, 2):
        call(f"trials/{number}/0/")
        call("trials/", number=number, place=0, milliseconds=900)


def work(lead):
    ids = fill(lead, 24, (120, 90))
    lead("POST", f"{STUDY}drawings/edit/", {"filter": {}, "publishable": True})
    mask = {"x": 0, "y": 0, "width": 9, "height": 9}
    lead("PATCH", f"{STUDY}drawings/{ids[1]}/", {"rotation": 90, "masks": [mask]})
    lead("PUT", STUDY + ANNOTATION, {"revision": 1, "status": "draft", "marks": [god(50)], "comment": "Zoé"})
    lead("PUT", STUDY + OTHERS[-1], {"revision": 0, "status": "submitted", "marks": [god(30)]})
    lead("DELETE", f"{STUDY}drawings/{ids[-1]}/")
    for settings in (RUN, {"kind": "classification", "target": "sex", "blocks": ["gravity"]}):
        run = lead.finished(f"{STUDY}runs/{lead('POST', f'{STUDY}runs/', settings)['id']}/")
        assert run["status"] == "done", run["error"]
    experiment = {"kind": "attribution", "name": "Who drew it?", "variable": "sex", "consent": "A test.", "open": True}
    take_part(lead("POST", f"{STUDY}experiments/", {**experiment, "trials": 2, "questions": []})["link"])


def keep(target):
    with tempfile.TemporaryDirectory() as scratch, Server(scratch, DATABASE_URL="") as server:
        (lead,) = server.add_users("lead")
        work(lead)
        data = server.folder / "data"
        shutil.copytree(data / "files", target / "data" / "files", ignore=shutil.ignore_patterns("renditions"))
        (target / "archive.zip").write_bytes(lead("GET", f"{STUDY}export/archive.zip"))
        (target / "expected.json").write_text(json.dumps(read_back(lead), indent=1, ensure_ascii=False) + "\n")
        with closing(sqlite3.connect(data / "limner.sqlite3")) as database:
            database.executescript("DELETE FROM studies_worker")  # It names this machine.
            database.execute("VACUUM INTO ?", [str(target / "data" / "limner.sqlite3")])


if __name__ == "__main__":
    keep(STORED / sys.argv[1])
