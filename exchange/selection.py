"""What one export covers: its drawings, what they are called, and their submitted annotations."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import batched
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

BATCH_DRAWINGS = 250


class Picture(NamedTuple):
    """What an export needs to know about a drawing."""

    id: int
    name: str
    code: str
    sha256: str
    width: int
    height: int
    stored_edits: dict[str, Any]
    excluded: bool

    @property
    def edits(self) -> Edits:
        return Edits.from_stored(self.stored_edits, self.width, self.height)

    @property
    def identity(self) -> dict[str, Any]:
        """What an import needs to find the drawing again, and to put marks back on its original."""
        size = {"image_width": self.width, "image_height": self.height}
        return {"drawing": self.name, "code": self.code, "sha256": self.sha256, **size, "edits": self.stored_edits}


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


def recoded(values: Iterable[Any], prefix: str) -> dict[Any, str]:
    """A code for each value, in an order that tells nothing and differs from one export to the next."""
    distinct = list(set(values) - {None})
    random.SystemRandom().shuffle(distinct)
    return {value: f"{prefix}_{number}" for number, value in enumerate(distinct, 1)}


@dataclass
class Selection:
    access: Access
    conditions: Mapping[str, Any] = field(default_factory=dict)
    raters: str = "all"
    from_task: str = ""
    images: bool = False
    recipe: Recipe = DEFAULT_RECIPE
    blocks: Sequence[str] = ()
    main_figure: str = ""
    deidentified: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    """What the format could not hold, counted by reason while it is written."""

    @property
    def notes(self) -> list[str]:
        return [f"{reason}: {count:,} left out." for reason, count in self.left_out.items() if count]

    @property
    def study(self) -> Study:
        return self.access.study

    def drawings(self) -> DrawingQuerySet:
        drawings = filter_drawings(self.access, Drawing.objects.visible_to(self.access).fronts(), self.conditions)
        # The order of import follows the file names, and so the schools and the children.
        return drawings.in_analysis().order_by("code") if self.deidentified else drawings

    def annotations(self) -> AnnotationQuerySet:
        return self._chosen(Annotation.objects.filter(drawing__in=self.drawings().values("pk")), self.from_task)

    def _chosen(self, annotations: AnnotationQuerySet, task: str) -> AnnotationQuerySet:
        annotations = annotations.filter(task__slug=task) if task else annotations
        return annotations.counted() if self.raters == "counted" else annotations.submitted()

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.code: item for item in self.study.items.all()}

    @cached_property
    def annotators(self) -> dict[int, str]:
        names = dict(self.study.raters.values_list("id", "name"))
        return recoded(names, "rater") if self.deidentified else names

    @cached_property
    def pictures(self) -> dict[int, Picture]:
        """Read once, so that every part of an export covers the same drawings."""
        facts = ("code", "sha256", "width", "height", "stored_edits")
        rows: list[Any] = list(self.drawings().values_list("id", "exclusion", *facts))
        names = {row[0]: row[2] for row in rows} if self.deidentified else names_in(self.study)
        return {
            row[0]: Picture._make((row[0], names[row[0]], *row[2:], bool(row[1]))) for row in rows if row[0] in names
        }

    def submissions(self) -> Iterator[Submission]:
        return (done for group in self.by_drawing(self.from_task) for done in group)

    def by_drawing(self, task: str) -> Iterator[list[Submission]]:
        """Each annotated drawing's annotations. Short queries keep memory flat, and no cursor open between pieces."""
        for pictures in batched(self.pictures.values(), BATCH_DRAWINGS):
            batch: dict[int, list[Any]] = {picture.id: [] for picture in pictures}
            for drawing, *row in _rows(self._chosen(Annotation.objects.filter(drawing__in=list(batch)), task)):
                batch[drawing].append(row)
            # A rater or an item may be newer than the export.
            self.items.update((item.code, item) for item in self.study.items.exclude(code__in=self.items))
            for pk, name in self.study.raters.exclude(pk__in=self.annotators).values_list("id", "name"):
                self.annotators[pk] = f"rater_{len(self.annotators) + 1}" if self.deidentified else name
            yield from ([self._submission(drawing, *row) for row in rows] for drawing, rows in batch.items() if rows)

    def _submission(
        self, drawing: int, task: str, rater: int, counted: bool, marks: str, answers: str, *rest: Any
    ) -> Submission:
        picture, annotator = self.pictures[drawing], self.annotators[rater]
        return Submission(picture, task, annotator, counted, orjson.loads(marks), orjson.loads(answers), *rest)


def _rows(annotations: AnnotationQuerySet) -> Iterable[tuple[Any, ...]]:
    return annotations.order_by("task", "id").values_list(
        *("drawing", "task__slug", "rater"),
        Exists(Annotation.objects.counted().filter(pk=OuterRef("pk"))),
        # Django's own JSON decoding would take most of the time.
        *(Cast("submitted_marks", TextField()), Cast("submitted_answers", TextField())),
        *("is_adjudication", "last_submitted", "seconds", "flagged", "comment"),
    )
