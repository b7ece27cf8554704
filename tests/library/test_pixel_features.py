"""Pixel features against reference values, the definitions written out, and their invariants."""

import colorsys
import csv
import math
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage, stats

from limner.blocks import BLOCKS, COLOURS, column_label
from limner.errors import InputError
from limner.images import read_image
from limner.pixels import measure
from limner.pixels.palette import swatches
from limner.pixels.sheet import Sheet
from limner.pixels.views import VIEWS, render_view
from limner.recipes import RECIPES
from tests.library.pictures import doodle, photographed, same, saved
from tests.samples import samples

PIXEL_BLOCKS = [name for name, block in BLOCKS.items() if block.measure and not block.on_request]


def features(image, recipe="corrected"):
    blocks = measure(image, recipe=recipe, blocks=PIXEL_BLOCKS)
    return {column: value for values in blocks.values() for column, value in values.items()}


def page(*boxes, size=(512, 384)):
    image = Image.new("RGB", size, "white")
    for box, colour in boxes:
        image.paste(colour, box)
    return image


def by_definition(pixels, recipe):
    references = [
        (index, tuple(bytes.fromhex(css[1:]))) for index, name in enumerate(COLOURS) for css in swatches(name)
    ]
    distances = np.array([((pixels - rgb) ** 2).sum(axis=2) for _, rgb in references])
    counts = np.bincount(np.array([index for index, _ in references])[distances.argmin(axis=0)].ravel(), minlength=10)
    high, low = pixels.max(axis=2), pixels.min(axis=2)
    grey = (pixels @ (2125, 7154, 721) + 5000) // 10000
    marked = (np.logical_and if recipe == "published" else np.logical_or)(20 * (high - low) > high, high / 255 < 0.95)
    y, x = np.nonzero(marked)
    return {
        **{f"colour_{name}": count for name, count in zip(COLOURS, counts, strict=True)},
        "entropy": stats.entropy(np.bincount(np.where(marked | (recipe == "published"), grey, 255).ravel()), base=2),
        "coverage": marked.mean(),
        "gravity_x": (x.mean() + 0.5) / marked.shape[1],
        "gravity_y": (y.mean() + 0.5) / marked.shape[0],
        "gravity_inertia": (x.var() + y.var()) / min(marked.shape) ** 2,
    }


