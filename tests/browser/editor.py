"""Drives the editor as an annotator does, aiming at pixels of the drawing.

Places are worked out from where the browser has put the image, so they owe nothing to the editor's own arithmetic.
"""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

GLANCE_MS = 550  # the editor ignores a press that comes this soon after an untouched drawing appears
PLACED = "document.querySelector('#picture img').getBoundingClientRect()"
TASK, FIGURE, HEAD, EYE, NOSE = "anthropomorphism", "C1", "A1.2.1", "A1.2.2", "A1.2.3"


class Editor:
    def __init__(self, page, size=(400, 300)):
        """`size` is that of the picture as shown: the drawing's, unless it is cropped or turned."""
        self.page, self.size = page, size
        self.stage, self.image = page.locator("#stage"), page.locator("#picture img")

    def open(self, slug, task, drawing=None):
        self.page.goto(f"/studies/{slug}/annotate/{task}/" + (f"?drawing={drawing}" if drawing else ""))
        return self.ready()

    def ready(self):
        self.page.locator('#stage[aria-busy="false"]').wait_for(state="attached")
        return self

    @property
    def drawing(self):
        """The id of the drawing in view, or None at the end."""
        found = re.search(r"(?:drawing=|adjudicate/[^/]+/)(\d+)", self.page.evaluate("location.href"))
        return found and int(found[1])

    @property
    def placed(self):
        """Where the image is on the screen. Asked in one step, since zooming in swaps it for a sharper one."""
        return self.page.evaluate(f"{PLACED}.toJSON()")

    def at(self, x, y):
        box = self.placed
        return box["x"] + x * box["width"] / self.size[0], box["y"] + y * box["height"] / self.size[1]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, item):
        self.page.locator("#items").get_by_role("button", name=item, exact=True).click()

    def click(self, x, y):
        self.page.mouse.click(*self.at(x, y))

    def drag(self, start, end, **options):
        first, last = self.at(*start), self.at(*end)
        self.page.mouse.move(*first)
        self.page.mouse.down(**options)
        self.page.mouse.move(*last, steps=3)
        self.page.mouse.up(**options)

    def box(self, x, y, width, height):
        self.drag((x, y), (x + width, y + height))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def zoom_to(self, scale, x, y):
        """Turn the wheel over a pixel until it is at least `scale` screen pixels wide."""
        self.page.mouse.move(*self.at(x, y))
        while (width := self.placed["width"]) < scale * self.size[0]:
            self.page.mouse.wheel(0, -120)
            self.page.wait_for_function(f"() => {PLACED}.width > {width + 1}")

    def glance(self):
        self.page.wait_for_timeout(GLANCE_MS)

    def expect_marks(self, count):
        expect(self.page.locator("#mark-count")).to_have_text(f"{count:,}")

    def expect_state(self, state):
        expect(self.page.locator("#save-state")).to_have_text(state)

    def saved(self):
        self.expect_state("Saved")

    def leave_by(self, button):
        """Press a button that moves on, and wait for the next drawing or the end."""
        code = self.page.locator("#code")
        before = code.text_content()
        self.button(button).click()
        expect(code).not_to_have_text(before)

    def submit(self):
        self.leave_by("Submit")
        self.saved()

    def stored(self, caller, drawing=None):
        """What the server holds for the drawing in view, or another, once the page says that all is saved."""
        self.saved()
        _, _, slug, page, task, *_ = urlsplit(self.page.url).path.split("/")
        kind = "annotations" if page == "annotate" else "adjudications"
        return caller("GET", f"studies/{slug}/tasks/{task}/{kind}/{drawing or self.drawing}/")


def shapes(annotation):
    """Its marks as (item, x, y) or (item, x, y, width, height), to the nearest pixel."""
    sides = ("x", "y", "width", "height")
    return [(mark["item"], *(round(mark[side]) for side in sides if side in mark)) for mark in annotation["marks"]]
