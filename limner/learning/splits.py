"""Dealing groups of rows into folds."""

from collections.abc import Iterator

import numpy as np

from limner.errors import InputError

MOST_TRAINING_ROWS = 20_000


def deal(labels: np.ndarray, groups: np.ndarray, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's part. A group stays whole, and goes to the part that most lacks its classes."""
    _, group_of = np.unique(groups, return_inverse=True)
    counts = np.zeros((group_of.max() + 1, labels.max() + 1))
    np.add.at(counts, (group_of, labels), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    filled, part_of = np.zeros((parts, counts.shape[1])), np.empty(len(counts), int)
    # Large groups go first, so that small ones can even things out; the jitter makes each deal another.
    for group in np.argsort(-counts.sum(axis=1) * rng.uniform(0.5, 1, len(counts))).tolist():
        part_of[group] = part = (filled @ (shares[group] + 1e-9)).argmin()
        filled[part] += shares[group]
    return part_of[group_of]


def folds(
    labels: np.ndarray, groups: np.ndarray, copies: np.ndarray, parts: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training rows and held-out rows. Each row is held out once.

    Rows with one number in `copies` are duplicates. One in another group sits out while its twin is tested: merging
    the groups instead would let a few look-alikes chain all of a study's schools together.
    """
    part_of = deal(labels, groups, parts, rng)
    for part in np.unique(part_of):
        held_out = part_of == part
        train = np.flatnonzero(~np.isin(copies, copies[held_out]))
        if not len(train):
            raise InputError("Nothing is left to train on: the other drawings duplicate those that are held out.")
        yield capped(train, rng), np.flatnonzero(held_out)


def capped(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sample of the rows, where there are so many that training would take hours and gigabytes."""
    return rows if len(rows) <= MOST_TRAINING_ROWS else np.sort(rng.choice(rows, MOST_TRAINING_ROWS, replace=False))
