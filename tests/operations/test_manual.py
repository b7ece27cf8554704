"""The manual's links, and its examples for a server, run as printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pictures import scan
from tests.server import LIMNER, Server

SOURCE = Path(__file__).parents[2]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
DEMO = "studies/demo/"


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def examples(page, language):
    found = FENCED.findall((SOURCE / "docs" / page).read_text(encoding="utf-8"))
    return "".join(code for stated, code in found if stated == language)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [
        (page, page.parent / name if name else page, anchor)
        for page in (*SOURCE.glob("*.md"), *SOURCE.glob("docs/**/*.md"))
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    ]
    assert links
    assert [(page, to, at) for page, to, at in links if not to.exists() or (at and at not in anchors(to))] == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A small study called demo, with one run. Two raters marked two eyes on its only figure, in two tasks."""
    with Server(tmp_path_factory.mktemp("manual")) as server:
        (lead,) = server.add_users("lead")
        lead("POST", "studies/", {"slug": "demo", "name": "Demo"})
        for number in range(4):
            lead("POST", f"{DEMO}drawings/", file=(f"00{number}.png", scan(number)))
        lead("POST", f"{DEMO}metadata/", file=("children.csv", b"file,sex,age\n000,F,7\n"))
        marks = "drawing,task,annotator,item,x,y,width,height\n" + "".join(
            f"000,{who},{mark}\n"
            for who in ("anthropomorphism,a", "anthropomorphism,b", "other,a")
            for mark in ("GOD,9,9,90,90", "C1,9,9,90,90", "A1.2.2,30,30,,", "A1.2.2,50,30,,")
        )
        lead("POST", f"{DEMO}annotation-imports/", file=("marks.csv", marks.encode()))
        lead("POST", f"{DEMO}runs/", {"blocks": ["colour"]})
        assert lead.finished(f"{DEMO}runs/1/")["status"] == "done"
        yield server, lead


def run(site, command, code):
    server, lead = site
    path = os.pathsep.join([str(Path(LIMNER).parent), os.environ["PATH"]])
    environment = server.environment | {"LIMNER_URL": server.url, "LIMNER_TOKEN": lead.token, "PATH": path}
    done = subprocess.run(command, input=code, env=environment, cwd=server.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("language", "command"), [("python", sys.executable), ("r", "Rscript")])
def test_an_analyst_joins_the_tables(site, language, command):
    if not shutil.which(command):
        pytest.skip(f"{command} is not installed")
    printed = run(site, [command, "-"], examples("guides/exporting.md", language))
    assert re.search(r"young +2(\.0)?\n.*cluster", printed, re.DOTALL)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_shell_examples_export_import_and_launch(site):
    server, lead = site
    (server.folder / "scan.jpg").write_bytes(scan(9))
    calls = re.sub(r"^export .*", "", examples("reference/api.md", "sh"), flags=re.MULTILINE)
    printed = run(site, ["sh", "-e"], examples("guides/exporting.md", "sh") + calls)
    assert "Restored demo-copy. Drawings: 4. Runs: 1." in printed
    assert lead("GET", "studies/gods/drawings/")["count"] == 1
    assert b"detections,Detector,C1" in lead("GET", f"{DEMO}export/marks.csv")
    assert lead("GET", f"{DEMO}runs/")["count"] == 2
