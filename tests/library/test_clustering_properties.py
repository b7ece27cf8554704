"""What must hold for any table, on seeded trials."""

import json

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import limner
from limner.clustering import Clustering, RunSettings, cluster
from tests.library import chapter
from tests.library.feature_tables import CHAPTER_BLOCKS, as_form, drawing_like, planted, table_of


def run(columns, blocks=CHAPTER_BLOCKS, **settings):
    return limner.cluster(table_of(columns), blocks=blocks, **{"max_clusters": 4} | settings)


@pytest.mark.parametrize(("rows", "recipe"), [(80, "published"), (300, "corrected"), (11_000, "corrected")])
def test_row_order_changes_nothing(rows, recipe):
    columns = drawing_like(rows, seed=rows).columns
    order = np.random.default_rng(0).permutation(rows)
    first, second = run(columns, recipe=recipe), run({n: v[order] for n, v in columns.items()}, recipe=recipe)
    assert first.summary() == second.summary()
    assert (first.coordinates[order] == second.coordinates).all()
    assert all((first.partitions[c][order] == second.partitions[c]).all() for c in first.partitions)


def test_the_seed_changes_the_starts_and_never_mirrors_the_map():
    columns = drawing_like(200).columns
    first, second = run(columns, seed=1), run(columns, seed=2)
    assert first.stability != second.stability
    assert (first.coordinates == second.coordinates).all()
    assert run(drawing_like(200, seed=5).columns, ["entropy"]).axis_correlations["entropy"] == pytest.approx([1])


@pytest.mark.parametrize("seed", range(3))
def test_weights_are_shares_of_the_inertia(seed):
    columns = drawing_like(70, seed).columns
    colour, gravity = np.random.default_rng(seed).uniform(0.1, 5, 2)
    mixed = run(columns, {"colour": colour, "gravity": gravity})
    alone = [chapter.euclidean(run(columns, [name]).coordinates) for name in ("colour", "gravity")]
    expected = (colour * alone[0] + gravity * alone[1]) / (colour + gravity)
    np.testing.assert_allclose(chapter.euclidean(mixed.coordinates), expected, atol=1e-9)
    scaled = run(columns, {"gravity": 7 * gravity, "colour": 7 * colour})
    np.testing.assert_allclose(scaled.coordinates, mixed.coordinates, atol=1e-9)
    assert (scaled.labels == mixed.labels).all()


def test_a_block_of_weight_zero_plays_no_part_even_where_it_is_missing():
    columns = drawing_like(50).columns
    columns["position_x"][:10] = np.nan
    assert run(columns, {"colour": 1, "position": 0}).summary() == run(columns, ["colour"]).summary()


@pytest.mark.parametrize("seed", range(3))
def test_duplicating_every_drawing_keeps_the_map_and_doubles_w(seed):
    columns = drawing_like(60, seed, groups=3).columns
    once, twice = run(columns), run({name: np.tile(values, 2) for name, values in columns.items()})
    np.testing.assert_allclose(twice.coordinates, np.tile(once.coordinates, (2, 1)), atol=1e-7)
    assert [twice.within[c] for c in (1, 2, 3)] == pytest.approx([2 * once.within[c] for c in (1, 2, 3)])
    assert all((labels[:60] == labels[60:]).all() for labels in twice.partitions.values())


@pytest.mark.parametrize("recipe", ["corrected", "published"])
@pytest.mark.parametrize("copies", [12, 4000])
def test_clusters_are_capped_at_the_distinct_drawings(recipe, copies):
    values = np.repeat([1.0, 2, 7], [copies, copies + 1, copies + 2])
    result = run({"entropy": values}, ["entropy"], clusters=6, recipe=recipe)
    assert (result.clusters, result.offered, result.within[3]) == (3, [2, 3], 0)
    assert result.labels.tolist() == [3] * copies + [2] * (copies + 1) + [1] * (copies + 2)
    assert (result.hartigan_choice, result.silhouette_choice) == (3, 3)
    assert result.summary()["hartigan"]["2"] is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
