"""Making and changing marks, with every kind of input and in every view."""

import time
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.editor import EYE, FIGURE, HEAD, NOSE, TASK, Editor, shapes


@pytest.fixture
def start(new_study, open_page):
    return lambda **options: Editor(open_page("annotator", **options)).open(new_study(1)[0], TASK)


@pytest.fixture
def me(callers):
    return callers["annotator"]


def test_marks_go_inside_on_and_beside_a_box_with_no_modifier(start, me):
    editor = start()
    editor.choose("Human character")
    editor.box(50, 50, 200, 200)
    editor.box(70, 70, 40, 100)
    editor.box(110, 70, 40, 100)
    editor.press("e")
    editor.click(200, 100)
    editor.page.mouse.dblclick(*editor.at(220, 100))
    editor.click(250, 150)
    editor.press("n")
    editor.click(200, 100)
    editor.press("h")
    editor.box(180, 80, 60, 60)
    assert shapes(editor.stored(me)) == [
        (FIGURE, 50, 50, 200, 200),
        (FIGURE, 70, 70, 40, 100),
        (FIGURE, 110, 70, 40, 100),
        (EYE, 200, 100),
        (EYE, 220, 100),
        (EYE, 250, 150),
        (NOSE, 200, 100),
        (HEAD, 180, 80, 60, 60),
    ]


def test_move_resize_relabel_delete_and_undo_one_gesture_at_a_time(start, me):
    editor = start()
    editor.press("1")
    editor.drag((150, 150), (50, 50))
    editor.click(100, 100)
    states = [[], [(FIGURE, 50, 50, 100, 100)]]
    for gesture, expected in [
        (lambda: editor.drag((100, 100), (120, 110)), [(FIGURE, 70, 60, 100, 100)]),
        (lambda: editor.drag((170, 160), (200, 180)), [(FIGURE, 70, 60, 130, 120)]),
        (lambda: editor.drag((70, 100), (230, 90)), [(FIGURE, 200, 60, 30, 120)]),
        (lambda: editor.drag((215, 100), (450, -5)), [(FIGURE, 370, 0, 30, 120)]),
        (lambda: editor.press("Shift+H"), [(HEAD, 370, 0, 30, 120)]),
        (
            lambda: editor.page.get_by_label("Item of the selected mark").select_option(FIGURE),
            [(FIGURE, 370, 0, 30, 120)],
        ),
        (lambda: editor.button("Delete").click(), []),
    ]:
        gesture()
        assert shapes(editor.stored(me)) == expected
        states.append(expected)
    for expected in reversed(states[:-1]):
        editor.press("Control+z")
        assert shapes(editor.stored(me)) == expected
    editor.press("Control+y", "Control+Shift+Z")
    assert shapes(editor.stored(me)) == states[2]


def darkest_place(editor):
    """The middle of whatever is black on the stage, found from the screen's own pixels."""
    stage = editor.stage.bounding_box()
    rows, columns = np.nonzero(
        np.asarray(Image.open(BytesIO(editor.stage.screenshot())).convert("RGB")).max(axis=2) < 70
    )
    return stage["x"] + columns.mean() + 0.5, stage["y"] + rows.mean() + 0.5


def dotted(size, x, y):
    image, file = Image.new("RGB", size, "white"), BytesIO()
    image.paste("black", (x - 2, y - 2, x + 2, y + 2))
    image.save(file, "PNG")
    return "dot.png", file.getvalue()


