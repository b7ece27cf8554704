"""Classifiers against known truth: planted signals, shuffled labels, leaks, and scikit-learn's scores."""

import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, confusion_matrix
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

import limner
from limner.blocks import BLOCKS
from limner.complexity import SUBSETS
from limner.feature_table import FeatureTable
from limner.learning import Model, Settings, classification, learn_preference
from limner.learning.inputs import matrix_of
from limner.learning.preference import Item
from limner.learning.scores import accuracy
from limner.learning.splits import deal
from project.cli import main


def table_of(matrix, **text):
    names = [f"d{row}" for row in range(len(matrix))]
    cells = {key: [str(value) for value in values] for key, values in text.items()}
    return FeatureTable(names, dict(zip(SUBSETS[41], matrix.T, strict=True)), "corrected", cells)


def planted(count=90, gap=2.0, seed=0):
    """Three classes that differ in the nine JPEG metrics alone."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 3
    matrix = rng.normal(size=(count, 41))
    matrix[:, :9] += gap * np.tile(np.eye(3), 3)[labels]
    return matrix, labels


def classify(matrix, labels, text=None, **options):
    return limner.classify(table_of(matrix, label=labels, **text or {}), target="label", metrics=41, **options)


@pytest.mark.parametrize("model", ["best", "paper"])
def test_a_planted_signal_is_found_and_labels_new_drawings_after_saving(model):
    result = classify(*planted(), model=model)
    assert result.accuracy.value > 0.85
    assert next(iter(result.importance)) == "JPEG complexity"
    assert repr(result) == f"<Classification: 90 drawings, 3 classes, {result.accuracy.value:.1%} right>"
    assert result.splits == {"best": 10, "paper": 30}[model]
    matrix, labels = planted(seed=1)
    guesses = Model.from_bytes(result.model.to_bytes()).predict(table_of(matrix))
    assert np.mean([guesses[row][0] == str(label) for row, label in enumerate(labels)]) > 0.85


@pytest.mark.parametrize("model", ["best", "paper"])
def test_shuffled_labels_score_at_chance(model):
    matrix, labels = planted(120)
    result = classify(matrix, np.random.default_rng(1).permutation(labels), model=model)
    score = result.balanced_accuracy
    assert score.low < 1 / 3 < score.high
    assert result.accuracy.value == pytest.approx(score.value)


def test_near_duplicates_cannot_give_their_labels_away():
    matrix, labels = planted(60, gap=0)
    copies = matrix + np.random.default_rng(1).normal(0, 0.1, matrix.shape)
    result = classify(np.vstack([matrix, copies]), np.tile(labels, 2))
    assert (result.groups[:60] == result.groups[60:]).all()
    assert result.accuracy.value < 0.5


def test_copies_in_other_schools_neither_leak_nor_merge_the_schools():
    matrix, labels = planted(60, gap=0)
    result = classify(np.vstack([matrix, matrix]), np.tile(labels, 2), {"school": np.arange(120) % 7})
    assert result.summary()["groups"] == 7
    assert result.accuracy.value < 0.5


def test_a_school_column_is_respected_unasked():
    rng, school = np.random.default_rng(0), np.arange(240) // 20
    matrix = rng.normal(size=(12, 41))[school] + rng.normal(size=(240, 41))
    assert classify(matrix, school % 2, {"School ID": school}, groups=[]).accuracy.value > 0.9
    assert classify(matrix, school % 2, {"School ID": school}).accuracy.low < 0.5


def test_two_schools_are_enough_to_learn_from():
    assert classify(*planted(), {"school": np.arange(90) // 45}).accuracy.value > 0.85


def test_training_and_tuning_see_whole_schools_and_never_the_held_out_one(monkeypatch):
    seen, fit = [], classification.fit
    monkeypatch.setattr(classification, "fit", lambda *given: seen.append(np.bincount(given[4])) or fit(*given))
    rows = np.arange(120)
    result = classify(*planted(120), {"child": rows // 2, "school": rows // 20, "dpi": rows})
    assert result.level == "school"
    # Six folds, the model that is kept, and the scanner's six folds.
    assert [sizes[sizes > 0].tolist() for sizes in seen] == [[20] * 5] * 6 + [[20] * 6] + [[20] * 5] * 6


def test_folds_share_each_class_evenly():
    labels = np.repeat([0, 1, 2], [60, 30, 10])
    parts = deal(labels, np.arange(100), 10, np.random.default_rng(0))
    assert (stats.contingency.crosstab(parts, labels).count == [6, 3, 1]).all()


def test_scores_are_scikit_learns_with_intervals_over_the_schools():
    matrix, labels = planted(gap=0.6)
    result = classify(matrix, labels > 0, {"school": np.arange(90) // 9})
    summary, actual, predicted = result.summary(), result.actual, result.predicted
    assert summary["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(actual, predicted))
    assert summary["confusion"] == confusion_matrix(actual, predicted).tolist()
    assert summary["majority_baseline"] == pytest.approx(2 / 3)
    assert result.accuracy == accuracy((actual == predicted) * 1.0, np.arange(90) // 9)


def test_colour_counts_do_not_tell_the_resolution():
    columns = {column: np.array([1.0, 9]) * count for count, column in enumerate(BLOCKS["colour"].columns)}
    assert matrix_of(FeatureTable(["small", "large"], columns), list(columns)) == pytest.approx(
        np.tile(np.arange(10) / 45, (2, 1))
    )


def test_a_scanner_that_follows_the_class_is_noticed():
    matrix, labels = planted(60)
    assert classify(matrix, labels, {"dpi": 100 + 100 * labels}).scanner.value == 1


@pytest.mark.parametrize(
    ("labels", "text", "message"),
    [
        (["a"] * 30, {}, "only one class, “a”"),
        (["a"] * 28 + ["b"] * 2, {}, "too small to split.*“b” has 2"),
        (["a"] * 20 + ["b"] * 10, {"school": np.arange(30) // 10}, "“b” cannot be split.*one “school”"),
    ],
)
def test_classes_that_cannot_be_split_are_named(labels, text, message):
    with pytest.raises(limner.InputError, match=message):
        classify(planted(30)[0], labels, text)


def test_intervals_are_wilsons_and_widen_for_alike_drawings():
    right = (np.arange(1000) < 800).astype(float)
    assert accuracy(right, np.arange(1000)) == pytest.approx((0.8, 0.7741, 0.8236), abs=2e-4)
    assert accuracy(right, np.arange(1000) // 50).low < 0.6


def test_a_nested_interval_is_korn_and_graubards_from_statsmodels_clustered_error():
    school = np.arange(160) // 20
    right = (np.random.default_rng(0).random(160) < 0.5 + school / 16) * 1.0
    error = OLS(right, np.ones(160)).fit(cov_type="cluster", cov_kwds={"groups": school}).bse[0]
    size, alpha = right.var() / error**2, 2 * stats.norm.sf(stats.t.isf(0.025, 7))
    assert accuracy(right, school)[1:] == pytest.approx(proportion_confint(right.mean() * size, size, alpha, "wilson"))


def test_a_pickle_is_never_loaded():
    np.savez(file := io.BytesIO(), facts=np.array([{}], object))
    with pytest.raises(limner.InputError, match="not a model"):
        Model.from_bytes(file.getvalue())


@pytest.mark.parametrize(("gap", "low", "high"), [(2, 0.9, 1), (0, 0.25, 0.7)])
def test_preference_is_learnt_from_the_images_and_not_from_their_order(gap, low, high):
    matrix = np.random.default_rng(0).normal(size=(150, 41))
    matrix[::3, :9] += gap
    items = [Item(range(row, row + (2 if row % 5 else 3)), 0) for row in range(0, 150, 3)]
    result = learn_preference(table_of(matrix), items, Settings.parse({"kind": "preference", "metrics": 41}))
    assert (result.pairs, result.splits, result.chance) == (60, 20, pytest.approx(0.8 / 2 + 0.2 / 3))
    assert low <= result.per_item.value <= high
    assert low <= result.per_pair.value <= high
    # The winner's mean chance against each other image.
    assert 0.5 <= result.confidence.min() <= result.confidence.max() <= 1
    assert result.confidence.mean() >= low


def test_repeated_items_cannot_give_their_key_away():
    matrix = np.tile(np.random.default_rng(0).normal(size=(60, 41)), (2, 1))
    items = [Item((row, row + 1), 0) for row in range(0, 120, 2)]
    result = learn_preference(table_of(matrix), items, Settings.parse({"kind": "preference", "metrics": 41}))
    assert (result.groups[:30] == result.groups[30:]).all()
    assert result.per_item.value < 0.75
    # The 60 pairs, each shown in two orders, are no more than 60 observations.
    assert result.per_pair.high - result.per_pair.low > 0.24


def test_the_command_matches_file_names_and_keeps_children_whole(tmp_path):
    matrix, labels = planted(63)
    table_of(matrix).write_csv(tmp_path / "features.csv")
    lines = [f"d{row}{'.JPG' * (row % 2)};{labels[row] + 4};c{row // 2}" for row in reversed(range(60))]
    (tmp_path / "labels.csv").write_text("\n".join(["File;School grade;Child", *lines]), "utf-16")
    arguments = [tmp_path / "features.csv", "--labels", tmp_path / "labels.csv", "--target", "School grade"]
    outcome = CliRunner().invoke(main, ["classify", *map(str, arguments), "--metrics", "41", "-o", str(tmp_path)])
    assert outcome.exit_code == 0, outcome.output

    def rows(name):
        return list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))

    summary, held_out = json.loads((tmp_path / "summary.json").read_text()), rows("predictions.csv")
    assert (summary["classes"], summary["groups"], summary["grouped_by"]) == (["4", "5", "6"], 30, "child")
    assert summary["accuracy"] == pytest.approx(np.mean([row["actual"] == row["predicted"] for row in held_out]))
    assert summary["balanced_accuracy"] > 0.8
    assert [row["drawing"] for row in rows("new_predictions.csv")] == ["d60", "d61", "d62"]
