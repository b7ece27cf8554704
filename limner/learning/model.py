"""A trained model: plain arrays and a few names. Nothing is ever pickled."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import orjson

from limner.blocks import BLOCKS
from limner.errors import InputError
from limner.feature_table import FeatureTable
from limner.learning.inputs import matrix_of, views_of
from limner.learning.kernels import fit_kernels, kernel_probabilities
from limner.learning.network import Arrays, fit_network, network_probabilities

HIDDEN_UNITS = 12
ROWS_AT_ONCE = 5000


def fit(
    method: str,
    matrix: np.ndarray,
    columns: Sequence[str],
    labels: np.ndarray,
    groups: np.ndarray,
    classes: int,
    rng: np.random.Generator,
) -> Arrays:
    if method == "paper":
        return fit_network(matrix, labels, groups, classes, HIDDEN_UNITS, rng)
    return fit_kernels(views_of(matrix, columns), labels, groups, classes, rng)


def probabilities(method: str, arrays: Arrays, matrix: np.ndarray, columns: Sequence[str]) -> np.ndarray:
    if method == "paper":
        return network_probabilities(arrays, matrix)
    parts = (matrix[start : start + ROWS_AT_ONCE] for start in range(0, len(matrix), ROWS_AT_ONCE))
    return np.vstack([kernel_probabilities(arrays, views_of(part, columns)) for part in parts])


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    classes: list[str]
    columns: list[str]
    versions: dict[str, int]
    """Of each block, as it was measured for training."""
    recipe: str
    arrays: Arrays

    def predict(self, table: FeatureTable) -> dict[int, tuple[str, float]]:
        """The predicted class and its confidence, for each row that has all the features."""
        if missing := [column for column in self.columns if column not in table.columns]:
            raise InputError(f"The model needs the feature “{missing[0]}”, which these drawings lack. Train it again.")
        if any(BLOCKS[name].version != version for name, version in self.versions.items()):
            raise InputError("The model’s features are now measured in another way. Train it again.")
        if table.recipe not in (None, self.recipe) and not all(BLOCKS[name].on_request for name in self.versions):
            raise InputError(f"The model learnt from the {self.recipe} recipe, and these features are {table.recipe}.")
        matrix = matrix_of(table, self.columns)
        rows = np.flatnonzero(np.isfinite(matrix).all(axis=1)).tolist()
        if not rows:
            return {}
        found = probabilities(self.method, self.arrays, matrix[rows], self.columns)
        return {row: (self.classes[each.argmax()], float(each.max())) for row, each in zip(rows, found, strict=True)}

    def to_bytes(self) -> bytes:
        facts = {name: value for name, value in vars(self).items() if name != "arrays"}
        archive = BytesIO()
        np.savez(archive, facts=np.frombuffer(orjson.dumps(facts), np.uint8), **self.arrays)  # type: ignore[arg-type]
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        """Safe for a file from anywhere."""
        try:
            with np.load(BytesIO(data), allow_pickle=False) as archive:
                if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.zip.infolist()):
                    raise ValueError("packed")
                arrays = {name: archive[name] for name in archive.files}
            facts = orjson.loads(arrays.pop("facts").tobytes())
            model = cls(**facts, arrays=arrays)
            trial = probabilities(model.method, arrays, np.ones((1, len(model.columns))), model.columns)
            if trial.shape != (1, len(model.classes)) or model.versions.keys() - BLOCKS.keys():
                raise ValueError("inconsistent")
        except (ValueError, TypeError, LookupError, AttributeError, EOFError, MemoryError, zipfile.BadZipFile) as error:
            raise InputError("This is not a model that Limner saved.") from error
        return model