def test_a_pixel_clicked_at_400_percent_is_there_after_zooming_out_and_reloading(new_study, open_page, callers, me):
    slug, _ = new_study()
    callers["lead"]("POST", f"studies/{slug}/drawings/", file=dotted((3508, 2480), 2711, 603))
    editor = Editor(open_page("annotator"), (3508, 2480)).open(slug, TASK)
    expect(editor.image).to_have_js_property("naturalWidth", 2048)
    editor.zoom_to(4, 2711, 603)
    expect(editor.image).to_have_js_property("naturalWidth", 3508)
    editor.press("e")
    editor.page.mouse.click(*darkest_place(editor))
    editor.press("Home")
    editor.saved()
    editor.page.reload()
    editor.ready().expect_marks(1)
    (mark,) = editor.stored(me)["marks"]
    assert (mark["x"], mark["y"]) == pytest.approx((2711, 603), abs=0.5)
    editor.click(2711, 603)
    expect(editor.button("Eye 1")).to_have_attribute("aria-current", "true")


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_no_crop_or_rotation_shifts_a_coordinate(new_study, open_page, callers, me, rotation):
    slug, _ = new_study()
    drawing = callers["lead"]("POST", f"studies/{slug}/drawings/", file=dotted((400, 300), 131, 92))["id"]
    edits = {"rotation": rotation, "crop": {"x": 60, "y": 30, "width": 250, "height": 180}}
    callers["lead"]("PATCH", f"studies/{slug}/drawings/{drawing}/", edits)
    editor = Editor(open_page("annotator")).open(slug, TASK)
    for key in "enmo":
        editor.press(key)
        editor.page.mouse.click(*darkest_place(editor))
        editor.press("Control+u", "Control+h")
    assert [shape[1:] for shape in shapes(editor.stored(me))] == [(131, 92)] * 4
    stage = editor.stage.bounding_box()
    editor.press("1")
    editor.page.mouse.move(stage["x"] + 4, stage["y"] + 4)
    editor.page.mouse.down()
    editor.page.mouse.move(stage["x"] + stage["width"] - 4, stage["y"] + stage["height"] - 4)
    editor.page.mouse.up()
    assert shapes(editor.stored(me))[-1] == (FIGURE, 60, 30, 250, 180)


def test_dragging_the_one_edge_in_view_leaves_the_other_three(start, me):
    editor = start()
    editor.press("1")
    editor.box(20.3, 20.7, 300.1, 260.2)
    (before,) = editor.stored(me)["marks"]
    editor.zoom_to(8, 320, 150)
    stage, (left, top), (_, bottom) = editor.stage.bounding_box(), editor.at(20, 20), editor.at(20, 281)
    assert left < stage["x"]
    assert top < stage["y"] < stage["y"] + stage["height"] < bottom
    editor.drag((320.4, 150), (330.4, 157))
    (after,) = editor.stored(me)["marks"]
    assert after == before | {"width": pytest.approx(before["width"] + 10, abs=0.2)}


def test_panning_and_an_abandoned_drag_make_no_mark(start):
    editor = start()
    editor.press("1")
    x, y = editor.at(0, 0)
    editor.drag((100, 100), (130, 100), button="right")
    editor.page.keyboard.down("Space")
    editor.drag((100, 100), (100, 120))
    editor.page.keyboard.up("Space")
    assert editor.at(-30, -20) == pytest.approx((x, y), abs=1)
    editor.page.mouse.down()
    editor.page.mouse.move(*editor.at(200, 200))
    editor.press("Escape")
    editor.page.mouse.up()
    editor.expect_marks(0)


