"""The queue under simultaneous requests, and a lead's pages, on a real server."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from playwright.sync_api import expect

GOD = {"item": "GOD", "x": 10, "y": 20, "width": 100, "height": 50}


def together(function, arguments):
    start = Barrier(len(arguments))

    def run(argument):
        start.wait()
        return function(argument)

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


def test_eight_people_at_once_neither_double_nor_miss_work(server, callers, new_study):
    (slug, ids), lead = new_study(40), callers["lead"]
    crowd, task = server.add_users(*(f"crowd{number}" for number in range(8))), f"studies/{slug}/tasks/position/"
    for caller in crowd:
        lead("POST", f"studies/{slug}/members/", {"user": caller.name, "role": "annotator"})
    lead("PATCH", task, {"overlap_percent": 20, "overlap_raters": 3})

    def work(caller):
        done, skip = [], caller is crowd[0]
        while sheets := caller("POST", task + "next/", {"count": 2})["sheets"]:
            for sheet in sheets:
                drawing = sheet["drawing"]["id"]
                caller(
                    "PUT",
                    f"{task}annotations/{drawing}/",
                    {"revision": 0, "status": "skipped" if skip else "submitted"},
                )
                done += [] if skip else [drawing]
        return done

    # The second round takes up what was still held by the one who skips when the others ran out.
    seen = Counter(drawing for _ in range(2) for done in together(work, crowd) for drawing in done)
    assert sorted(seen) == ids
    assert Counter(seen.values()) == {1: 32, 3: 8}
    assert lead("GET", task + "progress/")["done"] == 40


def test_of_simultaneous_saves_from_one_revision_exactly_one_wins(callers, new_study):
    slug, (drawing,) = new_study(1)
    path = f"studies/{slug}/tasks/position/annotations/{drawing}/"
    for revision in range(2):
        bodies = [{"revision": revision, "status": "draft", "marks": [GOD | {"x": x}]} for x in range(6)]
        answers = together(lambda body: callers["annotator"].request("PUT", path, body), bodies)
        assert sorted(status for status, _ in answers) == [200, *[409] * 5]
        assert all(body == answers[0][1] for _, body in answers)


def test_a_lead_adds_a_question_sets_an_overlap_and_reads_the_agreement(callers, new_study, open_page):
    (slug, ids), page = new_study(6), open_page("lead")
    page.goto(f"/studies/{slug}/codebook/")
    page.get_by_role("link", name="Add an item").click()
    expect(page.get_by_label("Options")).to_be_hidden()
    page.get_by_label("Name", exact=True).fill("Mood")
    page.get_by_label("Code", exact=True).fill("mood")
    page.get_by_label("Counted as").fill("typed before the kind was chosen")
    page.get_by_label("Kind").select_option("choice")
    page.get_by_label("Options").fill("calm\nangry")
    page.get_by_label("Position").check()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Move Mood up").click()
    expect(page.get_by_role("button", name="Move Mood up")).to_be_focused()

    page.goto(f"/studies/{slug}/tasks/position/agreement/")
    page.get_by_role("link", name="Set an overlap").click()
    page.get_by_label("% of drawings").fill("100")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("0 of 12")).to_be_visible()
    for name, moods in (("annotator", "cccaaa"), ("second", "ccaaaa")):
        for drawing, mood in zip(ids, moods, strict=True):
            body = {
                "revision": 0,
                "status": "submitted",
                "marks": [GOD],
                "answers": {"mood": "calm" if mood == "c" else "angry"},
            }
            callers[name]("PUT", f"studies/{slug}/tasks/position/annotations/{drawing}/", body)
    page.get_by_role("link", name="Agreement", exact=True).click()
    expect(page.get_by_role("row", name="Mood").get_by_role("cell").nth(1)).to_contain_text("0.67")
    expect(page.get_by_role("link", name="Adjudicate")).to_have_attribute(
        "href", f"/studies/{slug}/adjudicate/position/{ids[2]}/"
    )
