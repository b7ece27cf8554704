"""Paper correction: what it must even, and what it must leave alone."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.paper import recovery
from limner.images import image_files, read_image
from limner.pixels.sheet import Sheet
from tests.library.pictures import CRAYONS, doodle, photographed, same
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


def crowded(crayons, bare):
    """A page covered in patches of crayon, through whose grain this share of the paper shows."""
    random = np.random.default_rng(0)
    patches = np.array(crayons)[random.integers(len(crayons), size=(16, 20))].repeat(24, axis=0).repeat(24, axis=1)
    pressure = random.uniform(0.5, 1, (384, 480, 1)) * (random.random((384, 480, 1)) >= bare)
    return Image.fromarray(np.rint(255 - pressure * (255 - patches)).astype(np.uint8))


def test_a_crowded_drawing_is_evened_only_if_paper_shows_between_its_strokes():
    crayons = [(255, 40, 40), (255, 255, 30), (40, 90, 255), (60, 255, 60), (255, 140, 20), CRAYONS[-1]]
    light, clean = np.linspace(0.8, 0.65, 480)[:, None], crowded(crayons, bare=0.1)
    sheet = Sheet(photographed(clean, light, noise=0))
    assert np.abs(np.asarray(sheet.picture(clean.size), int) - clean).mean() < 3
    assert not Sheet(photographed(crowded(crayons, bare=0), light, noise=0)).evened


@pytest.mark.parametrize("sky", [0, 0.4])
def test_a_painting_with_pale_strokes_or_a_grey_sky_stays_as_it_is(sky):
    random = np.random.default_rng(0)
    masses = Image.fromarray(random.integers(50, 220, (8, 10), np.uint8)).resize((480, 384), Image.Resampling.BICUBIC)
    paint = np.asarray(masses)[..., None] + random.normal(0, 12, (96, 120, 3)).repeat(4, axis=0).repeat(4, axis=1)
    paint[: int(sky * 384)] = (200, 205, 215)
    assert not Sheet(photographed(Image.fromarray(paint.clip(0, 255).astype(np.uint8)), 1, noise=4)).evened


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
