"""Clustering against published values, the chapter's literal matrix formulas, and scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import jaccard_score, silhouette_score
from threadpoolctl import threadpool_limits

import limner
from limner.clustering import balanced_composition, search, stability
from limner.clustering.choice import hartigan_choice, hartigan_index
from limner.clustering.geometry import chi_square_coordinates
from limner.clustering.mds import mds
from limner.clustering.separation import _dips, are_distinct
from tests.library import chapter
from tests.library.feature_tables import CHAPTER_BLOCKS, drawing_like, table_of

SMOKING = np.array([(4, 2, 3, 2), (4, 3, 7, 4), (25, 10, 12, 4), (18, 24, 33, 13), (10, 6, 7, 2)], float)
WEIGHTS = {"colour": 3, "gravity": 1, "entropy": 0.5, "position": 1, "anthropomorphism": 2, "form": 1}


def test_smoking_table_has_the_eigenvalues_of_correspondence_analysis():
    points = chi_square_coordinates(SMOKING, 1)
    masses = SMOKING.sum(axis=1) / SMOKING.sum()
    assert mds(points, masses)[1] == pytest.approx([0.074759, 0.010017, 0.000414], abs=5e-7)
    assert mds(points)[1] == pytest.approx([0.064161, 0.014612, 0.001084], abs=5e-7)


def test_theta_of_a_half_is_hellinger_distance():
    roots = np.sqrt(SMOKING / SMOKING.sum(axis=1, keepdims=True))
    assert chapter.euclidean(chi_square_coordinates(SMOKING, 0.5)) == pytest.approx(chapter.euclidean(roots))


@pytest.mark.parametrize("recipe", ["corrected", "published"])
def test_iris(recipe):
    # Two unscaled blocks, weighted by their inertias, add up to plain Euclidean distance.
    iris = load_iris().data
    table = table_of(dict(zip(["gravity_x", "gravity_y", "gravity_inertia", "entropy"], iris.T, strict=True)))
    spread = iris.var(axis=0)
    result = limner.cluster(table, blocks={"gravity": spread[:3].sum(), "entropy": spread[3]}, recipe=recipe)
    within = [result.within[c] * spread.sum() for c in (1, 2, 3, 4)]
    assert within == pytest.approx([681.3706, 152.3480, 78.8514, 57.2285], abs=5e-5)
    assert [result.hartigan[c] for c in (1, 2, 3)] == pytest.approx([513.92, 137.02, 55.16], abs=5e-3)


def test_position_alone_is_mapped_whole_on_two_axes():
    result = limner.cluster(drawing_like(60), blocks=["position"], max_clusters=2)
    assert len(result.eigenvalues) == 2
    assert result.eigenvalues.sum() == pytest.approx(1)


@pytest.fixture(scope="module", params=[("published", 0.5), ("corrected", 0), ("corrected", 1), ("published", 1.7)])
def run_and_matrix(request):
    recipe, theta = request.param
    columns = drawing_like(150, seed=3).columns | {"anthropomorphism_wings": np.zeros(150)}
    columns |= {f"form_{scale}": np.random.default_rng(scale).normal(0, scale, 150) for scale in (1, 50)}
    columns["colour_pink"][::3] = 0
    for name in columns:
        if name.startswith("colour"):
            columns[name] *= np.arange(1, 151)  # Scanned at different sizes.
    result = limner.cluster(table_of(columns), blocks=WEIGHTS, theta=theta, recipe=recipe)
    return result, chapter.mixture(columns, WEIGHTS, theta, recipe)


def test_coordinates_give_the_chapters_dissimilarities(run_and_matrix):
    result, d = run_and_matrix
    np.testing.assert_allclose(chapter.euclidean(result.coordinates), d, atol=1e-9)


def test_map_is_the_chapters_mds(run_and_matrix):
    result, d = run_and_matrix
    coordinates, eigenvalues = chapter.mds(d)
    np.testing.assert_allclose(result.eigenvalues, eigenvalues, atol=1e-11)
    signs = np.sign((coordinates * result.coordinates).sum(axis=0))
    np.testing.assert_allclose(result.coordinates, coordinates * signs, atol=1e-7)


def test_every_partition_is_one_where_the_chapters_k_means_stops(run_and_matrix):
    result, d = run_and_matrix
    assert list(result.partitions) == list(range(1, 12))
    for c, labels in result.partitions.items():
        assert (chapter.to_centroids(d, labels).argmin(axis=1) + 1 == labels).all()
        assert result.within[c] == pytest.approx(chapter.within(d, labels))
        assert result.sizes(c) == sorted(result.sizes(c), reverse=True)
        assert min(result.sizes(c)) > 0


def test_partitions_are_as_good_as_the_chapters_with_restarts(run_and_matrix):
    result, d = run_and_matrix
    rng = np.random.default_rng(0)
    for c in (2, 4, 8):
        assert result.within[c] < 1.01 * min(chapter.within(d, chapter.k_means(d, c, rng)) for _ in range(10))


def test_silhouettes_are_scikit_learns_and_each_recipe_follows_its_rule(run_and_matrix):
    result, d = run_and_matrix
    expected = {c: silhouette_score(np.sqrt(d), result.partitions[c], metric="precomputed") for c in range(2, 11)}
    assert result.silhouette == pytest.approx(expected, abs=1e-7)
    assert result.silhouette_choice == max(expected, key=expected.get)
    rules = {"corrected": result.silhouette_choice, "published": result.hartigan_choice}
    assert result.clusters == rules[result.settings.recipe]


def test_axis_correlations_are_pearsons(run_and_matrix):
    result, _ = run_and_matrix
    for name in ("entropy", "colour_red", "anthropomorphism_eyes"):
        expected = np.corrcoef(result.features[name], result.coordinates.T)[0, 1:]
        assert result.axis_correlations[name] == pytest.approx(expected, abs=1e-7)
    assert not any(result.axis_correlations["anthropomorphism_wings"])


@pytest.mark.parametrize(
    ("within", "drawings", "expected"),
    [
        ([100, 50, 47, 20, 19.9], 100, (2, False)),
        ([100, 95, 40, 20, 10], 100, (1, False)),
        ([100, 99, 60, 55, 30], 5000, (3, True)),
        ([100, 80, 40, 20, 10], 42, (1, False)),  # HK(1) is 10,
        ([100, 80, 40, 20, 10], 43, (4, True)),  # and 10.25.
    ],
)
def test_hartigans_rule_and_its_fallback(within, drawings, expected):
    within = dict(enumerate(within, 1))
    assert hartigan_choice(hartigan_index(within, drawings, 4), within) == expected


@pytest.mark.parametrize(("rows", "groups"), [(4000, 0), (12_000, 0), (12_000, 5)])
def test_restarting_on_a_sample_loses_under_half_a_percent(rows, groups):
    result = limner.cluster(drawing_like(rows, groups=groups), blocks=CHAPTER_BLOCKS, max_clusters=5)
    for c in (2, 4, 6):
        members = [result.coordinates[result.partitions[c] == label] for label in range(1, c + 1)]
        assert result.within[c] == pytest.approx(sum(((m - m.mean(axis=0)) ** 2).sum() for m in members))
        with threadpool_limits(1):
            assert result.within[c] < 1.005 * KMeans(c, n_init=3, random_state=0).fit(result.coordinates).inertia_


def test_published_starts_from_random_partitions_and_never_from_k_means_plus_plus(monkeypatch):
    starts, lloyd = [], search.lloyd
    monkeypatch.setattr(
        search, "lloyd", lambda sample, start, *more: starts.append(start) or lloyd(sample, start, *more)
    )
    limner.cluster(drawing_like(400), blocks=["position"], recipe="published", max_clusters=2)
    # The inertia is 1, and the centroid of m random drawings is 1 / m from the centre, in squared distance.
    assert np.mean([(start**2).sum(axis=1).mean() * 400 / len(start) for start in starts]) == pytest.approx(1, abs=0.5)


def test_each_axis_points_the_way_of_its_strongest_column():
    for seed in range(5):
        points = np.random.default_rng(seed).normal(size=(200, 3)) * [1, 9, 3]
        assert (np.corrcoef(points[:, [1, 2, 0]].T, mds(points)[0].T).diagonal(3) > 0.9).all()


def test_deviations_are_mean_z_scores_and_the_most_typical_drawing_is_nearest_its_centroid(run_and_matrix):
    result, d = run_and_matrix
    labels, distances = result.partitions[3], chapter.to_centroids(d, result.partitions[3])
    scores = stats.zscore(result.features["entropy"])
    assert result.deviations(3)["entropy"] == pytest.approx([scores[labels == label].mean() for label in (1, 2, 3)])
    nearness = distances[labels == 1, 0].argsort().argsort()
    assert result.typicality_ranks(3)[labels == 1] == pytest.approx(nearness / len(nearness))


@pytest.mark.parametrize("rows", [600, 6000])
def test_stability_is_the_jaccard_overlap_with_the_clusters_found_again(rows):
    """Two groups far apart, the small one far from the centre, against a partition that cuts the large one."""
    rng = np.random.default_rng(0)
    group, labels = (np.arange(rows) >= share * rows for share in (0.9, 0.7))
    points = 100 * (group - group.mean())[:, None] + rng.normal(size=(rows, 2))
    found = stability.cluster_stability(points, {2: labels.astype(int)}, rng, lambda done: None)
    assert found[2] == pytest.approx(jaccard_score(labels, group, average=None).tolist(), abs=0.02)


@pytest.mark.parametrize("counts", [(500, 249, 900), (900, 250, 500), (6, 0, 9), (5, 0, 9), (20, 9, 20), (20, 8, 20)])
def test_a_dip_is_under_half_the_thinner_side_and_passes_the_binomial_test(counts):
    middle, thinner = counts[1], min(counts[::2])
    p = stats.binomtest(middle, middle + thinner, alternative="less").pvalue
    assert _dips(np.array(counts)) == (middle < thinner / 2 and p < 0.02)


def test_a_gap_that_only_the_fitted_drawings_show_is_no_gap():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 400))
    centroids = np.array([points[:30].mean(axis=0), points[30:].mean(axis=0)])
    assert not are_distinct(points, centroids, rng)


def test_composition_is_balanced_for_group_size_and_counts_unknowns_apart():
    labels = [1, 1, 1, 1, 2, 2, 2, 2, 2, 3]
    groups = ["CH", "CH", "CH", "JP", "CH", "CH", "CH", None, "", float("nan")]
    composition = balanced_composition(labels, groups, clusters=4)
    assert composition.groups == ["CH", "JP"]
    assert composition.counts == [[3, 1], [3, 0], [0, 0], [0, 0]]
    assert composition.unknown == [0, 2, 1, 0]
    np.testing.assert_allclose(composition.shares, [[1 / 3, 2 / 3], [1, 0], [0, 0], [0, 0]])


def test_composition_of_a_variable_that_nobody_has():
    assert balanced_composition([1, 2], [None, None]).unknown == [1, 1]
