"""Pictures of what was measured, so that a researcher can check the machine by eye."""

from PIL import Image, ImageOps

from limner.blocks import COLOURS
from limner.errors import InputError
from limner.pixels.sheet import Sheet, fitted

VIEWS = ("evened", "marked", *COLOURS)
# Any line shows, however thin it has become at the size of the view.
_STRENGTHENED = [round(255 * (level / 255) ** 0.6) for level in range(256)]


def render_view(sheet: Sheet, name: str, *, size: int) -> Image.Image:
    """One of `VIEWS` in mode RGB, at most `size` pixels on its long side.

    "evened" is the drawing as it was measured. The others are masks, black on white whatever their colour, since a
    pale yellow would not show in its own.
    """
    if name not in VIEWS:
        raise InputError(f"There is no view called “{name}”. Choose from {', '.join(VIEWS)}.", "view")
    shape = fitted(sheet.image.size, min(size, max(sheet.image.size)))
    if name == "evened":
        return sheet.picture(shape)
    return ImageOps.invert(sheet.density(name, shape).point(_STRENGTHENED)).convert("RGB")
