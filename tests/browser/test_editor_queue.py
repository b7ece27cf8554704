"""Going through a task, and adjudicating it."""

from playwright.sync_api import expect

from tests.browser.editor import EYE, HEAD, NOSE, TASK, Editor, shapes
from tests.server import until


def test_no_drawing_is_submitted_empty_or_passed_by_accident(new_study, open_page, callers):
    slug, drawings = new_study(4)
    me, editor = callers["annotator"], Editor(open_page("annotator")).open(slug, "position")
    page, seen = editor.page, [editor.drawing]
    expect(page.locator("#progress")).to_have_text("0 done · 4 left")
    editor.press("Enter")
    expect(page.locator("#message")).to_contain_text("no marks yet")

    def double_click(button):
        code = page.locator("#code").text_content()
        editor.button(button).dblclick()
        expect(page.locator("#code")).not_to_have_text(code)
        editor.glance()
        seen.append(editor.drawing)

    editor.box(50, 50, 100, 100)
    double_click("Submit")
    double_click("Nothing to mark")
    editor.button("Flag").click()
    page.get_by_label("Comment on the drawing").fill("Is this a name?")
    double_click("Skip")
    assert sorted(seen) == drawings
    stored = [editor.stored(me, drawing) for drawing in seen]
    assert [(each["status"], len(each["marks"])) for each in stored[:3]] == [
        ("submitted", 1),
        ("submitted", 0),
        ("skipped", 0),
    ]
    assert (stored[2]["flagged"], stored[2]["comment"], stored[3]["revision"]) == (True, "Is this a name?", 0)
    assert stored[0]["seconds"] > 0
    expect(page.locator("#progress")).to_have_text("2 done · 1 left")


def test_going_back_to_correct_a_drawing_loses_no_place(new_study, open_page, callers):
    slug, _ = new_study(3)
    me, editor = callers["annotator"], Editor(open_page("annotator")).open(slug, TASK)
    first = editor.drawing
    editor.press("e")
    editor.click(100, 100)
    editor.submit()
    second = editor.drawing
    editor.leave_by("Previous")
    editor.click(120, 100)
    expect(editor.page.locator("#status")).to_have_text("Changed: submit again")
    editor.submit()
    assert editor.drawing == second
    assert editor.stored(me, first)["status"] == "submitted"

    editor.page.reload()
    editor.button("Your drawings").click()
    editor.button("Open").click()
    editor.expect_marks(2)
    editor.leave_by("Next")
    assert (editor.drawing, editor.stored(me, first)["status"]) == (second, "submitted")


def test_the_second_rater_gets_the_drawing_and_none_of_the_firsts_marks(new_study, open_page, callers):
    slug, (drawing,) = new_study(1)
    callers["lead"]("PATCH", f"studies/{slug}/tasks/position/", {"overlap_percent": 100})
    first = Editor(open_page("annotator")).open(slug, "position")
    first.box(50, 50, 100, 100)
    first.submit()
    (mark,) = first.stored(callers["annotator"], drawing)["marks"]
    second = Editor(open_page("second")).open(slug, "position")
    assert second.drawing == drawing
    second.expect_marks(0)
    assert mark["id"] not in second.page.content()
    assert "scan0" not in second.page.content()
    for page in (f"adjudicate/position/{drawing}/", f"adjudicate/position/{drawing}/drawing/"):
        assert second.page.goto(f"/studies/{slug}/{page}").status == 403


def test_leaving_gives_back_the_drawings_in_hand(new_study, open_page, callers):
    slug, _ = new_study(3)
    editor = Editor(open_page("annotator")).open(slug, TASK)
    expect(editor.page.locator("#progress")).to_have_text("0 done · 3 left")
    editor.page.goto("/")
    assert until(
        lambda: len(callers["second"]("POST", f"studies/{slug}/tasks/{TASK}/next/", {"count": 3})["sheets"]) == 3, 10
    )


def test_an_image_that_will_not_load_does_not_block_the_queue(new_study, open_page):
    slug, (broken, good) = new_study(2)
    page = open_page("annotator")
    page.route(f"**/drawings/{broken}/image/*", lambda route: route.fulfill(status=500))
    editor = Editor(page).open(slug, "position")
    expect(editor.image).to_be_visible()
    assert editor.drawing == good
    editor.box(50, 50, 100, 100)
    editor.submit()
    expect(page.locator("#ending")).to_contain_text("could not be shown")


