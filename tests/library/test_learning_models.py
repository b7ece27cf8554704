"""The two models by themselves: against scikit-learn's ridges and gradient descent, and for honest confidence."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut
from threadpoolctl import threadpool_limits

from limner.learning import kernels, network
from limner.learning.inputs import views_of


@pytest.fixture
def rng():
    with threadpool_limits(1):
        yield np.random.default_rng(0)


@pytest.mark.parametrize("member", ["linear", "gaussian", "landmarks"])
def test_the_closed_form_equals_refitting_without_each_group(monkeypatch, rng, member):
    monkeypatch.setattr(kernels, "PENALTIES", [0.3])
    points, wanted, groups = rng.normal(0, 0.15, (40, 50)), np.eye(3)[np.arange(40) % 3], rng.integers(9, size=40)
    space, features, explicit = kernels._axes(points), points, points
    if member != "linear":
        landmarks = points[: 40 if member == "gaussian" else 15]
        space, features = kernels._bumps(points, landmarks), rbf_kernel(points, landmarks, 0.3 + 4 / 50)
        explicit = features @ np.linalg.inv(np.linalg.cholesky(features[: len(landmarks)])).T

    def scores(train, test):
        return Ridge(0.3).fit(explicit[train], wanted[train]).predict(explicit[test]) - wanted[train].mean(axis=0)

    coefficients, left_out = kernels._ridge(space, wanted, kernels._batches(groups))
    assert (features - space.centre) @ coefficients == pytest.approx(scores(slice(None), slice(None)))
    for train, test in LeaveOneGroupOut().split(points, groups=groups):
        assert left_out[test] == pytest.approx(scores(train, test))


def confidence_and_accuracy(rng, rows, gap, groups=None):
    """On new drawings of two classes, which differ in four of 41 columns."""
    labels = np.arange(rows + 200) % 2
    matrix = rng.normal(size=(len(labels), 41)) + gap * labels[:, None] * (np.arange(41) < 4)
    arrays = kernels.fit_kernels([matrix[:rows]], labels[:rows], np.arange(rows) if groups is None else groups, 2, rng)
    found = kernels.kernel_probabilities(arrays, [matrix[rows:]])
    return found.max(axis=1).mean(), np.mean(found.argmax(axis=1) == labels[rows:])


@pytest.mark.parametrize(("rows", "gap"), [(18, 0), (36, 0), (36, 0.7), (90, 1.5)])
def test_confidence_matches_accuracy_even_with_fewer_drawings_than_columns(rng, rows, gap):
    confidence, accuracy = np.mean([confidence_and_accuracy(rng, rows, gap) for _ in range(20)], axis=0)
    assert confidence == pytest.approx(accuracy, abs=0.12)


def test_a_held_out_schools_absence_is_not_learnt_as_a_sign_of_its_class(rng):
    # Each school has one class, so leaving it out tilts the others against that class.
    schools = np.arange(96) % 2 + 2 * (np.arange(96) // 32)
    found = [confidence_and_accuracy(rng, 96, 0, schools)[0] for _ in range(5)]
    assert np.mean(found) < 0.6


def test_members_scores_average_zero_on_the_training_rows(monkeypatch, rng):
    """The blend is fitted to centred scores, so a shift would favour one class."""
    monkeypatch.setattr(kernels, "_blend", lambda scores, wanted, biased: (np.array([1.0, 1, 0]), np.zeros(2)))
    matrix = rng.exponential(size=(60, 5))
    arrays = kernels.fit_kernels([matrix], (matrix[:, 0] > 2).astype(int), np.arange(60), 2, rng)
    found = kernels.kernel_probabilities(arrays, [matrix])
    assert np.log(found[:, 0] / found[:, 1]).mean() == pytest.approx(0, abs=1e-5)


def test_a_large_study_learns_from_landmarks(monkeypatch, rng):
    monkeypatch.setattr(kernels, "MOST_LANDMARKS", 40)
    assert min(confidence_and_accuracy(rng, 90, 2.5)) > 0.9


def test_mean_hue_goes_round_the_circle():
    (view,) = views_of(np.array([[0], [127.5], [255]]), ["complexity_whole_mean_hue"])
    assert view == pytest.approx(np.array([(1, 0), (-1, 0), (1, 0)]))


def test_a_cycle_is_a_step_down_the_squared_error_of_seven_eighths_of_the_rows(monkeypatch, rng):
    labels = np.arange(64) % 2
    matrix = rng.normal(size=(64, 3)) + 3 * labels[:, None]

    def after(cycles):
        monkeypatch.setattr(network, "MOST_CYCLES", cycles + 1)
        return network.fit_network(matrix, labels, np.arange(64), 2, 4, np.random.default_rng(1))

    train, start = network.deal(labels, np.arange(64), 8, np.random.default_rng(1)) < 7, after(0)
    inputs = (matrix[train] - matrix[train].mean(axis=0)) / matrix[train].std(axis=0)

    def error(first):
        outputs = expit(expit(inputs @ first + start["b1"]) @ start["w2"] + start["b2"])
        return np.square(outputs - np.eye(2)[labels[train]]).sum(axis=1).mean() / 2

    slopes = [(error(start["w1"] + 1e-6 * step) - error(start["w1"])) / 1e-6 for step in np.eye(12).reshape(-1, 3, 4)]
    assert (start["w1"] - after(1)["w1"]).ravel() == pytest.approx(slopes, abs=1e-6)


def test_the_network_keeps_the_weights_from_before_it_learnt_noise_by_heart(rng):
    matrix, labels = rng.normal(size=(160, 100)), np.arange(160) % 2
    arrays = network.fit_network(matrix, labels, np.arange(160), 2, 12, rng)
    assert network.network_probabilities(arrays, matrix).max(axis=1).mean() < 0.75
