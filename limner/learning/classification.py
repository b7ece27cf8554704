"""Training a classifier, and scoring it on drawings that it has not seen."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from limner.blocks import BLOCKS
from limner.errors import InputError
from limner.feature_table import FeatureTable
from limner.learning.duplicates import duplicate_pairs, joined
from limner.learning.inputs import chosen_columns, families_of, incomplete, matrix_of
from limner.learning.model import Model, fit, probabilities
from limner.learning.network import Arrays
from limner.learning.scores import Score, accuracy
from limner.learning.settings import MOST_CLASSES, Settings
from limner.learning.splits import capped, folds
from limner.learning.units import Units

FEWEST_DRAWINGS, FEWEST_UNITS = 5, 2
PAPER_ROUNDS, FEW_FOLDS, MANY_FOLDS, MANY_FOLDS_UP_TO = 6, 5, 10, 2000
FITS_AT_ONCE = 2  # In a large study each takes up to a gigabyte.
MANY_FOR_A_NETWORK = 4000  # On fewer drawings its time goes to Python, which threads cannot share.
Progress = Callable[[float, str], None]


@dataclass(frozen=True, eq=False, repr=False)
class Classification:
    """The arrays follow `rows`, which are rows of the feature table. Classes are places in `model.classes`."""

    settings: Settings
    model: Model
    """Trained on all the rows, for labelling others."""
    rows: np.ndarray
    left_out: dict[int, str]
    groups: np.ndarray
    """Rows of one group were never on both sides of a split."""
    level: str | None
    """The column whose units were kept whole."""
    duplicates: int
    splits: int
    actual: np.ndarray
    probabilities: np.ndarray
    """N × classes, from a model that had not seen the row."""
    accuracy: Score
    balanced_accuracy: Score
    importance: dict[str, float]
    """The balanced accuracy that is lost when a family's values are swapped for another drawing's."""
    scanner: Score | None
    """The balanced accuracy from resolution and paper tone alone. None where those are unknown or never vary."""

    def __repr__(self) -> str:
        classes = len(self.model.classes)
        return f"<Classification: {len(self.rows)} drawings, {classes} classes, {self.accuracy.value:.1%} right>"

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def summary(self) -> dict[str, Any]:
        count = len(self.model.classes)
        confusion = np.bincount(self.actual * count + self.predicted, minlength=count**2).reshape(count, count)
        return {
            **self.accuracy.named("accuracy"),
            **self.balanced_accuracy.named("balanced_accuracy"),
            "majority_baseline": float(confusion.sum(axis=1).max() / len(self.rows)),
            "chance": 1 / count,
            "classes": self.model.classes,
            "confusion": confusion.tolist(),
            "importance": [{"family": name, "loss": loss} for name, loss in self.importance.items()],
            "scanner": self.scanner and self.scanner.named("balanced_accuracy"),
            "drawings": len(self.rows),
            "groups": int(self.groups.max() + 1),
            "nested": self.level is not None,
            "duplicates": self.duplicates,
            "splits": self.splits,
            "inputs": len(self.model.columns),
            "left_out": dict(Counter(self.left_out.values()).most_common()),
            "settings": self.settings.as_dict(),
        }


def classify(
    table: FeatureTable,
    labels: Sequence[str | None],
    settings: Settings,
    *,
    order: Sequence[str] = (),
    units: Units | None = None,
    scanner: Sequence[np.ndarray] = (),
    excluded: Mapping[int, str] | None = None,
    progress: Progress = lambda done, step: None,
) -> Classification:
    """Predict each row's label. `scanner` holds columns such as the width and the paper tone, NaN where unknown.

    Classes come in `order`, and then alphabetically. Raises `InputError` for classes that cannot be learnt and tested.
    """
    blocks = chosen_columns(table, settings)
    columns = [column for names in blocks.values() for column in names]
    left_out = incomplete(table, blocks) | _unlabelled(labels, settings, units) | dict(excluded or {})
    rows = np.array([row for row in range(len(table)) if row not in left_out], int)
    classes = _classes([str(labels[row]) for row in rows], order, left_out)
    actual, matrix = np.array([classes.index(str(labels[row])) for row in rows]), matrix_of(table, columns)[rows]
    rng, method = np.random.default_rng(settings.seed), settings.model

    def trained(rows: np.ndarray, rng: np.random.Generator) -> Arrays:
        return fit(method, matrix[rows], columns, actual[rows], groups[rows], len(classes), rng)

    with _threads(FITS_AT_ONCE if method == "best" or len(rows) >= MANY_FOR_A_NETWORK else 1) as pool:
        progress(0, "Looking for duplicates")
        pairs = duplicate_pairs(table, rows)
        copies = joined(rows, pairs)
        groups = np.unique(units.ids[rows], return_inverse=True)[1] if units else copies
        _check_groups(classes, actual, groups, units)
        parts = MANY_FOLDS if method == "best" and len(rows) <= MANY_FOLDS_UP_TO else FEW_FOLDS
        rounds = [
            list(folds(actual, groups, copies, parts, rng)) for _ in range(PAPER_ROUNDS if method == "paper" else 1)
        ]
        splits = [(index, *split) for index, of_round in enumerate(rounds) for split in of_round]
        families = families_of(blocks)
        found = np.empty((len(rounds), len(rows), len(classes)))
        spoilt = {name: np.zeros(len(rows)) for name in families if len(families) > 1}
        trainings = [*(train for _, train, _ in splits), capped(np.arange(len(rows)), rng)]
        fits = pool.map(trained, trainings, rng.spawn(len(trainings)))
        for done, (index, _, test) in enumerate(splits):
            progress(done / (len(splits) + 2), f"Training and testing: split {done + 1} of {len(splits)}")
            arrays = next(fits)
            found[index, test] = probabilities(method, arrays, matrix[test], columns)
            for name, right in spoilt.items():
                swapped, places = matrix[test], np.array(families[name])
                swapped[:, places] = matrix[np.ix_(rng.integers(len(rows), size=len(test)), places)]
                right[test] += probabilities(method, arrays, swapped, columns).argmax(axis=1) == actual[test]
        progress(len(splits) / (len(splits) + 2), "Training on all the drawings, and checking the scanner")
        by_scanner = _scanner_score([values[rows] for values in scanner], actual, groups, rounds[0], rng, pool)
        arrays = next(fits)

    hits = found.argmax(axis=2) == actual
    balanced = accuracy(hits.mean(axis=0), groups, actual)
    losses = {
        name: balanced.value - accuracy(sums / len(rounds), groups, actual).value for name, sums in spoilt.items()
    }
    versions = {name: BLOCKS[name].version for name in blocks}
    return Classification(
        settings=settings,
        model=Model(method, classes, columns, versions, settings.recipe, arrays),
        rows=rows,
        left_out=left_out,
        groups=groups,
        level=units.level if units else None,
        duplicates=len(np.unique(pairs)),
        splits=len(splits),
        actual=actual,
        # The most typical round. A vote among the rounds would do better than the networks that are scored.
        probabilities=found[np.abs(hits.mean(axis=1) - hits.mean()).argmin()],
        accuracy=accuracy(hits.mean(axis=0), groups),
        balanced_accuracy=balanced,
        importance=dict(sorted(losses.items(), key=lambda item: -item[1])),
        scanner=by_scanner,
    )


@contextmanager
def _threads(fits_at_once: int) -> Iterator[Executor]:
    """One thread for each fit gives the same sums everywhere."""
    pool = ThreadPoolExecutor(fits_at_once)
    with threadpool_limits(1):
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def _unlabelled(labels: Sequence[str | None], settings: Settings, units: Units | None) -> dict[int, str]:
    if absent := sorted(set(settings.classes) - set(labels)):
        raise InputError(f"No drawing has the class “{absent[0]}”.", "classes")
    reasons = (
        dict.fromkeys(np.flatnonzero(units.ids < 0).tolist(), "Its unit of the nesting is unknown") if units else {}
    )
    for row, label in enumerate(labels):
        if label is None:
            reasons[row] = "Its class is unknown"
        elif settings.classes and label not in settings.classes:
            reasons[row] = "Its class was not chosen"
    return reasons


def _classes(labels: list[str], order: Sequence[str], left_out: Mapping[int, str]) -> list[str]:
    sizes = Counter(labels)
    reasons = "".join(f" Left out: {count:,} ({reason})." for reason, count in Counter(left_out.values()).items())
    if len(sizes) < 2:
        found = f"There is only one class, “{labels[0]}”" if labels else "No drawing has both a class and features"
        raise InputError(f"{found}. A model needs at least two classes to tell apart.{reasons}", "target")
    if len(sizes) > MOST_CLASSES:
        raise InputError(f"The target has {len(sizes):,} classes, and the limit is {MOST_CLASSES}.", "target")
    if small := [f"“{name}” has {size}" for name, size in sorted(sizes.items()) if size < FEWEST_DRAWINGS]:
        raise InputError(
            f"A class with fewer than {FEWEST_DRAWINGS} drawings is too small to split into training and testing: "
            f"{', '.join(small)}. Add drawings, or choose only the other classes.{reasons}",
            "classes",
        )
    return [name for name in dict.fromkeys([*order, *sorted(sizes)]) if name in sizes]


def _check_groups(classes: list[str], actual: np.ndarray, groups: np.ndarray, units: Units | None) -> None:
    for index, name in enumerate(classes):
        if len(np.unique(groups[actual == index])) < FEWEST_UNITS:
            shared = f"share one “{units.level}”" if units else "are duplicates of each other"
            raise InputError(
                f"The class “{name}” cannot be split into training and testing: all its drawings {shared}. "
                "A model could not tell the class from that. Add drawings, or choose only the other classes.",
                "classes",
            )


def _scanner_score(
    facts: list[np.ndarray],
    actual: np.ndarray,
    groups: np.ndarray,
    splits: list[tuple[np.ndarray, np.ndarray]],
    rng: np.random.Generator,
    pool: Executor,
) -> Score | None:
    # An unknown resolution can itself tell a scanner, so it ranks below all the known ones.
    varying = [values for values in (np.nan_to_num(fact, nan=-1) for fact in facts) if np.ptp(values)]
    if not varying:
        return None
    matrix, columns, right = np.column_stack(varying), ["scanner"] * len(varying), np.zeros(len(actual))

    def score(split: tuple[np.ndarray, np.ndarray], rng: np.random.Generator) -> None:
        train, test = split
        arrays = fit("best", matrix[train], columns, actual[train], groups[train], actual.max() + 1, rng)
        right[test] = probabilities("best", arrays, matrix[test], columns).argmax(axis=1) == actual[test]

    list(pool.map(score, splits, rng.spawn(len(splits))))
    return accuracy(right, groups, actual)
