"""What one export covers: its drawings, what they are called, and their submitted annotations."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import orjson
from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast

from annotation.models import Annotation, AnnotationQuerySet, Item
from drawings.models import Drawing, DrawingQuerySet
from drawings.variables import filter_drawings
from limner.edits import Edits, Mark
from limner.names import drawing_names
from limner.recipes import DEFAULT_RECIPE, Recipe
from studies.access import Access
from studies.models import Study

RATERS = {"all": "Every rater’s", "counted": "Only those that count"}


class Picture(NamedTuple):
    """What an export needs to know about a drawing."""

    id: int
    name: str
    code: str
    width: int
    height: int
    stored_edits: dict[str, Any]
    excluded: bool

    @property
    def edits(self) -> Edits:
        return Edits.from_stored(self.stored_edits, self.width, self.height)


class Submission(NamedTuple):
    """An annotation as it was last submitted."""

    picture: Picture
    task: str
    annotator: str
    counted: bool
    marks: list[Mark]
    answers: dict[str, Any]
    adjudication: bool
    submitted: datetime
    seconds: float
    flagged: bool
    comment: str


def names_in(study: Study) -> dict[int, str]:
    """The `drawing` column, by id. It is worked out over the whole study, so that no filter changes a name."""
    fronts = list(Drawing.objects.filter(study=study).fronts().values_list("id", "file_name", "page"))
    return dict(zip((row[0] for row in fronts), drawing_names(row[1:] for row in fronts), strict=True))


@dataclass
class Selection:
    access: Access
    conditions: Mapping[str, Any] = field(default_factory=dict)
    raters: str = "all"
    from_task: str = ""
    images: bool = False
    recipe: Recipe = DEFAULT_RECIPE
    main_figure: str = ""
    deidentified: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    """What the format could not hold, counted by reason while it is written."""

    @property
    def study(self) -> Study:
        return self.access.study

    def drawings(self) -> DrawingQuerySet:
        drawings = filter_drawings(self.access, Drawing.objects.visible_to(self.access).fronts(), self.conditions)
        # The order of import follows the file names, and so the schools and the children.
        return drawings.in_analysis().order_by("code") if self.deidentified else drawings

    def annotations(self) -> AnnotationQuerySet:
        annotations = Annotation.objects.filter(drawing__in=self.drawings().values("pk"))
        if self.from_task:
            annotations = annotations.filter(task__slug=self.from_task)
        return annotations.counted() if self.raters == "counted" else annotations.submitted()

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.code: item for item in self.study.items.all()}

    @cached_property
    def pictures(self) -> dict[int, Picture]:
        """Read once, so that every part of an export covers the same drawings."""
        rows = list(self.drawings().values_list("id", "code", "width", "height", "stored_edits", "exclusion"))
        names = {row[0]: row[1] for row in rows} if self.deidentified else names_in(self.study)
        return {pk: Picture(pk, names[pk], *facts, bool(reason)) for pk, *facts, reason in rows if pk in names}

    def submissions(self) -> Iterator[Submission]:
        """Drawing by drawing, a few hundred in memory at a time."""
        pictures = self.pictures
        order = "drawing__code" if self.deidentified else "drawing"
        rows = (
            self.annotations()
            .order_by(order, "task", "id")
            .values_list(
                *("drawing", "task__slug", "rater__name"),
                Exists(Annotation.objects.counted().filter(pk=OuterRef("pk"))),
                # Django's own JSON decoding would take most of the time.
                *(Cast("submitted_marks", TextField()), Cast("submitted_answers", TextField())),
                *("is_adjudication", "last_submitted", "seconds", "flagged", "comment"),
            )
        )
        for drawing, task, rater, counted, marks, answers, *rest in rows.iterator(200):
            if picture := pictures.get(drawing):
                yield Submission(picture, task, rater, counted, orjson.loads(marks), orjson.loads(answers), *rest)