def test_tiny_tied_and_lopsided_tables_give_whole_results(seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(3, size=(3 + seed // 2, 1 + seed % 3)).astype(float)
    points[0] += (5, 1e4, 1e12, 5)[seed % 4]
    result = limner.cluster(as_form(points), blocks=["form"], recipe=("corrected", "published")[seed % 2])
    assert 2 <= result.offered[-1] <= min(len(np.unique(points, axis=0)), len(points) - 1)
    assert all(min(result.sizes(c)) > 0 for c in result.partitions)
    assert (np.diff(list(result.within.values())) < 0).all()
    assert all(0 <= value <= 1 for values in result.stability.values() for value in values)
    json.dumps(result.summary(), allow_nan=False)


def test_a_few_unusual_drawings_among_very_many_are_found():
    points = np.random.default_rng(0).normal(size=(30_000, 2)) * [1, 0.01]
    points[:4, 1] += 200
    result = run({"position_x": points[:, 0], "position_y": points[:, 1]}, ["position"], clusters=2)
    assert np.flatnonzero(result.labels == 2).tolist() == [0, 1, 2, 3]
    assert result.stability[2] == pytest.approx([1, 1])


def test_the_default_finds_planted_clusters_and_calls_them_distinct():
    rng = np.random.default_rng(0)
    found = distinct = 0
    for trial in range(30):
        clusters = 2 + trial % 6
        points, labels = planted(rng, clusters, rng.integers(2, 14), (100, 200, 400, 700, 1211)[trial % 5], gap=10)
        result = limner.cluster(as_form(points), blocks=["form"])
        found += result.clusters == clusters and adjusted_rand_score(labels, result.labels) > 0.95
        distinct += result.verdicts[clusters] == "distinct groups"
        assert {result.verdicts[c] for c in range(clusters + 1, 11)} == {"slices of a continuum"}
    assert found >= 27
    assert distinct >= 27


@pytest.mark.parametrize("noise", ["normal", "uniform", "lognormal"])
@pytest.mark.parametrize("shape", [(100, 1), (100, 2), (300, 5), (1211, 2), (400, 13), (60, 200)])
def test_noise_is_slices_of_a_continuum_at_every_number_of_clusters(noise, shape):
    points = getattr(np.random.default_rng(shape), noise)(size=shape)
    assert set(limner.cluster(as_form(points), blocks=["form"]).verdicts.values()) == {"slices of a continuum"}


def test_planted_clusters_are_stable_and_arbitrary_cuts_of_a_ball_are_not():
    rng = np.random.default_rng(1)
    groups = limner.cluster(as_form(planted(rng, 4, 5, 400)[0]), blocks=["form"], max_clusters=4)
    ball = limner.cluster(as_form(rng.normal(size=(400, 8))), blocks=["form"], max_clusters=4)
    assert min(groups.stability[4]) > 0.95
    assert max(ball.stability[4]) < 0.6


@pytest.fixture(scope="module")
def with_gaps():
    columns = drawing_like(40).columns
    columns["gravity_x"][[3, 9]] = np.nan
    return run(columns)


def test_bytes_give_back_the_same_run(with_gaps):
    again = Clustering.from_bytes(with_gaps.to_bytes())
    np.testing.assert_equal(vars(again), vars(with_gaps))


def test_erasing_drawings_drops_their_rows_and_changes_nothing_else(with_gaps):
    erased = Clustering.from_bytes(with_gaps.without([0, 3, 20]).to_bytes())
    kept = ~np.isin(with_gaps.rows, [0, 20])
    expected = vars(with_gaps) | {
        "rows": with_gaps.rows[kept],
        "left_out": {9: "Gravity: blank sheet"},
        "coordinates": with_gaps.coordinates[kept],
        "partitions": {c: labels[kept] for c, labels in with_gaps.partitions.items()},
        "features": {name: values[kept] for name, values in with_gaps.features.items()},
    }
    np.testing.assert_equal(vars(erased), expected)


def test_progress_rises_from_nothing_to_all():
    seen = []
    cluster(drawing_like(30), RunSettings.parse({"blocks": ["colour"]}), progress=lambda done, _: seen.append(done))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)
