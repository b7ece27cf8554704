"""The complexity metrics against known answers, and against a plain version of their definition."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

from limner import measure, read_image
from limner.blocks import column_label
from limner.complexity import COLUMNS, METRICS, SUBSETS, family_of, fractal, statistics
from limner.complexity.metrics import complexity
from tests.library.plain_complexity import plain_complexity

DOWN, ACROSS = np.indices((128, 128))


def grey(plane):
    return Image.fromarray(plane.astype(np.uint8)).convert("RGB")


def blobs():
    random = np.random.default_rng(0)
    image = Image.fromarray(random.integers(256, size=(9, 12, 3), dtype=np.uint8)).resize((300, 200), Image.BICUBIC)
    ImageDraw.Draw(image).line(random.integers(200, size=16).tolist(), fill="black", width=3)
    return image


def test_the_columns_add_up_as_the_definition_does():
    assert {size: len(set(columns)) for size, columns in SUBSETS.items()} == {246: 246, 41: 41, 60: 60, 20: 20}
    families = {"jpeg": 9, "fractal": 9, "zipf_rank": 6, "zipf_size": 6, "moments": 7, "dimension": 4}
    assert Counter(map(family_of, SUBSETS[41])) == families
    assert {METRICS[column].region for column in SUBSETS[20]} == {"whole", "centre"}
    assert Counter(map(family_of, SUBSETS[20])) == {"jpeg": 6, "fractal": 6, "zipf_rank": 4, "moments": 4}
    assert len(set(map(column_label, COLUMNS))) == 246


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize(
    ("figure", "dimension"), [(DOWN == 37, 1), (DOWN == ACROSS, 1), (DOWN & ACROSS == 0, np.log2(3))]
)
def test_lines_and_the_sierpinski_triangle_have_their_dimensions(figure, dimension, ink):
    found = complexity(grey(np.where(figure, ink, 255 - ink)))
    assert found["complexity_whole_dimension_value"] == pytest.approx(dimension)


def test_a_horizon_has_only_horizontal_edges():
    found = complexity(grey(255 * (DOWN > 40)))
    assert found["complexity_whole_dimension_vertical_value"] == 0
    assert found["complexity_whole_dimension_horizontal_value"] == pytest.approx(1.1, abs=0.1)


@pytest.mark.parametrize("colour", ["white", "black", (37, 201, 90)])
def test_a_flat_image_has_nothing_but_means(colour):
    found = complexity(Image.new("RGB", (1, 7), colour))
    assert {value for column, value in found.items() if "_mean_" not in column} == {0}


def test_exact_zipf_histograms_have_a_slope_of_minus_one():
    ranks = np.arange(1, 7)
    assert statistics.zipf_rank(np.repeat(ranks * 9, 60 // ranks).astype(np.uint8)[None]) == pytest.approx((-1, 1))
    there_and_back = [level for size in ranks for level in [size, 0] * (60 // size)]
    assert statistics.zipf_size(np.array([[0, *there_and_back]], np.uint8)) == pytest.approx((-1, 1))


def test_hue_wraps_at_red():
    assert statistics.circular_moments(np.array([[250, 5]], np.uint8)) == pytest.approx((0, 0.9924, 5), abs=1e-4)


def test_the_decoder_rebuilds_an_image_from_the_code_alone():
    plane = np.asarray(blobs().resize((128, 128)).convert("L"))
    errors, bits = [], []
    for code in fractal.encode(plane[None], [(32, 16), (32, 8), (16, 4)]):
        sent = {size: np.frombuffer(tiles.tobytes(), fractal.TILE) for size, tiles in code.tiles.items()}
        errors.append(np.sqrt(np.mean((fractal.decode(fractal.Code(1, 128, sent))[0] - plane.astype(float)) ** 2)))
        bits.append(code.bits()[0])
    assert errors[0] > errors[1] > errors[2]
    # With every scale at 0, the best possible would be the means of the smallest blocks.
    assert errors[2] < np.sqrt(plane.reshape(32, 4, 32, 4).var(axis=(1, 3)).mean())
    assert bits[0] < bits[1] < bits[2] < 2 * plane.size


@pytest.mark.parametrize("image", [blobs(), grey(255 * (DOWN & ACROSS > 0))], ids=["blobs", "full of ties"])
def test_every_metric_equals_the_plain_version(image):
    assert complexity(image) == pytest.approx(plain_complexity(image), abs=1e-8)


def test_the_recipe_makes_no_difference(tmp_path):
    page = Image.new("RGB", (400, 300), (200, 190, 170))
    ImageDraw.Draw(page).ellipse((50, 50, 200, 200), outline="blue", width=4)
    page.save(tmp_path / "page.png")
    for recipe in ("corrected", "published"):
        found = measure(read_image(tmp_path / "page.png"), recipe=recipe, blocks=["complexity"])
        assert found == {"complexity": complexity(page)}
