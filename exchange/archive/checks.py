"""What a row of an uploaded archive must satisfy, beyond its fields' own types. A failed check raises ValueError."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
from django.utils import timezone

from analysis.models import Run, StoredSnapshot
from analysis.snapshots import Inputs
from annotation.models import Annotation, Item, Task
from drawings.models import Drawing, Variable, WaitingRow
from drawings.variables import AGE, STANDARD
from limner.clustering import Clustering
from studies.models import Job, Study

DESCRIBING_FIELDS = {"country", "sex", "age_months", "age_span", "context", "publishable"}


@dataclass
class Restored:
    """The new study, and the new id of each row so far, by model and by its id in the archive."""

    study: Study
    ids: dict[Any, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))

    @cached_property
    def kinds(self) -> dict[str, str]:
        return dict(self.study.items.values_list("code", "kind"))

    @cached_property
    def types(self) -> dict[str, str]:
        return dict(self.study.variables.values_list("key", "type"))


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def drawing(row: Drawing, restored: Restored) -> None:
    # The hash, the format and the stamp of the edits become parts of paths.
    require(re.fullmatch("[0-9a-f]{64}", row.sha256) and re.fullmatch("[A-Z]+", row.format), "its file is misnamed")
    require(re.fullmatch("[0-9a-z]+", row.code), "its neutral id is not one")
    row.set_edits(row.stored_edits)
    edits = row.edits
    require(type(edits.rotation) is int and edits.rotation in (0, 90, 180, 270), "its rotation is no quarter turn")
    for region in (edits.crop, *edits.masks):
        left, top, right, bottom = region.corners
        inside = 0 <= left < right <= row.width and 0 <= top < bottom <= row.height
        require(inside and {*map(type, region.corners)} == {int}, "a crop or a mask lies outside it")
    _values(row.variables, restored)


def _values(variables: dict[str, Any], restored: Restored) -> None:
    for key, value in variables.items():
        wanted = (int, float) if restored.types.get(key) == Variable.Type.NUMBER else (str, int, float)
        require(value is None or isinstance(value, wanted), f"its value of {key} has the wrong type")


def variable(row: Variable, restored: Restored) -> None:
    standard = {known.key for known in (*STANDARD, AGE)} | {"id"}
    require(
        re.fullmatch(r"[^\x00-`{-\x7f][^\x00-/:-^`{-\x7f]*", row.key) and row.key not in standard, "its key is not one"
    )


def waiting_row(row: WaitingRow, restored: Restored) -> None:
    """Its fields are set on a drawing later, so they must not name its study, its file or its back."""
    require(row.fields.keys() <= DESCRIBING_FIELDS, "it sets more than a table can")
    for name, value in row.fields.items():
        column: Any = Drawing._meta.get_field(name)
        if value not in column.empty_values:
            column.clean(value, None)


def item(row: Item, restored: Restored) -> None:
    require(re.fullmatch("#[0-9a-fA-F]{6}", row.colour), "its colour is not one")
    require(all(isinstance(option, str | int | float) for option in row.options + row.former_options), "bad options")


def task(row: Task, restored: Restored) -> None:
    row.unasked(timezone.now())


def annotation(row: Annotation, restored: Restored) -> None:
    earlier = {"marks": [], "answers": {}} if row.independent is None else row.independent
    for mark in row.marks + row.submitted_marks + earlier["marks"]:
        extents = ("width", "height") if "width" in mark or "height" in mark else ()
        require(restored.kinds.get(mark["item"]) in ("box", "point"), "a mark’s item is not in the codebook")
        require(all(type(mark[name]) in (int, float) and mark[name] >= 0 for name in ("x", "y", *extents)), "bad mark")
        require(isinstance(mark.get("id", ""), str) and isinstance(mark.get("comment", ""), str), "bad mark")
    for code, answer in (*row.answers.items(), *row.submitted_answers.items(), *earlier["answers"].items()):
        require(code in restored.kinds and isinstance(answer, str | int | float), "an answer fits no question")
    require((row.first_submitted is None) == (row.last_submitted is None), "its dates disagree")


def run(row: Run, restored: Restored) -> None:
    require(isinstance(row.settings, dict), "its settings are not an object")
    done = {"status": Job.Status.DONE, "progress": 1, "finished": timezone.now()}
    row.job = restored.study.jobs.create(label=row.name, task="", **done)


def snapshot(row: StoredSnapshot, restored: Restored) -> None:
    """It names drawings by id, and an id that was left as it came would be another study's drawing."""
    for data in (bytes(row.inputs), bytes(row.result)):
        with zipfile.ZipFile(BytesIO(data)) as arrays:
            require(all(entry.compress_type == zipfile.ZIP_STORED for entry in arrays.infolist()), "it is packed")
    inputs, result = Inputs.from_bytes(bytes(row.inputs)), Clustering.from_bytes(bytes(row.result))
    drawings = restored.ids[Drawing]
    ids = np.array([pk and drawings[pk] for pk in inputs.ids.tolist()], np.int64)
    require(ids[result.rows].all(), "it holds an erased drawing")
    row.inputs = replace(inputs, ids=ids).to_bytes()
