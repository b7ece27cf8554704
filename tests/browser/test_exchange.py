"""The export and import pages, the commands, and exports from real child processes."""

import io
import json
import os
import subprocess
import urllib.request
import zipfile

from playwright.sync_api import expect

from tests.pictures import scan
from tests.server import LIMNER

MARKS = [{"item": "A1.2.2", "x": 20.5, "y": 30.25}, {"item": "A1.2.1", "x": 10, "y": 20, "width": 100, "height": 50}]


def submit(caller, slug, drawing, revision=0):
    body = {"revision": revision, "status": "submitted", "marks": MARKS}
    return caller("PUT", f"studies/{slug}/tasks/anthropomorphism/annotations/{drawing}/", body)


def downloaded(page, label):
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name=label).click()
    return download.value.path()


def test_the_downloads_follow_the_choices_and_an_archive_restores(open_page, new_study, callers):
    slug, drawings = new_study(2)
    callers["lead"]("PATCH", f"studies/{slug}/drawings/{drawings[1]}/", {"sex": "male"})
    for drawing in drawings:
        submit(callers["annotator"], slug, drawing)
    page = open_page("lead")
    page.goto(f"/studies/{slug}/export/")
    expect(page.get_by_text("Points, which YOLO cannot hold: 2 left out.")).to_be_visible()
    page.get_by_text("Sex", exact=True).click()
    page.get_by_label("male", exact=True).check()
    page.get_by_label("Images in ZIP files").select_option("With images")
    expect(page.get_by_text("Points, which YOLO cannot hold: 1 left out.")).to_be_visible()
    assert "sex=male" in page.url
    assert [line[:6] for line in downloaded(page, "Marks as CSV").read_text().splitlines()[1:]] == ["scan1,"] * 2
    with zipfile.ZipFile(downloaded(page, "COCO as ZIP")) as archive:
        assert archive.namelist() == ["coco.json", "images/scan1.jpg", "README.txt"]

    archive = downloaded(page, "Study archive as ZIP").read_bytes()
    page.goto("/import-study/")
    page.get_by_label("Study archive").set_input_files(
        {"name": f"{slug}-archive.zip", "mimeType": "", "buffer": archive}
    )
    page.get_by_role("button", name="Restore").click()
    expect(page.locator(".notice.error")).to_contain_text("already exists")
    page.get_by_label("Short name").fill(f"{slug}-copy")
    page.get_by_role("button", name="Restore").click()
    page.wait_for_url(f"**/studies/{slug}-copy/")
    ours, theirs = (callers["lead"]("GET", f"studies/{each}/export/marks.csv") for each in (slug, f"{slug}-copy"))
    assert ours == theirs


def test_a_folder_of_labels_is_previewed_mapped_and_imported(open_page, new_study, callers, tmp_path):
    slug, _ = new_study(1)
    (tmp_path / "labels").mkdir()
    (tmp_path / "classes.txt").write_text("<b>Zoé</b>\nperson\n", encoding="utf-8")
    (tmp_path / "labels/scan0.txt").write_text("0 0.5 0.5 0.5 0.2\n1 0.1 0.1 0.2 0.1 0.2 0.3\n")
    (tmp_path / "labels/画.txt").write_text("")
    page = open_page("lead")
    page.goto(f"/studies/{slug}/import/annotations/")
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    expect(page.get_by_role("heading", name="Ready to import 1 annotation with 2 marks")).to_be_visible()
    expect(page.get_by_text("画: the study has no such drawing.")).to_be_visible()
    expect(page.locator(".sample rect.line").first).to_have_attribute("x", "100")
    page.get_by_label("Item for <b>Zoé</b>").select_option("Leave out")
    page.get_by_label("Item for person").select_option("C1")
    page.get_by_label("Credit it to").fill("Vendor")
    assert callers["lead"]("GET", f"studies/{slug}/export/annotations.json")["annotations"] == []
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 1 annotation with 1 mark.")).to_be_visible()
    (annotation,) = callers["lead"]("GET", f"studies/{slug}/export/annotations.json")["annotations"]
    assert (annotation["annotator"], [mark["item"] for mark in annotation["marks"]]) == ("Vendor", ["C1"])


def test_a_download_and_a_save_do_not_wait_for_each_other(server, new_study, callers):
    slug, (drawing,) = new_study(1)
    # Far more than the server and the sockets buffer, so that the export is unfinished while nobody reads it.
    callers["lead"]("POST", f"studies/{slug}/drawings/", file=("big.png", scan(1) + os.urandom(40 * 10**6)))
    submit(callers["annotator"], slug, drawing)
    headers = {"Authorization": f"Token {callers['lead'].token}"}
    request = urllib.request.Request(f"{server.url}/api/v1/studies/{slug}/export/archive.zip", headers=headers)
    with urllib.request.urlopen(request) as response:
        start = response.read(100)
        assert submit(callers["annotator"], slug, drawing, revision=1)["revision"] == 2
        with zipfile.ZipFile(io.BytesIO(start + response.read())) as archive:
            assert json.loads(archive.read("tables/annotation.Annotation.00001.jsonl"))["revision"] == 1


def test_the_commands(server, new_study, callers, tmp_path):
    slug, (drawing,) = new_study(1)
    submit(callers["annotator"], slug, drawing)
    server.limner("export", slug, "archive.zip", "-o", tmp_path / "archive.zip")
    server.limner("import-study", f"{slug}-copy", tmp_path / "archive.zip", "--lead", "lead")
    command = [LIMNER, "export", slug, "yolo.zip", "--filter", "sex=unknown", "-o", tmp_path / "yolo.zip"]
    done = subprocess.run(command, env=server.environment, capture_output=True, text=True)
    assert "same ending" in server.attempt("export", slug, "marks.csv", "-o", tmp_path / "marks.xlsx").stderr
    assert done.stderr == "Points, which YOLO cannot hold: 1 left out.\n"
    assert "Annotations: 1. Marks: 1." in server.limner("import-annotations", f"{slug}-copy", tmp_path / "yolo.zip")
    header, row = server.limner("export", f"{slug}-copy", "drawings.csv", "-o", "-").splitlines()
    assert float(dict(zip(header.split(","), row.split(","), strict=True))["coverage"]) > 0
