"""The explorer, as a lead uses it."""

import csv
import re
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.pictures import scan

MARKUP = "<b>x</b><a href='/'>%{y}</a>"
FORMULA = "=1+1"
PLACE = """async ([x, y]) => {
  scrollTo(0, 0);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const plot = document.querySelector("#map .plot");
  const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
  return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
}"""
PIXEL = f"""(id) => {{
  const trace = document.querySelector("#map .plot").data.find((trace) => trace.customdata.includes(id));
  const index = trace.customdata.indexOf(id);
  return ({PLACE})([trace.x[index], trace.y[index]]);
}}"""
PAINTED = """([x, y]) => {
  const canvas = document.querySelector("#map canvas"), box = canvas.getBoundingClientRect();
  return canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data[3] > 0;
}"""
ROOT, LARGE = Path(__file__).parents[2], 600
INSERT = "from benchmarks.explorer import insert_drawings\ninsert_drawings"


@pytest.fixture(scope="module")
def study(callers):
    """The slug, the drawings' ids and the address of a run's page. The first drawing's age is unknown."""
    lead, slug = callers["lead"], "explorer"
    lead("POST", "studies/", {"slug": slug, "name": "Blots"})
    names = [f"<i>scan{number}.png" for number in range(18)]
    ids = [lead("POST", f"studies/{slug}/drawings/", file=(name, scan(n)))["id"] for n, name in enumerate(names)]
    rows = [
        f"{name},{'fm'[n % 2]},{80 + 5 * n if n else ''},{(MARKUP, FORMULA)[n < 9]}" for n, name in enumerate(names)
    ]
    lead(
        "POST", f"studies/{slug}/metadata/", file=("t.csv", "\n".join(["file,sex,age_months,context", *rows]).encode())
    )
    run = lead("POST", f"studies/{slug}/runs/", {"blocks": ["gravity"], "clusters": 3, "name": MARKUP})["id"]
    assert lead.finished(f"studies/{slug}/runs/{run}/")["status"] == "done"
    return slug, ids, f"/studies/{slug}/runs/{run}/"


@pytest.fixture
def page(open_page, study):
    page = open_page("lead")
    page.goto(study[2])
    return settled(page)


def settled(page):
    for part in ("#map", "#gallery", "#cards"):
        expect(page.locator(part)).to_have_attribute("aria-busy", "false")
    return page


def plotted(page):
    traces = page.evaluate("document.querySelector('#map .plot').data.map((trace) => [trace.meta, trace.customdata])")
    return {meta["name"]: ids for meta, ids in traces if not meta.get("faded")}


def in_gallery(page):
    return page.locator("#gallery li").evaluate_all("(tiles) => tiles.map((tile) => Number(tile.dataset.drawing))")


def downloaded(page, figure, kind):
    with page.expect_download() as download:
        page.get_by_role("group", name=f"Download {figure}").get_by_role("button", name=kind).click()
    return download.value.path()


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_after_a_lasso_and_a_filter_everything_agrees_and_the_address_keeps_it(page, study):
    ids = study[1]
    reds = [page.evaluate(PIXEL, pk) for pk in ids[::3]]
    (left, top), (right, bottom) = (
        [end(place) + pad for place in zip(*reds, strict=True)] for end, pad in ((min, -20), (max, 20))
    )
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
    expect(page.locator("#in-view")).to_have_text("6 of 18 drawings")
    page.get_by_role("checkbox", name="female").check()
    for _ in ("as chosen", "reloaded"):
        settled(page)
        wanted = ids[::6]
        expect(page.locator("#in-view")).to_have_text("3 of 18 drawings")
        assert sorted(pk for members in plotted(page).values() for pk in members) == sorted(in_gallery(page)) == wanted
        assert page.evaluate(PIXEL, ids[0]) == pytest.approx(reds[0])
        expect(page.locator("#rerun-note")).to_contain_text("all 9 drawings that the filters leave, not only the 3")
        expect(page.locator("#cards")).to_contain_text("3 of 6 drawings")
        table = rows_of(downloaded(page, "map", "CSV"))
        assert [int(row["id"]) for row in table] == wanted
        assert {"drawing", "cluster", "dim1", "dim2", "sex", "age_months", "context"} <= table[0].keys()
        assert sum(int(row["drawings"]) for row in rows_of(downloaded(page, "composition", "CSV"))) == 3
        assert downloaded(page, "map", "SVG").read_text().count('class="point ') == 9
        page.reload()
    page.go_back()
    expect(page.locator("#in-view")).to_have_text("6 of 18 drawings")


def test_a_thumbnail_under_a_filter_and_a_sort_opens_that_drawing(page, study):
    page.get_by_role("checkbox", name=re.compile("^male")).check()
    page.get_by_label("Order").select_option("x")
    order = in_gallery(settled(page))
    assert order == sorted(study[1][1::2], key=lambda pk: page.evaluate(PIXEL, pk)[0])
    page.locator("#gallery a").nth(4).click()
    expect(page).to_have_url(re.compile(f"/drawings/{order[4]}/"))
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"<i>scan{study[1].index(order[4])}.png")
    expect(page.locator("#neighbours li")).to_have_count(12)
    page.get_by_role("link", name="Show on the map").click()
    assert in_gallery(settled(page))[0] == order[4]


def test_an_unknown_age_is_drawn_as_unknown(page, study):
    page.get_by_label("Colour by").select_option("age_months")
    assert plotted(settled(page))["unknown"] == study[1][:1]
    expect(page.locator("#legend li").last).to_have_text("✕unknown (1)")