def test_hotkeys_follow_the_letter_on_the_key_in_french_and_russian(start):
    editor = start()
    devtools = editor.page.context.new_cdp_session(editor.page)

    def strike(key, code, modifiers=0):
        for kind in ("keyDown", "keyUp"):
            devtools.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code, "modifiers": modifiers})

    ctrl, shift = 2, 8
    for key, code, modifiers, item, shown in [
        ("a", "KeyQ", 0, "Arm", "A"),
        ("q", "KeyA", 0, "Arm", "A"),
        (",", "KeyM", 0, "Arm", "A"),
        ("m", "Semicolon", 0, "Mouth", "M"),
        ("é", "Digit2", 0, "Non-human character", "2"),
        ("-", "Digit6", 0, "Accessory", "6"),
        ("1", "Digit1", shift, "Human character", "1"),
        ("ф", "KeyA", 0, "Arm", "A"),
        ("У", "KeyE", 0, "Eye", "E"),
    ]:
        strike(key, code, modifiers)
        expect(editor.page.locator("#items [aria-pressed=true]")).to_have_text(item + shown)
    for undo in (("я", "KeyZ"), ("z", "KeyW")):
        editor.click(100, 100)
        editor.expect_marks(1)
        strike(*undo, ctrl)
        editor.expect_marks(0)
    strike("?", "Digit7", shift)
    expect(editor.page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_keyboard_alone(start, me):
    editor = start()
    drawing, pixel = editor.drawing, 400 / editor.placed["width"]
    editor.press(
        "/", *"hea", "Enter", "Shift+ArrowLeft", "Space", *["Shift+ArrowRight", "Shift+ArrowDown"] * 2, "Space"
    )
    editor.press("e", "ArrowUp", "Space", "Space", "Shift+ArrowUp", "Space", "PageUp", "Delete")
    editor.press("PageDown", "Shift+ArrowUp", "ArrowUp", "Alt+Shift+ArrowRight", "Control+m", *"big", "Control+Enter")
    expect(editor.page.get_by_role("heading", name="All done")).to_be_visible()
    stored = editor.stored(me, drawing)
    head, eye = stored["marks"]
    assert (stored["status"], head["item"], head["comment"], eye["item"]) == ("submitted", HEAD, "big", EYE)
    expected = [200 - 40 * pixel, 150 - 11 * pixel, 90 * pixel, 80 * pixel, 200 + 40 * pixel, 150 + 76 * pixel]
    assert [head["x"], head["y"], head["width"], head["height"], eye["x"], eye["y"]] == pytest.approx(
        expected, abs=0.05
    )


def test_touch_marks_and_a_pinch_only_zooms(start, me):
    editor = start(has_touch=True, viewport={"width": 820, "height": 1180})
    devtools = editor.page.context.new_cdp_session(editor.page)

    def swipe(*fingers):
        for kind, end in (("touchStart", 0), ("touchMove", 1)):
            points = [{"x": finger[end][0], "y": finger[end][1], "id": id} for id, finger in enumerate(fingers)]
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    editor.button("Head").tap()
    swipe((editor.at(100, 80), editor.at(220, 200)))
    editor.expect_marks(1)
    width, middle = editor.placed["width"], editor.at(160, 140)
    swipe((editor.at(130, 140), editor.at(100, 140)), (editor.at(190, 140), editor.at(220, 140)))
    assert editor.placed["width"] == pytest.approx(2 * width, rel=0.01)
    assert editor.at(160, 140) == pytest.approx(middle, abs=2)
    editor.button("Eye").tap()
    editor.page.touchscreen.tap(*editor.at(150, 120))
    editor.expect_marks(2)
    swipe((editor.at(150, 120), editor.at(170, 130)))
    assert shapes(editor.stored(me)) == [(HEAD, 100, 80, 120, 120), (EYE, 170, 130)]

    # A flick, timed by its events and not by this machine, must not swallow the tap after it.
    editor.button("Head").tap()
    began = time.time()
    for step, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": 100 + 60 * step, "y": 150 + 60 * step}]
        devtools.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began + step / 100}
        )
    editor.button("Nose").tap()
    expect(editor.button("Nose")).to_have_attribute("aria-pressed", "true")


def test_a_pen_marks_while_the_hand_rests_on_the_glass(start, me):
    editor = start(has_touch=True)
    devtools = editor.page.context.new_cdp_session(editor.page)

    def pen(kind, x, y):
        place = dict(zip("xy", editor.at(x, y), strict=True))
        event = {"type": f"mouse{kind}", "pointerType": "pen", "button": "left", "clickCount": 1, "force": 0.5}
        devtools.send("Input.dispatchMouseEvent", event | place)

    editor.press("h")
    palm = editor.at(350, 250)
    pen("Pressed", 100, 80)
    pen("Moved", 150, 150)
    editor.page.touchscreen.tap(*palm)
    pen("Released", 220, 200)
    editor.press("e")
    pen("Pressed", 150, 120)
    pen("Moved", 151, 121)
    pen("Released", 151, 121)
    editor.page.touchscreen.tap(*palm)
    assert shapes(editor.stored(me)) == [(HEAD, 100, 80, 120, 120), (EYE, 150, 120)]


def test_marks_leave_the_drawing_untinted_and_contrast_darkens_faint_pencil(new_study, open_page, callers):
    slug, _ = new_study()
    image, file = Image.new("RGB", (400, 300), (200, 200, 200)), BytesIO()
    image.paste((180, 180, 180), (150, 100, 250, 200))
    image.save(file, "PNG")
    callers["lead"]("POST", f"studies/{slug}/drawings/", file=("faint.png", file.getvalue()))
    editor = Editor(open_page("annotator")).open(slug, TASK)

    def colours():
        screen = Image.open(BytesIO(editor.page.screenshot())).convert("RGB")
        return [screen.getpixel(editor.at(x, 125)) for x in (50, 100, 200)]

    paper, _, pencil = clean = colours()
    editor.press("h")
    editor.box(100, 50, 200, 200)
    assert colours()[::2] == [paper, pencil]
    assert colours()[1] != paper
    editor.button("Hide Head").click()
    editor.page.mouse.move(0, 0)
    assert colours() == clean
    editor.press("Control+b")
    boosted_paper, _, boosted_pencil = colours()
    assert boosted_paper[0] - boosted_pencil[0] > 3 * (paper[0] - pencil[0])
