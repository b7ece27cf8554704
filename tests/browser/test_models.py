"""A lead trains both kinds of model in Chromium."""

from playwright.sync_api import expect

PATIENT = 120_000


def test_a_lead_classifies_opens_a_cell_and_labels_the_rest(new_study, callers, open_page):
    slug, _ = new_study(14)
    table = "file,sex\n" + "".join(f"scan{number}.png,{'FM'[number % 2]}\n" for number in range(12))
    callers["lead"]("POST", f"studies/{slug}/metadata/", file=("children.csv", table.encode()))
    page = open_page("lead")
    page.goto(f"/studies/{slug}/models/")
    page.get_by_label("What to predict").select_option("sex")
    page.get_by_role("button", name="Train and test").click()
    expect(page.get_by_text("On 12 held-out drawings.")).to_be_visible(timeout=PATIENT)
    expect(page.locator("[data-figure] .bars .point")).to_have_count(6)

    cell = page.locator(".confusion a").first
    count = int(cell.inner_text())
    cell.click()
    expect(page.locator(".tile")).to_have_count(count)
    page.get_by_role("link", name="Sex from complexity").click()
    page.get_by_role("button", name="Label the other drawings").click()
    page.get_by_role("link", name="2 predicted labels").click(timeout=PATIENT)
    expect(page.get_by_text("A prediction only")).to_have_count(2)


def test_a_lead_generates_items_and_trains_the_pairwise_network(new_study, open_page):
    slug, _ = new_study()
    page = open_page("lead")
    page.goto(f"/studies/{slug}/models/items/")
    page.get_by_label("Items", exact=True).fill("12")
    page.get_by_role("button", name="Generate").click()
    expect(page.get_by_text("This study has 12.")).to_be_visible(timeout=PATIENT)
    page.get_by_role("link", name="Train a model on them").click()
    page.get_by_label("Paper:").check()
    page.get_by_role("button", name="Train and test").click()
    expect(page.get_by_text("On 14 pairs")).to_be_visible(timeout=PATIENT)
    expect(page.get_by_text("120-5-2")).to_be_visible()