def test_the_golden_drawings_match_under_both_recipes():
    with (samples("golden") / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 24
    for row in rows:
        image = read_image(samples("golden") / f"{row.pop('drawing')}.png")
        published, corrected = (features(image, recipe) for recipe in ("published", "corrected"))
        for column, expected in row.items():
            measured = corrected if column.startswith("any_mark_") else published
            assert measured[column.removeprefix("any_mark_")] == pytest.approx(float(expected), rel=0, abs=1e-9)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("shape", [(401, 397), (1, 7), (70_001, 1), (2, 70_001)])
def test_random_pixels_follow_the_definitions(recipe, shape):
    random = np.random.default_rng(0)
    # Half are near white, where the thresholds lie. Steps of 16 fall halfway between references, and so tie.
    pixels = random.integers(random.choice([0, 225], (*shape, 1)), 256, (*shape, 3))
    pixels[::5] &= 0xF0
    expected, measured = by_definition(pixels, recipe), features(Image.fromarray(pixels.astype(np.uint8)), recipe)
    assert {column: measured[column] for column in expected} == pytest.approx(expected, rel=1e-9)


def test_the_117_references_are_twelve_pure_hues_at_nine_lightnesses_and_nine_greys():
    wheel = ["red", "orange", "yellow", *["green"] * 3, "cyan", "blue", "blue", "purple", "pink", "red"]
    expected = [("achromatic", (grey,) * 3) for grey in range(0, 256, 32)] + [("white", (255,) * 3)]
    for (hue, colour), tenths in product(enumerate(wheel), range(1, 10)):
        levels = [int(255 * level + 1e-6) for level in colorsys.hls_to_rgb(hue / 12, tenths / 10, 1)]
        expected.append((colour, tuple(128 if level == 127 and hue < 9 else level for level in levels)))
    found = [(colour, tuple(bytes.fromhex(css[1:]))) for colour in COLOURS for css in swatches(colour)]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(("seed", "recipe"), list(product(range(4), RECIPES)))
def test_mirroring_only_mirrors_the_gravity_centre(seed, recipe):
    image = doodle(seed)
    plain = features(image, recipe)
    for mirror, column in ((ImageOps.mirror, "gravity_x"), (ImageOps.flip, "gravity_y")):
        assert features(mirror(image), recipe) == pytest.approx({**plain, column: 1 - plain[column]}, rel=2e-3)


@pytest.mark.parametrize(("seed", "recipe"), list(product(range(4), RECIPES)))
def test_rescaling_only_scales_the_counts(seed, recipe):
    image = doodle(seed, (1024, 724))
    small, large = features(image, recipe), features(image.resize((3072, 2172), Image.Resampling.NEAREST), recipe)
    for column, value in small.items():
        if column.startswith("colour_"):
            assert large[column] == 9 * value
        else:
            assert large[column] == pytest.approx(value, rel=0.04 if column.startswith("form_") else 1e-4), column


def speckled(size, seed=0):
    image, random = Image.new("RGB", size, "white"), np.random.default_rng(seed)
    speck = max(size) // 250
    for x, y in random.integers(0, size, (150, 2)).tolist():
        image.paste(tuple(random.integers(0, 200, 3).tolist()), (x, y, x + speck, y + speck))
    image.paste("grey", (0, 0, speck, size[1]))
    return image


@pytest.mark.parametrize("size", [(512, 362), (1754, 1240)])
@pytest.mark.parametrize("light", [1, (0.8, 0.76, 0.7)])
def test_specks_are_blank_and_a_small_pencil_figure_is_not(size, light):
    image = speckled(size)
    blank = features(photographed(image, light, noise=3))
    assert blank.pop("colour_white") == math.prod(size)
    assert {column for column, value in blank.items() if value != 0} == {
        column for column in blank if column.startswith(("gravity_", "form_"))
    }
    assert not any(blank.values())
    x, y, unit = size[0] // 3, size[1] // 2, size[0] / 100
    ImageDraw.Draw(image).circle((x, y), unit / 2, outline=(190, 190, 190))
    legs = [(x, y), (x, y + 2 * unit), (x - unit, y + 3 * unit), (x, y + 2 * unit), (x + unit, y + 3 * unit)]
    ImageDraw.Draw(image).line(legs, fill=(190, 190, 190))
    assert not Sheet(photographed(image, light, noise=3)).blank


def test_the_ringing_of_a_jpeg_does_not_make_specks_into_strokes():
    image = Image.new("RGB", (800, 600), (252, 252, 252))
    for x, y in np.random.default_rng(0).integers(0, image.size, (60, 2)).tolist():
        image.paste("black", (x, y, x + 2, y + 2))
    assert Sheet(read_image(saved(photographed(image, 1, noise=2), "JPEG"))).blank


def test_a_speck_ends_at_a_fiftieth_of_the_page_and_many_dots_are_a_drawing():
    dashes = [page(((100, 100, 100 + length, 101), "black"), size=(400, 300)) for length in (7, 8)]
    assert [Sheet(image).blank for image in dashes] == [True, False]
    dots = page(*(((x, y, x + 3, y + 3), "red") for x in range(0, 500, 12) for y in range(0, 380, 12)))
    assert features(dots)["coverage"] > 0.05


def test_published_keeps_specks_and_drops_pencil():
    assert features(speckled((512, 362)), "published")["gravity_x"] is not None
    pencil = features(page(((100, 100, 200, 200), "grey")), "published")
    assert (pencil["gravity_x"], pencil["coverage"], pencil["colour_achromatic"]) == (None, 0, 10_000)


def test_a_colour_is_present_when_it_survives_the_median_filter():
    image = doodle(1, (320, 226))
    image.paste("magenta", (5, 5, 315, 6))
    image.paste("cyan", (10, 10, 13, 12))
    image.paste("magenta", (20, 10, 22, 12))
    sheet = Sheet(image)
    measured = sheet.colour()
    present = {name: ndimage.median_filter(sheet.mask(name), 3).any() for name in COLOURS[:-1]}
    assert {name: measured[f"has_{name}"] for name in present} == present
    assert (measured["colour_pink"], measured["has_pink"], measured["has_cyan"]) == (314, 0, 1)
    assert measured["colours_used"] == sum(present.values())


def test_colours_in_a_box():
    sheet = Sheet(page(((10, 10, 30, 30), "red"), ((30, 10, 60, 30), "blue")))

    def inside(*box):
        return {column: count for column, count in sheet.colours_in(*box).items() if count}

    assert inside(19.6, 19.6, 15, 15) == {"colour_red": 100, "colour_blue": 50, "colour_white": 75}
    assert inside(28.4, 10, 1.2, 1) == {"colour_red": 2}
    assert inside(-50, -50, 70, 70) == {"colour_red": 100, "colour_white": 300}
    assert inside(600, 0, 10, 10) == inside(-20, -20, 10, 10) == {}
    with pytest.raises(InputError, match="finite"):
        inside(0, 0, math.nan, 1)


def test_form_of_shapes_with_known_answers():
    bar = features(page(((100, 100, 400, 106), "red"), ((500, 370, 502, 372), "black")))
    assert bar["form_box"] == bar["form_hull"] == pytest.approx(300 * 6 / (512 * 384))
    assert bar["form_symmetry"] == pytest.approx(1)
    assert bar["form_stroke_width"] * 512 == pytest.approx(6, rel=0.03)
    assert bar["form_edge_density"] * 512 * 384 == pytest.approx(2 * 612, rel=0.03)
    assert bar["form_colourfulness"] == pytest.approx(0.3 * math.hypot(255, 127.5))
    assert bar["form_orientation_entropy"] < 0.4
    triangle, ring = page(), page(size=(2048, 1536))
    ImageDraw.Draw(triangle).polygon([(100, 50), (100, 350), (400, 350)], fill="black")
    ImageDraw.Draw(ring).circle((1000, 700), 600, outline="black", width=16)
    triangle, ring = features(triangle), features(ring)
    assert triangle["form_hull"] / triangle["form_box"] == pytest.approx(0.5, abs=0.01)
    assert triangle["form_symmetry"] == pytest.approx(0.5, abs=0.05)
    assert ring["form_hull"] / ring["form_box"] == pytest.approx(math.pi / 4, abs=0.01)
    assert ring["form_orientation_entropy"] == pytest.approx(math.log2(12), abs=0.05)
    assert ring["form_stroke_width"] * 2048 == pytest.approx(16, rel=0.05)
    assert ring["form_colourfulness"] == 0


def test_symmetry_is_left_to_right():
    tree = page()
    ImageDraw.Draw(tree).polygon([(250, 50), (100, 350), (400, 350)], fill="green")
    assert features(tree)["form_symmetry"] > 0.98
    assert features(tree.transpose(Image.Transpose.ROTATE_90))["form_symmetry"] < 0.6


def test_colourfulness_is_hasler_and_suesstrunks():
    # R − G is 255 or 0, and (R + G) / 2 − B is 127.5 or −255.
    found = features(page(((100, 100, 200, 200), "red"), ((300, 100, 400, 200), "blue")))["form_colourfulness"]
    assert found == pytest.approx(math.hypot(127.5, 191.25) + 0.3 * math.hypot(127.5, 63.75))


def test_edges_are_where_scipys_sobel_passes_eight_levels_a_pixel():
    grey = np.random.default_rng(0).integers(100, 160, (384, 512))
    slopes = np.hypot(*(ndimage.sobel(grey, axis, mode="nearest") for axis in (0, 1))) / 8
    image = Image.fromarray(grey.astype(np.uint8)).convert("RGB")
    image.putpixel((0, 0), (200, 0, 0))  # Without a mark there is no form.
    assert features(image, "published")["form_edge_density"] == pytest.approx((slopes >= 8).mean(), abs=1e-4)


def test_views_show_what_was_measured():
    clean = page(((100, 100, 200, 200), "red"), ((300, 100, 400, 200), "blue"))
    sheet = Sheet(photographed(clean, (0.7, 0.66, 0.6), noise=0))
    assert {render_view(sheet, name, size=256).size for name in VIEWS} == {(256, 192)}
    assert same(render_view(sheet, "evened", size=1000), clean)
    assert same(render_view(sheet, "red", size=512), page(((100, 100, 200, 200), "black")))
    assert same(np.asarray(render_view(sheet, "marked", size=512))[..., 1], np.asarray(clean)[..., 1])
    with pytest.raises(InputError, match="no view"):
        render_view(sheet, "beige", size=256)


def test_every_column_has_a_plain_label():
    assert not [column for column in features(doodle(0)) if "_" in column_label(column)]
    assert (column_label("colour_pink"), column_label("figure_eyes")) == ("Magenta", "Main figure: eyes")


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"blocks": ["position"]}, "annotations"), ({"blocks": ["color"]}, "no block"), ({"recipe": "x"}, "no recipe")],
)
def test_what_cannot_be_measured_is_named(options, reason):
    with pytest.raises(InputError, match=reason):
        measure(doodle(0), **options)
