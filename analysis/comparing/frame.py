"""The drawings that a question is about, with every variable that they can be compared by."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.db.models import F
from django.utils.text import capfirst

from analysis.comparing.question import Question
from analysis.features import read_features
from analysis.variable_values import values_in_analysis
from drawings.models import Variable
from drawings.variables import AGE, in_order, read_variables, value_label, variables_for
from limner.edits import Edits
from limner.errors import InputError
from limner.statistics import Column
from limner.statistics.columns import MOST_VALUES
from studies.access import Access

SCANNER = {"scan.dpi": "Resolution (dpi)", "scan.megapixels": "Image size (megapixels)", "scan.paper": "Paper tone"}
AS_GROUPS = ":groups"
"""After the key of a numeric variable, this makes each of its values a group."""
MOST_GROUPS = 40


def variable_choices(access: Access) -> tuple[dict[str, str], dict[str, list[Any]]]:
    """What this member can compare by, as labels by key; and the values of each variable that has few of them."""
    variables, labels, few = variables_for(access), {}, {}
    taken = values_in_analysis(access, variables)
    for variable in variables:
        values = taken[variable.key]
        count, numeric = len(values - {None}), variable.type == Variable.Type.NUMBER
        if 0 < count <= MOST_GROUPS:
            few[variable.key] = in_order(variable.key, values)
        if count > 1 and (numeric or count <= MOST_GROUPS):
            labels[variable.key] = variable.label
        if numeric and 2 < count <= MOST_VALUES:
            labels[variable.key + AS_GROUPS] = f"{variable.label}, as groups"
    return labels | SCANNER, few


def value_text(value: Any) -> str:
    """A value as a filter names it."""
    return value_label("", value)


class Frame:
    """It reads every drawing, so make it in a child process. All that it gives is in the order of `ids`."""

    def __init__(self, access: Access, question: Question) -> None:
        self.access, self.question = access, question
        self.drawings = question.drawings(access)
        self.ids: list[int] = list(self.drawings.values_list("id", flat=True))
        self._variables = {variable.key: variable for variable in variables_for(access)}
        self._values: dict[str, list[Any]] = {}

    def lined_up(self, by_id: Mapping[int, Any]) -> list[Any]:
        """Drawings may come and go between queries."""
        return [by_id.get(pk) for pk in self.ids]

    def features(self, block: str) -> dict[str, np.ndarray]:
        found = read_features(self.access.study, self.drawings, [block], self.question.recipe)
        rows = [-1 if row is None else row for row in self.lined_up({pk: row for row, pk in enumerate(found.ids)})]
        return {name: np.append(values, np.nan)[rows] for name, values in found.table.columns.items()}

    def variable(self, name: str, parameter: str = "by", reference: str = "") -> Column:
        key = name.removesuffix(AS_GROUPS)
        if key not in SCANNER and key not in self._variables:
            choices = ", ".join([*self._variables, *SCANNER])
            problem = f"There is no variable called “{key}”." if key else "Name a variable to compare by."
            raise InputError(f"{problem} Choose from {choices}.", parameter)
        label, values = SCANNER.get(key) or capfirst(self._variables[key].label), self._read(key)
        order = in_order(key, set(values) - {None})
        numeric = key in SCANNER or self._variables[key].type == Variable.Type.NUMBER
        if numeric and name == key and len(order) != 2:
            return Column(label, self.numbers(key) + (self._age_spans() / 2 if key == AGE.key else 0))
        if parameter == "by" and len(order) > MOST_GROUPS:
            raise InputError(
                f"{label} has {len(order):,} different values, and at most {MOST_GROUPS} groups can be compared. "
                "Filter to some of them, or choose another variable.",
                parameter,
            )
        order.sort(key=lambda value: value_label(key, value) != reference)
        column = Column.of_groups(label, values, order)
        return Column(label, column.values, "groups", tuple(value_label(key, value) for value in order))

    def numbers(self, key: str) -> np.ndarray:
        return np.array(self._read(key), float)

    def gallery_filter(self, rows: np.ndarray) -> str | None:
        """The query that shows the drawings with these rows' values of the variable, where the gallery can."""
        key = self.question.by.removesuffix(AS_GROUPS)
        if key in SCANNER:
            return None
        values = {self._read(key)[row] for row in np.flatnonzero(rows)}
        wanted = {**self.question.conditions, key: [value_text(value) for value in sorted(values)]}
        return urlencode(wanted, doseq=True) if len(values) <= 100 else None

    @cached_property
    def page_sizes(self) -> np.ndarray:
        """Each drawing's width and height as it is measured."""
        pages = self.drawings.values_list("id", "stored_edits", "width", "height")
        sizes = {pk: Edits.from_stored(edits, width, height).size for pk, edits, width, height in pages}
        return np.array([size or (np.nan, np.nan) for size in self.lined_up(sizes)], float).reshape(-1, 2)

    def _age_spans(self) -> np.ndarray:
        """A child known to be “9 years” old is on average 9½, which matters beside ages known to the month."""
        return np.array(self.lined_up(dict(self.drawings.values_list("id", "age_span"))), float)

    def _read(self, key: str) -> list[Any]:
        if key not in self._values:
            self._values[key] = self.lined_up(self._by_id(key))
        return self._values[key]

    def _by_id(self, key: str) -> dict[int, Any]:
        if key == "scan.dpi":
            return {pk: round(dpi) for pk, dpi in self.drawings.values_list("id", "dpi") if dpi}
        if key == "scan.megapixels":
            return {
                pk: round(pixels / 1e6, 2) for pk, pixels in self.drawings.values_list("id", F("width") * F("height"))
            }
        if key == "scan.paper":
            tones = self.features("paper")["paper_tone"].tolist()
            return {pk: round(tone) for pk, tone in zip(self.ids, tones, strict=True) if tone == tone}
        read = read_variables(self.access.study, self.drawings, [self._variables[key]])
        return dict(zip(read["id"], read[key], strict=True))
