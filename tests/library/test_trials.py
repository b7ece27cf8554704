from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageEnhance
from scipy.special import expit
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from limner.learning.scores import accuracy
from limner.synthetic import synthetic_drawing
from limner.trials import crossed_accuracy, without_copies


def sittings(rng, people, pool, trials, by_person, by_image):
    """Answers whose true accuracy is 50%, with these spreads in log-odds."""
    person = np.repeat(np.arange(people), trials)
    image = np.concatenate([rng.permutation(pool)[:trials] for _ in range(people)])
    odds = rng.normal(0, by_person, people)[person] + rng.normal(0, by_image, pool)[image]
    return (rng.random(len(odds)) < expit(odds)).astype(float), person, image


@pytest.mark.parametrize(
    "design", [(60, 40, 30, 0.3, 1.5), (15, 300, 30, 1.2, 0.3), (30, 90, 30, 1, 1), (30, 90, 30, 0, 0)]
)
def test_intervals_cover_the_truth_whether_people_or_images_differ(design):
    rng = np.random.default_rng(1)
    scores = [crossed_accuracy(*sittings(rng, *design)) for _ in range(300)]
    assert 0.92 <= np.mean([score.low <= 0.5 <= score.high for score in scores]) <= 0.99


def test_a_large_sample_gets_the_two_way_clustered_interval_of_statsmodels():
    from statsmodels.regression.linear_model import OLS

    right, person, image = sittings(np.random.default_rng(2), 300, 300, 30, 1, 1)
    variance = cov_cluster_2groups(OLS(right, np.ones(len(right))).fit(), person, image)[0].item()
    score = crossed_accuracy(right, person, image)
    assert score.value == pytest.approx(right.mean())
    assert score.high - score.low == pytest.approx(2 * 1.96 * variance**0.5, rel=0.02)


def test_few_answers_claim_little():
    assert crossed_accuracy(np.array([1.0, 0, 1, 1]), np.zeros(4), np.arange(4)) == (0.75, 0, 1)
    perfect = crossed_accuracy(np.ones(50), np.arange(50) // 10, np.arange(50) % 10)
    assert perfect.high == 1
    assert perfect.low < 0.6


def jpeg(image, quality=80):
    image.save(file := BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def test_copies_are_found_and_other_drawings_kept():
    sheets = [synthetic_drawing(index).image.reduce(4) for index in range(6)]
    blanks = [Image.new("RGB", (80, 60), colour) for colour in ("red", "blue")]
    copies = [sheets[0].reduce(2), sheets[1].rotate(90, expand=True), ImageEnhance.Brightness(sheets[2]).enhance(0.8)]
    assert without_copies([*map(jpeg, sheets + blanks + copies), jpeg(sheets[3], 30)]) == list(range(8))


def test_an_interval_is_never_narrower_than_by_participant_or_by_image_alone():
    rng = np.random.default_rng(3)
    for _ in range(20):
        right, person, image = sittings(rng, 12, 300, 10, 1, 0)
        score = crossed_accuracy(right, person, image)
        assert score.low <= min(accuracy(right, units).low for units in (person, image)) + 1e-12
