"""Learning which of two images is preferred, and scoring that on items that were held out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from limner.errors import InputError
from limner.feature_table import FeatureTable
from limner.learning.classification import Progress
from limner.learning.duplicates import duplicate_pairs, joined
from limner.learning.inputs import chosen_columns, incomplete, matrix_of, views_of
from limner.learning.kernels import fit_kernels, kernel_probabilities
from limner.learning.network import fit_network, network_probabilities
from limner.learning.scores import Score, accuracy
from limner.learning.settings import Settings
from limner.learning.splits import folds
from limner.learning.units import Units

FOLDS, HIDDEN_UNITS = 20, 5
FEWEST_ITEMS, FEWEST_GROUPS = 10, 3


class Item(NamedTuple):
    rows: Sequence[int]
    """Two or three rows of the feature table."""
    key: int
    """The place among them of the preferred one."""
    principle: str = ""


@dataclass(frozen=True, eq=False)
class Preference:
    """The arrays follow `used`, which are places in the list of items."""

    settings: Settings
    used: list[int]
    left_out: dict[int, str]
    groups: np.ndarray
    splits: int
    inputs: int
    pairs: int
    chosen: np.ndarray
    """The place of the image that won, by a model that had not seen the item."""
    confidence: np.ndarray
    per_pair: Score
    per_item: Score
    chance: float
    """Per item. Per pair it is a half."""
    by_principle: dict[str, tuple[int, Score]]

    def summary(self) -> dict[str, Any]:
        return {
            **self.per_item.named("accuracy"),
            **self.per_pair.named("pair_accuracy"),
            "chance": self.chance,
            "principles": [
                {"principle": name, "count": count, **score.named("accuracy")}
                for name, (count, score) in self.by_principle.items()
            ],
            "items": len(self.used),
            "pairs": self.pairs,
            "groups": int(self.groups.max() + 1),
            "splits": self.splits,
            "inputs": self.inputs,
            "left_out": dict(Counter(self.left_out.values()).most_common()),
            "settings": self.settings.as_dict(),
        }


def learn_preference(
    table: FeatureTable,
    items: Sequence[Item],
    settings: Settings,
    *,
    units: Units | None = None,
    progress: Progress = lambda done, step: None,
) -> Preference:
    """Twenty folds of items. Pairs are shown in both orders. Items that share a picture or a unit share a fold."""
    blocks = chosen_columns(table, settings)
    columns, gaps = [column for names in blocks.values() for column in names], incomplete(table, blocks)
    left_out = {index: gaps[row] for index, item in enumerate(items) for row in item.rows if row in gaps}
    used = [index for index in range(len(items)) if index not in left_out]
    kept = [items[index] for index in used]
    if len(kept) < FEWEST_ITEMS:
        raise InputError(f"A preference run needs at least {FEWEST_ITEMS} items with features, and has {len(kept)}.")
    (groups, copies), rng = _groups(table, kept, units), np.random.default_rng(settings.seed)
    matrix, keys = matrix_of(table, columns), np.array([item.key for item in kept])
    # Every ordered pair is judged. Only those with the preferred image have a right answer, to train on and to score.
    owner, left, right, left_row, right_row = np.array(
        [
            (index, one, other, item.rows[one], item.rows[other])
            for index, item in enumerate(kept)
            for one, other in permutations(range(len(item.rows)), 2)
        ]
    ).T
    winner = (right == keys[owner]).astype(int)
    keyed, left_wins = (left == keys[owner]) | (right == keys[owner]), np.empty(len(owner))
    sides = (views_of(matrix[rows], columns) for rows in (left_row, right_row))
    both = np.hstack([matrix[left_row], matrix[right_row]])
    differences = [one - other for one, other in zip(*sides, strict=True)]
    splits = list(folds(np.zeros(len(kept), int), groups, copies, FOLDS, rng))
    with threadpool_limits(1):
        for done, (train_items, test_items) in enumerate(splits):
            progress(done / len(splits), f"Training and testing: fold {done + 1} of {len(splits)}")
            train, test = np.isin(owner, train_items) & keyed, np.isin(owner, test_items)
            if settings.model == "paper":
                arrays = fit_network(both[train], winner[train], groups[owner[train]], 2, HIDDEN_UNITS, rng)
                left_wins[test] = network_probabilities(arrays, both[test])[:, 0]
            else:
                arrays = fit_kernels([view[train] for view in differences], winner[train], groups[owner[train]], 2, rng)
                left_wins[test] = kernel_probabilities(arrays, [view[test] for view in differences])[:, 0]

    sizes, wins = np.array([len(item.rows) for item in kept]), np.zeros((len(kept), 3))
    np.add.at(wins, (owner, left), left_wins)
    np.add.at(wins, (owner, right), 1 - left_wins)
    # Lots settle ties, or a table that lists the preferred image first would win them all.
    chosen = (wins + rng.uniform(0, 1e-9, wins.shape)).argmax(axis=1)
    hits, principles = (chosen == keys).astype(float), np.array([item.principle for item in kept])
    among = {name: principles == name for name in sorted(set(principles.tolist())) if name}
    pair_hits = ((left_wins < 0.5) == winner)[keyed].astype(float)
    return Preference(
        settings=settings,
        used=used,
        left_out=left_out,
        groups=groups,
        splits=len(splits),
        inputs=len(columns),
        pairs=len(pair_hits) // 2,
        chosen=chosen,
        confidence=wins.max(axis=1) / (2 * (sizes - 1)),
        # A pair's two orders are one observation.
        per_pair=_per_pair(pair_hits, (owner * 3 + left + right - keys[owner])[keyed], groups),
        per_item=accuracy(hits, groups),
        chance=float((1 / sizes).mean()),
        by_principle={name: (int(rows.sum()), accuracy(hits[rows], groups[rows])) for name, rows in among.items()},
    )


def _per_pair(hits: np.ndarray, pair_ids: np.ndarray, groups: np.ndarray) -> Score:
    ids, pair = np.unique(pair_ids, return_inverse=True)
    return accuracy(np.bincount(pair, hits) / 2, groups[ids // 3])


def _linked(ids: np.ndarray, items: Sequence[Item], pairs: np.ndarray) -> np.ndarray:
    """A number for each item, shared by those whose rows have an id in common or are paired."""
    links = np.array([(item.rows[0], row) for item in items for row in item.rows])
    return np.unique(joined(ids, np.vstack([links, pairs]))[[item.rows[0] for item in items]], return_inverse=True)[1]


def _groups(table: FeatureTable, items: Sequence[Item], units: Units | None) -> tuple[np.ndarray, np.ndarray]:
    """Each item's group, and its set of items with duplicate pictures."""
    rows = np.arange(len(table))
    pairs = duplicate_pairs(table, rows)
    copies = _linked(rows, items, pairs)
    groups = _linked(np.where(units.ids < 0, -1 - rows, units.ids), items, pairs[:0]) if units else copies
    if groups.max() + 1 < FEWEST_GROUPS:
        shared = f"drawings or a “{units.level}”" if units else "drawings or duplicates"
        raise InputError(
            f"The items cannot be split into training and testing: they share {shared}, which link them into fewer "
            f"than {FEWEST_GROUPS} separate sets. Add items that are made of other drawings."
        )
    return groups, copies
