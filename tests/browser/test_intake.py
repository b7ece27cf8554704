"""Importing by command and by page, and a lead's edits in the browser."""

import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from tests.pictures import scan
from tests.server import LIMNER
from tests.web.uploading import pile


@pytest.fixture
def folder(tmp_path):
    """Three scans, a copy, an empty file, a system file, and a table that gives sex as 1 and 2."""
    batch = tmp_path / "batch"
    (batch / "class b").mkdir(parents=True)
    contents = {"Zoé.png": scan(0), "1.png": scan(1), "class b/2.png": scan(2), "class b/2 - Copy.png": scan(2)}
    for name, content in (contents | {"empty.jpg": b"", ".DS_Store": b"x"}).items():
        (batch / name).write_bytes(content)
    (batch / "table.csv").write_text("file;sex;age;group\nZoé;1;9;a\n1;2;8;a\n2;1;8;b\nlate;2;8;b", encoding="utf-8")
    return batch


def listed(callers, slug, field):
    return [drawing[field] for drawing in callers["lead"]("GET", f"studies/{slug}/drawings/?sort=file")["results"]]


def drop(page, path):
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 300, "data": data})


def test_the_command_asks_before_it_imports(server, callers, folder):
    command = [LIMNER, "import", "by-command", folder, "--metadata", folder / "table.csv", "--lead", "lead"]
    asked = subprocess.run(command, env=server.environment, capture_output=True, text=True)
    assert asked.returncode == 1
    assert '--sex-code "1=female"' in asked.stderr
    assert callers["lead"].request("GET", "studies/by-command/")[0] == 404

    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("late.png", scan(3))
    answers = ["--sex-code", "1=female", "--sex-code", "2=male"]
    done = subprocess.run(command + answers, env=server.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "empty.jpg: The file is empty." in done.stderr
    assert "Imported 4 drawings into by-command. Already there: 1. Not imported: 1." in done.stdout
    assert listed(callers, "by-command", "file_name") == ["1.png", "class b/2.png", "more/late.png", "Zoé.png"]
    assert listed(callers, "by-command", "sex") == ["male", "female", "male", "female"]


def zip_with(path, tables, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in {"class/a.png": scan(0), "__MACOSX/class/._children.csv": "x", **tables}.items():
            archive.writestr(name, content)
    return path


def test_the_command_applies_a_zips_table_and_names_those_it_leaves(server, callers, folder, tmp_path):
    def run(path):
        return server.limner("import", "zipped", path, "--lead", "lead")

    table = {"class/children.csv": "file,sex\na,f\n"}
    assert "not read: class/children.csv, old.csv." in run(zip_with(tmp_path / "two.zip", table | {"old.csv": "x"}))
    assert "costs.csv was not applied" in run(zip_with(tmp_path / "odd.zip", {"costs.csv": ""}))
    assert listed(callers, "zipped", "sex") == [None]
    assert "matched 1 of its 1 rows" in run(zip_with(tmp_path / "one.zip", table))
    assert listed(callers, "zipped", "sex") == ["female"]
    assert "not read: table.csv." in run(folder)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
def test_the_page_previews_a_table_inside_a_zip(new_study, open_page, callers, tmp_path, method):
    (slug, _), page = new_study(), open_page("lead")
    page.goto(f"/studies/{slug}/import/")
    archive = zip_with(tmp_path / "class.zip", {"class/élèves.csv": "file,sex\na,f\n"}, method)
    page.get_by_label("Choose files").set_input_files(archive)
    page.get_by_role("button", name="Apply the table").click()
    expect(page.get_by_text("Applied: 1 of 1 row")).to_be_visible()
    assert listed(callers, slug, "sex") == ["female"]


def test_an_exported_table_reads_back_where_names_repeat(new_study, callers):
    (slug, _), lead = new_study(), callers["lead"]
    drawings = f"studies/{slug}/drawings/"
    for number, values in enumerate([{"sex": "female", "age": "9"}, {"country": "NA", "publishable": True}]):
        lead("PATCH", f"{drawings}{lead('POST', drawings, file=('1.png', scan(number)))['id']}/", values)
    lead("POST", drawings, file=("pile.tif", pile(4, "TIFF")))
    lead("POST", f"studies/{slug}/metadata/", file=("t.csv", b"file,school\npile page 4,s1"))
    before, exported = lead("GET", drawings), lead("GET", f"studies/{slug}/export/drawings.csv")
    cleared = {"sex": None, "country": None, "age": None, "publishable": False, "variables": {"school": None}}
    assert lead("POST", f"{drawings}edit/", {"filter": {}, **cleared}) == {"changed": 3}
    assert lead("POST", f"studies/{slug}/metadata/", file=("drawings.csv", exported))["matched"] == 6
    assert lead("GET", drawings) == before


def test_a_folder_with_its_table_and_then_a_zip(new_study, open_page, callers, folder, tmp_path):
    (slug, _), page = new_study(), open_page("lead")
    page.goto(f"/studies/{slug}/import/")
    drop(page, folder)
    expect(page.get_by_text("3 drawings imported")).to_be_visible()
    expect(page.get_by_text("batch/empty.jpg: The file is empty.")).to_be_visible()
    page.get_by_role("button", name="Female").click()
    expect(page.get_by_text("What does “2” mean?")).to_be_visible()
    page.get_by_role("button", name="Male", exact=True).click()
    expect(page.get_by_text("3 of 4 rows match a drawing")).to_be_visible()
    page.get_by_label("Read “group” as").select_option("context")
    expect(page.get_by_label("Type of “group”")).to_have_count(0)
    assert listed(callers, slug, "sex") == [None] * 3
    page.once("dialog", lambda question: question.dismiss())
    with page.expect_event("dialog"):
        page.get_by_role("link", name="See the drawings").click(no_wait_after=True)
    page.get_by_role("button", name="Apply the table").click()
    page.get_by_role("button", name="Use whole-year boundaries").click()
    expect(page.get_by_text("no age group")).to_have_count(0)
    expect(page.get_by_text("1 table row is waiting")).to_be_visible()

    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("late.png", scan(3))
    page.get_by_label("Choose files").set_input_files(tmp_path / "more.zip")
    expect(page.get_by_text("1 drawing imported")).to_be_visible()
    assert listed(callers, slug, "context") == ["a", "b", "a", "b"]
    assert listed(callers, slug, "age_group") == ["young"] * 4


def test_save_stores_every_changed_variable(new_study, open_page, callers):
    (slug, _), page, lead = new_study(1), open_page("lead"), callers["lead"]
    lead("POST", f"studies/{slug}/metadata/", file=("t.csv", b"file,faith,school\nscan0.png,a,b"))
    lead("PATCH", f"studies/{slug}/variables/faith/", {"open_to_viewers": True})
    page.goto(f"/studies/{slug}/variables/")
    faith, school = (page.get_by_role("form", name=name) for name in ("faith", "school"))
    faith.get_by_label("Open to viewers").uncheck()
    school.get_by_label("Open to viewers").check()
    with page.expect_navigation():
        school.get_by_role("button", name="Save").click()
    expect(faith.get_by_label("Open to viewers")).not_to_be_checked()
    expect(school.get_by_label("Open to viewers")).to_be_checked()


def test_bulk_edits_masks_and_erasure(new_study, open_page, callers):
    (slug, ids), page = new_study(3), open_page("lead")
    page.goto(f"/studies/{slug}/drawings/")
    page.get_by_label("Select scan1.png").check()
    page.get_by_role("button", name="Edit 1 selected").click()
    page.get_by_label("What to change").select_option("sex")
    page.get_by_role("dialog").get_by_role("combobox", name="Sex").select_option("female")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("checkbox", name="female").check()
    expect(page.get_by_text("1 drawing", exact=True)).to_be_visible()
    page.get_by_role("link", name="scan1.png").click()

    page.get_by_role("button", name="Rotate, crop or mask").click()
    page.get_by_role("button", name="Turn right").click()
    sheet = page.locator("#adjuster image").bounding_box()
    page.mouse.move(sheet["x"] + sheet["width"] * 0.1, sheet["y"] + sheet["height"] * 0.25)
    page.mouse.down()
    page.mouse.move(sheet["x"] + sheet["width"] * 0.3, sheet["y"] + sheet["height"] * 0.5)
    page.mouse.up()
    page.get_by_role("group", name="Crop", exact=True).get_by_label("width").fill("350")
    with page.expect_navigation():
        page.get_by_role("button", name="Save the picture").click()
    edits = callers["lead"]("GET", f"studies/{slug}/drawings/{ids[1]}/")["edits"]
    assert (edits["rotation"], edits["crop"]["width"]) == (90, 350)
    assert edits["masks"] == [pytest.approx({"x": 100, "y": 210, "width": 100, "height": 60}, abs=1)]

    # A mask on the screen is not lost by leaving, nor by saving the values beside it.
    page.get_by_role("button", name="Rotate, crop or mask").click()
    page.get_by_role("button", name="Add a mask by its numbers").click()
    page.once("dialog", lambda question: question.dismiss())
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Back to the gallery").click(no_wait_after=True)
    page.get_by_label("Country").fill("Japan")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert listed(callers, slug, "country") == [None, "JP", None]
    assert len(callers["lead"]("GET", f"studies/{slug}/drawings/{ids[1]}/")["edits"]["masks"]) == 2

    page.get_by_role("button", name="Erase for good").click()
    page.get_by_role("button", name="Erase", exact=True).click()
    expect(page.get_by_text("2 drawings", exact=True)).to_be_visible()