def test_markup_stays_text_in_hover_cards_legends_figures_and_the_report(page, study, tmp_path):
    page.get_by_label("Name of cluster 1").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#legend")).to_contain_text(f"1. {MARKUP}")
    member = next(pk for pk in plotted(settled(page))[f"1. {MARKUP}"] if pk in study[1][9:])
    page.mouse.move(*page.evaluate(PIXEL, member))
    for text in (f"<i>scan{study[1].index(member)}.png", f"1. {MARKUP}", f"Context: {MARKUP}"):
        expect(page.get_by_role("tooltip")).to_contain_text(text)
    assert "&lt;b&gt;x&lt;/b&gt;" in downloaded(page, "map", "SVG").read_text().replace("&#60;", "&lt;").replace(
        "&#62;", "&gt;"
    )

    page.get_by_label("Composition by").select_option("context")
    chart = settled(page).locator("[data-figure=composition]")
    chart.scroll_into_view_if_needed()
    expect(chart).to_have_attribute("aria-busy", "false")
    expect(chart.locator(".legendtext")).to_have_text([MARKUP, FORMULA])
    # A chart that is drawn later can move this one from under the pointer.
    expect(page.locator("[data-figure][aria-busy=true]")).to_have_count(0)
    chart.locator(".bars .point").first.hover(force=True)
    expect(chart.locator(".hovertext")).to_contain_text(f"{MARKUP}: 50%")
    assert {row["Context"] for row in rows_of(downloaded(page, "composition", "CSV"))} == {
        MARKUP,
        f"'{FORMULA}",
        "unknown",
    }

    page.locator("summary", has_text="Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    download.value.save_as(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#map .legendtext").first).to_have_text(f"1. {MARKUP} (6)")
    expect(page.locator("figure").last).to_be_visible()
    expect(page.locator("main a:not(.modebar-btn)")).to_have_count(0)


def test_the_map_of_drawings_opens_one_and_downloads_only_publishable_ones(page, study, callers):
    slug, ids, _ = study
    x, y = page.evaluate(PIXEL, ids[4])
    callers["lead"]("PATCH", f"studies/{slug}/drawings/{ids[4]}/", {"publishable": True})
    page.get_by_role("button", name="Drawings", exact=True).click()
    assert downloaded(page, "map", "SVG").read_text().count("<image ") == 1
    assert Image.open(downloaded(page, "map", "PNG")).width > 2000
    page.mouse.move(x, y)
    name = page.locator(".peek strong").inner_text()
    page.mouse.click(x, y)
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)


def test_the_form_counts_drawings_before_it_launches(open_page, study):
    page = open_page("lead")
    page.goto(f"/studies/{study[0]}/runs/new/")
    expect(page.locator("#preview")).to_contain_text("18 of 18 drawings")
    page.get_by_role("checkbox", name="Position").check()
    expect(page.locator("#preview")).to_contain_text("Not annotated: 18")
    page.get_by_role("checkbox", name="Position").uncheck()
    page.get_by_role("checkbox", name="female").check()
    expect(page.locator("#preview")).to_contain_text("9 of 18 drawings")
    page.get_by_role("button", name="Launch", exact=True).click()
    expect(page.locator("#in-view")).to_have_text("9 drawings", timeout=90_000)
    page.get_by_role("button", name="4", exact=True).first.click()
    expect(page.locator("#cards article")).to_have_count(4)


def test_the_canvas_of_a_large_run_is_hovered_lassoed_filtered_downloaded_and_clicked(open_page, server, callers):
    lead, base = callers["lead"], "studies/large/runs/"
    lead("POST", "studies/", {"slug": "large", "name": "Large"})
    server.python(f"import sys; sys.path.append({str(ROOT)!r})\n{INSERT}('large', {LARGE})")
    run = lead("POST", base, {"blocks": ["gravity"], "clusters": 3, "max_clusters": 3})["id"]
    assert lead.finished(f"{base}{run}/")["status"] == "done"
    rows = list(csv.DictReader(lead("GET", f"{base}{run}/points.csv").decode().splitlines()))
    page = open_page("lead")
    page.goto(f"/{base}{run}/")
    expect(settled(page).locator("#map .point")).to_have_count(0)

    def pixel(x, y):
        return page.evaluate(PLACE, [float(x), float(y)])

    def painted(row):
        return page.evaluate(PAINTED, pixel(row["dim1"], row["dim2"]))

    outlier = max(rows, key=lambda row: float(row["dim1"]))
    assert painted(outlier)
    page.mouse.move(*pixel(outlier["dim1"], outlier["dim2"]))
    expect(page.locator(".peek strong")).to_have_text(f"{outlier['drawing']}.jpg")

    corners = [[round(at) for at in pixel(x, y)] for x, y in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))]
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner)
    page.mouse.up()
    other_sex = {"female": "male", "male": "female"}[outlier["sex"]]
    page.locator(f"[name=sex][value={other_sex}]").check()
    settled(page)
    assert not painted(outlier)
    reach = {
        row["id"]: max(abs(float(row["dim1"])), abs(float(row["dim2"]))) for row in rows if row["sex"] == other_sex
    }
    caught = {row["id"] for row in rows_of(downloaded(page, "map", "CSV"))}
    assert {pk for pk in reach if reach[pk] < 0.49} <= caught <= {pk for pk in reach if reach[pk] < 0.51}
    expect(page.locator("#in-view")).to_have_text(f"{len(caught)} of {LARGE} drawings")
    assert downloaded(page, "map", "SVG").read_text().count('class="point ') == LARGE // 2
    assert len(Image.open(downloaded(page, "map", "PNG")).getcolors(1 << 24)) > 300

    page.get_by_role("button", name="Clear", exact=True).click()
    settled(page).mouse.click(*pixel(outlier["dim1"], outlier["dim2"]))
    expect(page).to_have_url(re.compile(f"/drawings/{outlier['id']}/"))
