"""Classifiers against known truth: planted signals, shuffled labels, leaks, and scikit-learn's ridge."""

import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner

import limner
from limner.complexity import SUBSETS
from limner.feature_table import FeatureTable
from limner.learning import Model, Settings, kernels, learn_preference
from limner.learning.preference import Item
from limner.learning.scores import accuracy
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
    assert result.splits == {"best": 10, "paper": 30}[model]
    matrix, labels = planted(seed=1)
    guesses = Model.from_bytes(result.model.to_bytes()).predict(table_of(matrix))
    assert np.mean([guesses[row][0] == str(label) for row, label in enumerate(labels)]) > 0.85


@pytest.mark.parametrize("model", ["best", "paper"])
def test_shuffled_labels_score_at_chance(model):
    matrix, labels = planted(120)
    score = classify(matrix, np.random.default_rng(1).permutation(labels), model=model).balanced_accuracy
    assert score.low < 1 / 3 < score.high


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


def test_the_closed_form_equals_refitting_without_each_group(monkeypatch):
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

    monkeypatch.setattr(kernels, "PENALTIES", [3.0])
    (matrix, labels), groups = planted(40), np.random.default_rng(0).integers(9, size=40)
    basis, strengths, _ = kernels._axes(matrix)
    found = kernels._ridge(basis, strengths, np.eye(3)[labels], kernels._batches(groups))[1]
    ridge = Ridge(3.0, fit_intercept=False)
    assert found == pytest.approx(
        cross_val_predict(ridge, matrix, np.eye(3)[labels], groups=groups, cv=LeaveOneGroupOut())
    )


def test_a_large_study_learns_from_landmarks(monkeypatch):
    monkeypatch.setattr(kernels, "MOST_LANDMARKS", 40)
    assert classify(*planted()).accuracy.value > 0.85


def test_intervals_are_wilsons_and_widen_for_alike_drawings():
    right = (np.arange(1000) < 800).astype(float)
    assert accuracy(right, np.arange(1000)) == pytest.approx((0.8, 0.7741, 0.8236), abs=2e-4)
    assert accuracy(right, np.arange(1000) // 50).low < 0.6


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