def test_questions_the_back_of_the_sheet_and_the_synthetic_label(new_study, open_page, callers, server):
    slug, (front, back) = new_study(2)
    lead, markup = callers["lead"], "<img src=x onerror=alert(1)>"
    server.python(
        "from drawings.models import Drawing\nfrom studies.models import Study\n"
        f"Drawing.objects.filter(pk={back}).update(is_back=True)\n"
        f"Drawing.objects.filter(pk={front}).update(back={back})\n"
        f"Study.objects.filter(slug={slug!r}).update(synthetic=True)"
    )
    for item in (
        {"code": "mood", "name": "Mood", "kind": "choice", "options": ["happy", markup], "hotkey": "q"},
        {"code": "size", "name": "Size", "kind": "rating", "options": [0, 1, 2], "hotkey": "w"},
        {"code": "words", "name": markup, "kind": "text", "guidance": markup},
    ):
        lead("POST", f"studies/{slug}/items/", item)
    task = {"name": "Coding", "items": ["mood", "size", "words"], "show_back": True, "instructions": markup}
    lead("POST", f"studies/{slug}/tasks/", task)
    editor = Editor(open_page("annotator")).open(slug, "coding")
    page = editor.page
    expect(page.get_by_text("Synthetic", exact=True)).to_be_visible()
    editor.button("Back of the sheet").click()
    expect(page.get_by_alt_text("The back of the sheet")).to_have_js_property("naturalWidth", 400)
    editor.press("Escape", "q", "2", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Not answered: Size")
    editor.press("Enter")
    page.get_by_text("happy").click()
    editor.press("2", "w", "0")
    expect(page.get_by_role("radio", name="happy")).to_be_checked()
    editor.press("q", "2")
    page.get_by_role("textbox", name=markup).press_sequentially("Бог q")
    assert page.locator("img[src=x]").count() == 0
    editor.submit()
    assert editor.stored(callers["annotator"], front)["answers"] == {"mood": markup, "size": 0, "words": "Бог q"}


def test_adjudicating_and_sending_back(new_study, open_page, callers):
    slug, (mild, worst) = new_study(2)
    lead, task = callers["lead"], f"studies/{slug}/tasks/{TASK}/"
    lead("PATCH", task, {"overlap_percent": 100})
    head, eye = {"item": HEAD, "x": 100, "y": 100, "width": 100, "height": 100}, {"item": EYE, "x": 130, "y": 130}
    work = {
        ("annotator", worst): [head, eye],
        ("second", worst): [head | {"x": 110}, {"item": NOSE, "x": 150, "y": 160}],
        ("annotator", mild): [head],
        ("second", mild): [head | {"x": 104}],
    }
    before = {
        (name, drawing): callers[name](
            "PUT", f"{task}annotations/{drawing}/", {"revision": 0, "status": "submitted", "marks": marks}
        )
        for (name, drawing), marks in work.items()
    }
    editor = Editor(open_page("lead"))
    editor.page.goto(f"/studies/{slug}/adjudicate/{TASK}/{worst}/")
    editor.ready().button("Merge the raters").click()
    assert (HEAD, 105, 100, 100, 100) in shapes(editor.stored(lead))
    editor.button("Accept annotator").click()
    editor.click(150, 160)
    editor.drag((130, 130), (135, 125))
    editor.submit()
    settled = editor.stored(lead, worst)
    assert (settled["status"], shapes(settled)) == (
        "submitted",
        [(HEAD, 100, 100, 100, 100), (EYE, 135, 125), (NOSE, 150, 160)],
    )
    assert {key: callers[key[0]]("GET", f"{task}annotations/{key[1]}/") for key in work} == before

    assert editor.drawing == mild
    editor.button("Send back to second").click()
    editor.page.get_by_label("What should they look at again?").fill("The head is further left.")
    editor.button("Send").click()
    expect(editor.page.locator("#raters")).to_contain_text("Sent back")
    editor.glance()
    editor.leave_by("Next")
    expect(editor.page.get_by_role("heading", name="All done")).to_be_visible()

    rater = Editor(open_page("second")).open(slug, TASK)
    expect(rater.page.locator("#note")).to_contain_text("The head is further left.")
    rater.submit()
    assert rater.stored(callers["second"], mild)["status"] == "submitted"
