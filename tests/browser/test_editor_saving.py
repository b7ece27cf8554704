"""No mark is ever lost."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.editor import EYE, NOSE, TASK, Editor, shapes
from tests.chromium import sign_in
from tests.pictures import scan
from tests.server import Server

SAVES = "**/annotations/*/"


@pytest.fixture
def study(new_study):
    return new_study(3)[0]


@pytest.fixture
def editor(study, open_page):
    editor = Editor(open_page("annotator")).open(study, TASK)
    editor.press("e")
    return editor


@pytest.fixture
def me(callers):
    return callers["annotator"]


def new_tab(editor, study, drawing=None):
    return Editor(editor.page.context.new_page()).open(study, TASK, drawing)


def lose_answers(editor):
    """Saves reach the server, and the page hears nothing."""
    editor.page.route(SAVES, lambda route: (route.fetch(), route.abort()))


def test_marks_survive_closing_the_tab_at_once(editor, study, me):
    places = [editor.at(x, 100) for x in (100, 120, 140)]
    for place in places:
        editor.page.mouse.click(*place)
    editor.page.close()
    reopened = new_tab(editor, study)
    reopened.expect_marks(3)
    assert shapes(reopened.stored(me)) == [(EYE, 100, 100), (EYE, 120, 100), (EYE, 140, 100)]
    assert reopened.page.evaluate("localStorage.length") == 0


def test_other_pages_and_signing_out_point_to_unsent_work(editor, study, me):
    page, drawing, questions = editor.page, editor.drawing, []
    page.route(SAVES, lambda route: route.abort())
    editor.click(100, 100)
    editor.expect_state("Not saved")
    other = page.context.new_page()
    page.close()
    other.goto(f"/studies/{study}/")
    expect(other.get_by_role("alert")).to_contain_text("Your work on 1 drawing is still in this browser")
    other.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    other.locator(".topbar summary").click()
    other.get_by_role("button", name="Sign out").click()
    assert "Sign out all the same?" in questions[0]
    other.keyboard.press("Escape")
    other.get_by_role("link", name="Open the editor to save it").press("Enter")
    assert shapes(Editor(other).ready().stored(me, drawing)) == [(EYE, 100, 100)]
    assert other.evaluate("localStorage.length") == 0


def test_work_goes_on_while_the_server_is_down_and_is_saved_when_it_returns(tmp_path, open_page):
    with Server(tmp_path) as own:
        (lead,) = own.add_users("lead")
        lead("POST", "studies/", {"slug": "own", "name": "Own"})
        for number in range(2):
            lead("POST", "studies/own/drawings/", file=(f"{number}.png", scan(number)))
        page = open_page(None, base_url=own.url)
        sign_in(page, own, "lead")
        editor = Editor(page).open("own", TASK)
        page.wait_for_function(
            "() => performance.getEntriesByType('resource').filter(e => e.name.includes('/image/')).length > 1"
        )
        own.stop()
        first = editor.drawing
        editor.press("e")
        editor.click(100, 100)
        editor.expect_state("Not saved")
        editor.leave_by("Submit")
        editor.click(200, 200)
        expect(page.locator("#trouble")).to_contain_text("2 drawings")
        own.start()
        assert shapes(editor.stored(lead)) == [(EYE, 200, 200)]
        left = editor.stored(lead, first)
        assert (left["status"], shapes(left)) == ("submitted", [(EYE, 100, 100)])


def test_a_drawing_submitted_offline_is_saved_by_the_next_page_and_not_handed_out_again(editor, study, me):
    first = editor.drawing
    editor.page.route(SAVES, lambda route: route.abort())
    editor.click(100, 100)
    editor.leave_by("Submit")
    editor.expect_state("Not saved")
    editor.page.close()
    reopened = new_tab(editor, study)
    assert reopened.drawing != first
    stored = reopened.stored(me, first)
    assert (stored["status"], shapes(stored)) == ("submitted", [(EYE, 100, 100)])


def test_after_a_sign_out_the_work_waits_for_its_owner_and_nobody_else_gets_it(editor, study, server, callers, me):
    context, drawing = editor.page.context, editor.drawing
    context.clear_cookies(name="limner_session")
    editor.click(100, 100)
    editor.expect_state("Not saved")
    expect(editor.page.get_by_role("link", name="Sign in again")).to_be_visible()

    other = Editor(context.new_page())
    sign_in(other.page, server, "second")
    with editor.page.expect_response("**/editor/user/"):
        editor.page.evaluate("dispatchEvent(new Event('focus'))")
    other.open(study, TASK, drawing).expect_marks(0)
    assert other.stored(callers["second"])["revision"] == 0
    editor.expect_state("Not saved")

    context.clear_cookies(name="limner_session")
    sign_in(other.page, server, "annotator")
    assert shapes(editor.stored(me)) == [(EYE, 100, 100)]


def test_two_tabs_keep_each_others_marks_moves_and_deletions(editor, study, me):
    for x in (50, 100, 150):
        editor.click(x, 50)
    editor.saved()
    other = new_tab(editor, study, editor.drawing)
    for tab in (editor, other):
        tab.page.route(SAVES, lambda route: route.abort())
    editor.drag((50, 50), (50, 80))
    editor.click(150, 50)
    editor.press("Delete")
    editor.click(300, 200)
    other.click(100, 50)
    other.press("Delete")
    other.drag((150, 50), (150, 90))
    other.press("n")
    other.click(200, 200)
    for tab in (editor, other):
        tab.page.unroute(SAVES)
        tab.page.evaluate("dispatchEvent(new Event('online'))")
        tab.saved()
    assert sorted(shapes(other.stored(me))) == [(EYE, 50, 80), (EYE, 150, 90), (EYE, 300, 200), (NOSE, 200, 200)]
    other.press("Control+z")
    assert sorted(shapes(other.stored(me))) == [(EYE, 50, 80), (EYE, 150, 90), (EYE, 300, 200)]


def test_two_tabs_closed_offline_are_both_recovered(editor, study, me):
    drawing = editor.drawing
    for x, tab in ((100, editor), (200, new_tab(editor, study, drawing))):
        tab.page.route(SAVES, lambda route: route.abort())
        tab.press("e")
        tab.click(x, 100)
        tab.expect_state("Not saved")
        tab.page.goto("about:blank")
    assert sorted(shapes(new_tab(editor, study, drawing).stored(me))) == [(EYE, 100, 100), (EYE, 200, 100)]


def test_a_lost_answer_neither_doubles_a_mark_nor_brings_back_a_deleted_one(editor, me):
    lose_answers(editor)
    editor.click(100, 100)
    editor.expect_state("Not saved")
    editor.press("Delete")
    editor.click(200, 100)
    editor.page.unroute(SAVES)
    assert shapes(editor.stored(me)) == [(EYE, 200, 100)]


def test_an_old_unanswered_save_does_not_overrule_later_work_elsewhere(editor, study, me):
    drawing = editor.drawing
    lose_answers(editor)
    editor.click(100, 100)
    editor.expect_state("Not saved")
    editor.page.close()
    later = {"revision": 1, "status": "submitted", "marks": [{"item": NOSE, "x": 5, "y": 5}]}
    final = me("PUT", f"studies/{study}/tasks/{TASK}/annotations/{drawing}/", later)
    assert new_tab(editor, study).stored(me, drawing) == final


def test_work_with_an_item_retired_meanwhile_still_saves(editor, study, callers, me):
    editor.click(100, 100)
    callers["lead"]("PATCH", f"studies/{study}/items/{EYE}/", {"retired": True})
    editor.click(120, 100)
    assert shapes(editor.stored(me)) == [(EYE, 100, 100), (EYE, 120, 100)]
    editor.page.reload()
    expect(editor.button("Eye 2")).to_be_visible()
    expect(editor.button("Eye")).to_have_count(0)


def test_a_refused_save_says_why_and_can_be_copied_mended_or_discarded(editor, study, me):
    drawing = editor.drawing
    full = [{"item": NOSE, "x": 1 + number % 100, "y": 1 + number // 100} for number in range(5000)]
    me("PUT", f"studies/{study}/tasks/{TASK}/annotations/{drawing}/", {"revision": 0, "status": "draft", "marks": full})
    editor.open(study, TASK, drawing).press("e")
    editor.click(300, 200)
    editor.leave_by("Submit")
    editor.expect_state("Not saved")
    expect(editor.page.locator("#trouble")).to_contain_text("at most 5,000 marks")
    with editor.page.expect_download() as download:
        editor.button("Download a copy").click()
    assert shapes(json.loads(download.value.path().read_text()))[-1] == (EYE, 300, 200)

    editor.page.get_by_role("link", name="Open it").click()
    editor.expect_marks(5001)
    editor.click(50, 25)
    editor.press("Delete")
    assert shapes(editor.stored(me))[-1] == (EYE, 300, 200)

    editor.press("e")
    editor.click(350, 200)
    editor.button("Discard").click()
    editor.page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    editor.expect_marks(5000)
    editor.saved()


def test_saving_needs_no_browser_storage(study, open_page, me):
    page = open_page("annotator")
    page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }")
    editor = Editor(page).open(study, TASK)
    page.route(SAVES, lambda route: route.abort())
    editor.press("e")
    editor.click(100, 100)
    expect(page.locator("#trouble")).to_contain_text("only in this tab")
    page.unroute(SAVES)
    assert shapes(editor.stored(me)) == [(EYE, 100, 100)]


def test_history_restores_an_earlier_state(editor, me):
    for x in (100, 120, 140):
        editor.click(x, 100)
        editor.saved()
    editor.page.reload()
    editor.ready().button("History").click()
    editor.page.get_by_role("row").filter(has_text="2 marks").get_by_role("button", name="Restore").click()
    editor.expect_marks(2)
    assert shapes(editor.stored(me)) == [(EYE, 100, 100), (EYE, 120, 100)]
