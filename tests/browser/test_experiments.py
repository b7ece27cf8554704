"""Both experiments from the lead's form to the results, and a crowd at once."""

import csv
import json
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar
from io import StringIO
from threading import Barrier
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

SCREENS = {"desktop": {}, "phone": {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}}
COLOURS = {"BR": (220, 30, 30), "CH": (30, 220, 30), "JP": (30, 30, 220)}
# Each drawing has a border in its country's colour, and each item's key is its Brazilian one.
FILL = f"""
import tempfile
from io import BytesIO
from pathlib import Path
from PIL import Image, ImageOps
from drawings.intake import import_file
from studies.models import Study
from tests.noise import noise

study, path = Study.objects.get(slug=SLUG), Path(tempfile.mkdtemp(dir=FOLDER), "sheet.png")
for row in range(6):
    ids = []
    for country, colour in {COLOURS}.items():
        ImageOps.expand(Image.open(BytesIO(noise([row, len(ids)]))), 8, colour).save(path)
        ids.append(import_file(study, path, f"{{country}}{{row}}.png")[0].drawing.pk)
        study.drawings.filter(pk=ids[-1]).update(country=country, publishable=True)
    study.preference_items.create(first_id=ids[0], second_id=ids[1], third_id=ids[2] if row % 2 else None, key=0)
"""
BORDERS = """async (images) => Promise.all(images.map(async (image) => {
  await image.decode();
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(image, -2, -2);
  const colour = [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  return colour.indexOf(Math.max(...colour));
}))"""


@pytest.fixture(scope="module")
def slug(server, callers):
    callers["lead"]("POST", "studies/", {"slug": "people", "name": "People"})
    server.python(f"SLUG, FOLDER = 'people', {str(server.folder)!r}{FILL}")
    return "people"


def opened_by(lead, slug, button):
    lead.goto(f"/studies/{slug}/experiments/")
    lead.get_by_role("link", name=button).click()
    lead.get_by_label("Name", exact=True).fill("Pilot")
    lead.get_by_label("Consent text").fill("We study <b>drawings</b>.")
    lead.get_by_text("Numbers and opening questions").click()
    lead.get_by_label("Trials for each participant").fill("6")
    lead.get_by_role("button", name="Create").click()
    lead.get_by_role("button", name="Open the experiment").click()
    expect(lead.get_by_role("button", name="Close the experiment")).to_be_visible()
    return lead.get_by_label("The participants’ link").input_value()


def enrol(page, link):
    page.goto(link)
    expect(page.get_by_text("We study <b>drawings</b>.")).to_be_visible()
    page.get_by_role("button", name="I agree").click()
    for option in ("Female", "18 to 25", "Yes"):
        page.get_by_label(option, exact=True).check()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Begin")).to_be_visible()


def at_trial(page, number):
    expect(page.locator("#where")).to_have_text(f"{number} of 6")
    expect(page.locator("#trial")).to_have_attribute("aria-busy", "false")


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("kind", ["attribution", "design judgement"])
def test_a_participant_who_goes_by_the_pictures_gets_the_score_they_earned(open_page, slug, kind, screen):
    lead, page = open_page("lead"), open_page(None, **SCREENS[screen])
    enrol(page, opened_by(lead, slug, f"New {kind}"))
    groups = page.locator(".examples button:first-child img").evaluate_all(BORDERS)
    page.get_by_role("button", name="Begin").click()
    for number in range(1, 7):
        at_trial(page, number)
        if number == 3:
            page.reload()
        if number == 4:
            page.go_back()
        at_trial(page, number)
        for part in [*page.locator("#pictures img").all(), page.locator("#next")]:
            expect(part).to_be_in_viewport(ratio=0.99)
        shown = page.locator("#pictures img").evaluate_all(BORDERS)
        place = groups.index(shown[0]) if groups else shown.index(0)
        place = (place + (number == 2)) % len(groups or shown)
        if screen == "phone":
            page.get_by_role("radio").nth(place).tap()
            page.locator("#next").tap()
        else:
            page.keyboard.press("abc"[place] if groups else str(place + 1))
            page.keyboard.press("Enter")
    expect(page.locator(".score")).to_have_text("5 of 6 right")
    lead.get_by_role("link", name="Results").click()
    expect(lead.locator("#accuracy tbody tr").first).to_contain_text("83.3%")
    page.get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Delete my answers").click()
    expect(page.get_by_role("heading")).to_have_text("You have withdrawn")
    lead.reload()
    expect(lead.get_by_text("No answers yet")).to_be_visible()


def new_experiment(lead, slug, **settings):
    body = {"kind": "attribution", "name": "Crowd", "variable": "country", "consent": "We study <b>drawings</b>."}
    made = lead("POST", f"studies/{slug}/experiments/", body | {"open": True, "trials": 6, **settings})
    path = f"studies/{slug}/experiments/{made['id']}/trials.csv"
    return made["link"], lambda: list(csv.DictReader(StringIO(lead("GET", path).decode())))


def test_an_answer_survives_a_lost_connection_and_its_time_leaves_out_the_wait(open_page, callers, slug):
    link, rows = new_experiment(callers["lead"], slug)
    page, held = open_page(None), []
    enrol(page, link)
    page.clock.install()
    page.route("**/trials/1/0/*", lambda route: held.append(route))
    with page.expect_request("**/trials/1/0/*"):
        page.get_by_role("button", name="Begin").click()
    page.clock.fast_forward(600_000)
    with page.expect_response("**/trials/2/0/*"):
        held[0].continue_()
    at_trial(page, 1)
    page.clock.fast_forward(60_000)
    page.context.set_offline(True)
    page.get_by_label("Group B").check()
    page.locator("#next").click()
    expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    page.context.set_offline(False)
    at_trial(page, 2)
    (row,) = rows()
    assert row["choice"] == "B"
    assert 60_000 <= int(row["response_ms"]) < 120_000


def test_sixty_at_once_lose_no_answer_and_the_cap_holds(callers, slug):
    link, rows = new_experiment(callers["lead"], slug, cap=60, questions=[])
    together = Barrier(66, timeout=120)

    def take(person):
        cookies = CookieJar()
        opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(cookies))

        def call(path="", **form):
            token = {"csrfmiddlewaretoken": {cookie.name: cookie.value for cookie in cookies}.get("limner_csrf")}
            with opener.open(link + path, urlencode(form | token).encode() if form else None, timeout=120) as response:
                return response.read()

        call()
        together.wait()
        if b"is full" in call(step="consent"):
            return []
        call(step="begin")
        answers = [(number, (person + number) % 3, 1000 * person + number) for number in range(1, 7)]
        for number, place, milliseconds in answers:
            assert call(f"trials/{number}/0/").startswith(b"\xff\xd8")
            assert (
                json.loads(call("trials/", number=number, place=place, milliseconds=milliseconds))["answered"] == number
            )
        return answers

    with ThreadPoolExecutor(together.parties) as crowd:
        sent = [answer for answers in crowd.map(take, range(together.parties)) for answer in answers]
    stored = [(int(row["trial"]), "ABC".index(row["choice"]), int(row["response_ms"])) for row in rows()]
    assert len(sent) == 60 * 6
    assert sorted(stored) == sorted(sent)
