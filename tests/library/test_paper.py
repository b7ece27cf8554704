"""Paper correction: what it must even, and what it must leave alone."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.paper import recovery
from limner.images import image_files, read_image
from limner.pixels.sheet import Sheet
from tests.library.pictures import doodle, photographed, same
from tests.samples import samples

Y, X = np.mgrid[0:1:424j, 0:1:600j][..., None]
LIGHTS = {
    "grey": 0.65,
    "lamp": (0.75, 0.62, 0.5),
    "shade": (0.7, 0.75, 0.82),
    "cream": (0.98, 0.95, 0.86),
    "vignette": 0.9 - 0.6 * ((X - 0.4) ** 2 + (Y - 0.5) ** 2),
    "overexposed": np.minimum(1, 1.15 - 0.4 * X),
    "hand's shadow": 0.8 - 0.2 / (1 + np.exp((np.hypot(X - 0.9, Y - 1) - 0.35) * 30)),
}


def mistaken(sheet, clean):
    return (sheet.mask("marked") != Sheet(clean).mask("marked")).mean()


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("noise", [0, 4])
def test_the_mask_of_a_photo_is_the_drawing(light, noise):
    clean = doodle(3)
    photo = photographed(clean, LIGHTS[light], noise)
    untouched, sheet = photo.copy(), Sheet(photo)
    assert sheet.evened
    assert mistaken(sheet, clean) < 0.003
    assert same(photo, untouched)


@pytest.mark.parametrize("recipe", ["corrected", "published"])
def test_the_papers_tone_is_reported(recipe):
    sheet = Sheet(photographed(doodle(0), (0.8, 0.7, 0.6)), recipe=recipe)
    assert sheet.paper_tone == pytest.approx((204, 178, 153), abs=1)
    assert sheet.evened == (recipe == "corrected")


def test_a_wide_pale_mark_is_not_taken_for_shadow():
    clean = doodle(0)
    clean.paste((225, 225, 225), (0, 280, 600, 424))
    assert mistaken(Sheet(photographed(clean, LIGHTS["vignette"])), clean) < 0.01


def test_white_around_or_on_a_darker_sheet_is_not_its_paper():
    clean = doodle(0)
    photo = photographed(clean, LIGHTS["lamp"])
    assert mistaken(Sheet(ImageOps.expand(photo, 30, "white")), ImageOps.expand(clean, 30, "white")) < 0.003
    for image in (clean, photo):
        image.paste("white", (200, 200, 400, 280))
    assert mistaken(Sheet(photo), clean) < 0.003


def test_white_paper_and_fully_coloured_pages_stay_as_they_are():
    tablet = Image.new("RGB", (600, 424), (215, 215, 220))
    tablet.paste("white", (250, 150, 350, 200))
    filled = [photographed(doodle(0), tint, 2) for tint in ((1, 1, 0.3), (0.4, 0.7, 1), (0.5, 0.8, 0.5), 0.1)]
    pastel = photographed(doodle(0), (1, 0.85, 0.73), noise=0)
    ramp = Image.linear_gradient("L").convert("RGB")
    pages = (doodle(0), photographed(doodle(0), 0.99, 2), tablet, pastel, ramp, *filled)
    assert [Sheet(image).evened for image in pages] == [False] * len(pages)


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (900, 5), (5, 900)])
def test_grey_paper_of_any_shape_is_blank(size):
    sheet = Sheet(Image.new("RGB", size, (200, 200, 195)))
    assert sheet.evened
    assert sheet.blank


def test_real_scans_stay_as_they_are_and_come_back_when_dimmed():
    result = recovery(image_files([samples("scans")]), np.random.default_rng(0))
    assert result.altered == 0
    assert result.recovered >= 0.95
    assert result.entropy_shift < 0.1


def test_real_photos_have_unmarked_paper_and_keep_their_strokes():
    for path in image_files([samples("photos"), samples("houses")]):
        image = read_image(path, at_least=640)
        sheet, grey = Sheet(image), np.asarray(image.convert("L"))
        assert 0.003 < sheet.coverage()["coverage"] < 0.6, path.name
        assert sheet.mask("marked")[grey <= np.quantile(grey, 0.002)].mean() > 0.95, path.name


def test_real_paintings_stay_as_they_are():
    # A few show bare paper, or the gallery wall around the frame, which nothing tells from a drawing's paper.
    evened = [Sheet(read_image(path)).evened for path in image_files([samples("paintings")])]
    assert np.mean(evened) < 0.015
