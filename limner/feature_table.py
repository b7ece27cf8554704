"""The feature table: one row per drawing, as `limner features` writes it and `limner cluster` reads it."""

from __future__ import annotations  # or inspect.signature fails on what is imported only for types

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from limner.blocks import BLOCKS
from limner.errors import InputError
from limner.recipes import RECIPES, Recipe

if TYPE_CHECKING:
    import pandas as pd

NAMED_FEATURES = tuple(name for block in BLOCKS.values() for name in (*block.columns, *block.extras))
SCANNER = ("width", "height", "dpi", "paper_tone")
"""These describe the scan and not the drawing, so they are no features. A classification checks what they give away."""
KNOWN_COLUMNS = ("drawing", "recipe", *NAMED_FEATURES, *SCANNER)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Features of N drawings.

    `columns` maps each feature to N floats, NaN where missing. `text` holds every other column, such as `id` or
    `country`, with "" where unknown. `recipe` is the one that the features were measured by, if known.
    """

    drawings: list[str]
    columns: dict[str, np.ndarray]
    recipe: Recipe | None = None
    text: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", {name: np.asarray(cells, float) for name, cells in self.columns.items()})
        for name, cells in (self.columns | self.text).items():
            if len(cells) != len(self):
                raise InputError(f"The column “{name}” has {len(cells)} values for {len(self)} drawings.")

    def __len__(self) -> int:
        return len(self.drawings)

    def __repr__(self) -> str:
        return f"<FeatureTable: {len(self)} drawings, {len(self.columns)} features, recipe {self.recipe}>"

    @classmethod
    def of(cls, features: FeatureTable | pd.DataFrame | Path | str) -> FeatureTable:
        """A feature table from whichever form it comes in."""
        if isinstance(features, FeatureTable):
            return features
        if isinstance(features, Path | str):
            return cls.read(features)
        if not hasattr(features, "columns"):
            raise InputError(f"Give a FeatureTable, a DataFrame or a table’s path, not a {type(features).__name__}.")
        return cls.from_dataframe(features)

    @classmethod
    def read(cls, path: Path | str) -> FeatureTable:
        """Read a CSV file or a spreadsheet. It needs a `drawing` column."""
        from limner.tables import read_table

        table = read_table(Path(path).expanduser(), expect=KNOWN_COLUMNS)
        # Headers that were retyped, such as “Gravity X”, get their usual names back.
        usual = {table.find(name): name for name in KNOWN_COLUMNS}
        names = {header: usual.get(header) or _usual_prefix(header) for header in table.header}
        if "drawing" not in names.values() and not any(map(is_feature, names.values())):
            raise InputError(
                "This is not a table of features. Make one with `limner features`, or export drawings.csv."
            )
        if "drawing" not in names.values():
            raise InputError("The table has no “drawing” column. Add one that names each row's drawing.")
        if "" in (drawings := table.column("drawing")):
            raise InputError(f"Line {table.line(drawings.index(''))} has no “drawing”. Name it, or remove the row.")
        return cls._from_columns(
            {name: table.numbers(header) for header, name in names.items() if is_feature(name)},
            {name: table.column(header) for header, name in names.items() if not is_feature(name)},
        )

    def write_csv(self, path: Path | str) -> None:
        """Write the table so that `read` gives back exactly the same numbers."""
        from limner.tables import write_csv

        target = Path(path).expanduser()
        target.parent.mkdir(parents=True, exist_ok=True)
        columns = self._with_text({name: _cells(values) for name, values in self.columns.items()})
        write_csv(target, list(columns), zip(*columns.values(), strict=True))

    @classmethod
    def from_dataframe(cls, frame: pd.DataFrame) -> FeatureTable:
        """Take the columns of a feature table from pandas. With no `drawing` column, the index names the drawings."""
        if frame.columns.has_duplicates:
            raise InputError(f"The table has two columns called “{frame.columns[frame.columns.duplicated()][0]}”.")
        features, text = {}, {"drawing": [str(label) for label in frame.index]}
        for label, series in frame.items():
            if is_feature(str(label)):
                features[str(label)] = _numbers(series)
            else:
                # pandas holds whole numbers as floats once one is missing; grade 3 must not become "3.0".
                text[str(label)] = series.convert_dtypes().astype("string").fillna("").tolist()
        return cls._from_columns(features, text)

    def to_dataframe(self) -> pd.DataFrame:
        """The same columns as the CSV file has."""
        import pandas as pd

        frame = pd.DataFrame(self._with_text(self.columns))
        for name in self.text.keys() & SCANNER:
            with suppress(ValueError):
                frame[name] = pd.to_numeric(frame[name])
        return frame

    @classmethod
    def _from_columns(cls, features: dict[str, np.ndarray], text: dict[str, list[str]]) -> FeatureTable:
        drawings, recipe = text.pop("drawing"), _single_recipe(text.pop("recipe", []))
        return cls(drawings, features, recipe, text)

    def _with_text(self, features: dict[str, Any]) -> dict[str, Any]:
        leading = {name: cells for name, cells in self.text.items() if name not in SCANNER}
        recipe = {"recipe": [self.recipe] * len(self)} if self.recipe else {}
        return {"drawing": self.drawings} | leading | recipe | features | self.text


def is_feature(column: str) -> bool:
    return column in NAMED_FEATURES or any(column in block.columns_in([column]) for block in BLOCKS.values())


def _usual_prefix(header: str) -> str:
    prefix, underscore, rest = header.partition("_")
    name = prefix.lower() + underscore + rest
    return name if is_feature(name) else header


def _cells(values: np.ndarray) -> list[float | None]:
    return [None if value != value else int(value) if value.is_integer() else value for value in values.tolist()]


def _numbers(series: pd.Series) -> np.ndarray:
    import pandas as pd

    numbers = pd.to_numeric(series, errors="coerce")
    for row, cell in series[numbers.isna() & series.notna()].items():
        if str(cell).strip():
            raise InputError(f"Row {row} has “{cell}” in the column “{series.name}”, which must hold numbers.")
    return numbers.to_numpy(float, na_value=np.nan)


def _single_recipe(cells: list[str]) -> Recipe | None:
    named = {cell.strip().lower() for cell in set(cells)} - {""}
    if unknown := sorted(named - set(RECIPES)):
        raise InputError(f"The “recipe” column says “{unknown[0]}”. It must be {' or '.join(RECIPES)}.", "recipe")
    if len(named) > 1:
        raise InputError(
            "The table mixes the corrected and published recipes, whose features cannot be compared. "
            "Measure all the drawings by one recipe.",
            "recipe",
        )
    return next((recipe for recipe in RECIPES if recipe in named), None)
