import csv

from playwright.sync_api import expect

HOSTILE = "<b>%{x}</b>"


def test_from_the_first_comparison_to_its_downloads(new_study, callers, open_page):
    slug, _ = new_study(24)
    prompts = [HOSTILE, "sad"]
    rows = "".join(f"scan{number}.png,c{number // 2},{prompts[number % 2]}\n" for number in range(24))
    callers["lead"]("POST", f"studies/{slug}/metadata/", file=("table.csv", f"file,child,prompt\n{rows}".encode()))
    page = open_page("lead")
    page.goto(f"/studies/{slug}/compare/")
    expect(page.get_by_label("Child", exact=True)).to_have_value("child")
    page.get_by_role("button", name="Save and compare").click()
    page.get_by_label("Compare", exact=True).select_option("gravity_x")
    page.get_by_label("By", exact=True).select_option("prompt")
    expect(page.get_by_role("checkbox", name="Prompt", exact=True)).to_be_disabled()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("We analysed 24 drawings from 12 children")).to_contain_text("paired")

    page.reload()
    expect(page.locator(".xtick").first).to_contain_text(HOSTILE)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    with download.value.path().open() as file:
        assert [row[:2] for row in csv.reader(file)] == [["Prompt", "n"], [HOSTILE, "12"], ["sad", "12"]]

    page.get_by_role("link", name="Side by side").click()
    expect(page.get_by_role("img", name=f"Mean image of {HOSTILE}")).to_have_js_property("naturalWidth", 320)
    expect(page.locator("[data-figure=gravity] .hm")).to_have_count(2)
    with page.expect_download() as download:
        page.locator("[data-figure=gravity]").get_by_role("button", name="SVG").click()
    assert "n = 12" in download.value.path().read_text()
    page.get_by_role("link", name="12", exact=True).last.click()
    expect(page.locator(".gallery img")).to_have_count(12)
