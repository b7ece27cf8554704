"""Synthetic feature tables for the clustering tests and benchmark."""

import numpy as np

from limner.blocks import BLOCKS
from limner.feature_table import FeatureTable

CHAPTER_BLOCKS = ["colour", "gravity", "entropy", "position", "anthropomorphism"]
PARTS = {"heads": 1, "eyes": 2, "noses": 0.6, "mouths": 0.9, "ears": 0.3, "hair": 0.7, "beard": 0.2, "clothes": 0.8}
PARTS |= {"arms": 1.8, "hands": 1.2, "legs": 1.4, "feet": 1}


def table_of(columns, **options):
    return FeatureTable([f"child-{row}" for row in range(len(next(iter(columns.values()))))], columns, **options)


def drawing_like(rows, seed=0, groups=0):
    """The chapter's 29 columns: skewed, correlated and partly sparse. One continuum, unless `groups` are planted."""
    rng = np.random.default_rng(seed)
    group = rng.integers(groups or 1, size=rows)

    def traits(count):
        noise = rng.normal(size=(rows, count))
        return rng.normal(size=(groups, count))[group] + 0.2 * noise if groups else noise

    def squashed(values):
        return 1 / (1 + np.exp(-values))

    fullness, detail = traits(2).T
    coverage = squashed(fullness - 1)
    crayons = np.exp(1.3 * traits(9) + np.log([16, 6, 13, 19, 10, 10, 0.5, 1, 25]))
    shares = np.column_stack([coverage[:, None] * crayons / crayons.sum(axis=1, keepdims=True), 1 - coverage])
    centre = traits(2)
    parts = rng.poisson(np.exp(0.6 * detail[:, None] + 0.5 * traits(12) + 1.5 * bool(groups)) * list(PARTS.values()))
    values = np.column_stack(
        [
            np.round(shares * 8_699_840),
            squashed(0.4 * centre),
            0.4 * squashed(0.4 * fullness + 0.4 * traits(1)[:, 0]),
            8 * squashed(0.7 * fullness + 0.2 * traits(1)[:, 0] - 0.5),
            squashed(0.5 * centre + 0.5 * traits(2)),
            parts,
            ~parts.any(axis=1),
        ]
    )
    names = [name for block in CHAPTER_BLOCKS for name in BLOCKS[block].columns]
    names += [f"anthropomorphism_{part}" for part in [*PARTS, "none"]]
    return table_of(dict(zip(names, values.T.copy(), strict=True)))


def as_form(points):
    """Any points as a table, under the one block that takes any number of plain columns."""
    return table_of({f"form_{index}": column for index, column in enumerate(np.asarray(points, float).T)})


def planted(rng, clusters, dimensions, rows, gap=8):
    """Round Gaussian clusters of uneven size, the nearest two `gap` standard deviations apart, and their labels."""
    while True:
        centres = rng.uniform(size=(clusters, dimensions))
        distances = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(clusters, 1)]
        if distances.min() > distances.max() / 4:
            break
    shares = rng.uniform(1, 2, clusters)
    labels = rng.choice(clusters, rows, p=shares / shares.sum())
    return centres[labels] * gap / distances.min() + rng.normal(size=(rows, dimensions)), labels
