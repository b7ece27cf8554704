"""The main job from end to end, on a server of its own that starts empty."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.pictures import scan
from tests.server import PASSWORD, Server

CHILDREN = [
    {
        "file": f"scan{number}.png",
        "country": "CH" if number < 5 else "JP",
        "sex": "female" if number % 2 else "male",
        "age": ("7;2", "10;6", "13;0", "7;9")[number % 4],
        "context": "religious" if number % 3 else "public",
    }
    for number in range(12)
]
FILTERS = [
    ("country", "CH", {0, 1, 2, 3, 4}),
    ("sex", "female", {1, 3, 5, 7, 9, 11}),
    ("age_group", "old", {2, 6, 10}),
    ("context", "public", {0, 3, 6, 9}),
]
DOTS = "document.querySelector('#map .plot').data.flatMap((trace) => Array.from(trace.customdata ?? []))"


@pytest.fixture
def folder(tmp_path):
    scans = tmp_path / "scans"
    scans.mkdir()
    for number, child in enumerate(CHILDREN):
        (scans / child["file"]).write_bytes(scan(number))
    (scans / "torn.png").write_bytes(scan(99)[:300])
    with (scans / "children.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(CHILDREN[0]))
        writer.writeheader()
        writer.writerows(CHILDREN)
    return scans


def downloaded_rows(page, link):
    with page.expect_download() as download:
        link.click()
    with download.value.path().open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_from_a_folder_of_scans_to_a_map_and_an_export(browser, folder, tmp_path):
    with Server(tmp_path) as server, browser.new_context(base_url=server.url) as context:
        page, hosts, errors = context.new_page(), set(), []
        page.on("request", lambda request: request.url.startswith("http") and hosts.add(request.url.split("/")[2]))
        page.on("pageerror", errors.append)

        page.goto(server.link)
        page.get_by_label("Username").fill("lead")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Create the account").click()
        page.get_by_label("Name of the study").fill("Gods")
        page.get_by_role("button", name="Create the study").click()

        page.get_by_role("link", name="Import drawings").click()
        page.get_by_label("Choose a folder").set_input_files(folder)
        page.get_by_role("button", name="Apply the table").click()
        expect(page.get_by_role("button", name="Apply the table")).to_be_hidden()
        expect(page.locator("#activity")).to_contain_text("torn.png")
        expect(page.locator("#activity")).to_contain_text("truncated")

        page.get_by_role("link", name="Dashboard").click()
        page.get_by_role("link", name="Annotate Anthropomorphism").click()
        editor = Editor(page).ready()
        annotated = editor.drawing
        editor.choose("Head")
        editor.box(120, 60, 100, 80)
        editor.choose("Eye")
        editor.click(150, 90)
        editor.click(190, 90)
        editor.submit()
        assert editor.drawing not in (annotated, None)

        page.goto("/studies/gods/")
        expect(page.get_by_text("1 of 12 drawings done")).to_be_visible()
        page.get_by_role("button", name="Colour How much").click()
        page.locator("#map[aria-busy=false]").wait_for(timeout=120_000)
        listed = context.request.get("/api/v1/studies/gods/drawings/").json()["results"]
        numbers = {drawing["id"]: int(drawing["file_name"].split("scan")[-1][:-4]) for drawing in listed}
        for variable, value, expected in FILTERS:
            choice = page.locator(f"input[name={variable}][value={value}]")
            choice.check()
            expect(page.locator("#in-view")).to_have_text(f"{len(expected)} of 12 drawings")
            page.wait_for_function(f"() => {DOTS}.length === {len(expected)}")
            assert {numbers[pk] for pk in page.evaluate(DOTS)} == expected
            choice.uncheck()

        # The scans have three colours, by their number.
        points = context.request.get("/api/v1/studies/gods/runs/1/points.csv").text().splitlines()
        assert len({(row["cluster"], numbers[int(row["id"])] % 3) for row in csv.DictReader(points)}) == 3

        page.get_by_role("link", name="Export").click()
        marks = downloaded_rows(page, page.locator("a[href*='export/marks.csv']"))
        assert {mark["drawing"] for mark in marks} == {f"scan{numbers[annotated]}"}
        assert [(mark["task"], mark["annotator"]) for mark in marks] == [("anthropomorphism", "lead")] * 3
        exported = [
            (mark["item"], *(round(float(mark[side])) for side in ("x", "y", "width", "height") if mark[side]))
            for mark in marks
        ]
        assert exported == [("A1.2.1", 120, 60, 100, 80), ("A1.2.2", 150, 90), ("A1.2.2", 190, 90)]
        assert hosts == {f"127.0.0.1:{server.port}"}
        assert not errors
