"""What an import would change. Making the plan changes nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import batched
from typing import Any, Literal

from django.conf import settings
from django.utils.text import slugify

from annotation.models import Annotation, Item
from annotation.raters import MAX_NAME
from annotation.validation import MAX_SECONDS, MAX_TEXT
from drawings.models import Drawing
from exchange.importing.labels import Mapped, map_labels, option_for
from exchange.importing.placing import find_drawings, on_original
from exchange.readers.records import Label, Reading, Record, Shape
from limner.edits import Mark
from limner.errors import InputError
from studies.models import Study

IMPORTED = "Imported"
SAME = 0.01  # pixels
BATCH = 500


@dataclass(frozen=True)
class Choices:
    annotator: str = ""
    """Who gets the credit, unless the files name several annotators."""
    task: str = ""
    """A task's short name or its name. One that the study lacks is made."""
    labels: Mapping[str, str] = field(default_factory=dict)
    replace: bool = False


@dataclass
class Step:
    """One annotation to save."""

    drawing: Drawing
    task: str
    annotator: str
    record: Record
    body: dict[str, Any]
    outcome: Literal["new", "unchanged", "replaced", "conflicting"] = "new"

    @property
    def key(self) -> tuple[int, str, str | None]:
        """A drawing has one adjudication in a task, whoever made it."""
        return self.drawing.pk, self.task, None if self.record.adjudication else self.annotator


@dataclass
class Plan:
    reading: Reading
    labels: list[Mapped]
    tasks: dict[str, str]
    """Names by short name."""
    steps: list[Step]

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if step.outcome in ("new", "replaced")]

    def items_by_task(self) -> dict[str, set[str]]:
        """The codes that each task must offer."""
        declared = {each.item.code for each in self.labels if each.item and each.label in self.reading.declared}
        used: dict[str, set[str]] = {}
        for step in self.changes:
            codes = used.setdefault(step.task, set(declared))
            codes.update((mark["item"] for mark in step.body.get("marks", ())), step.body.get("answers", ()))
        return used


def make_plan(study: Study, reading: Reading, choices: Choices) -> Plan:
    placed = list(_placed(study, reading))
    counts = Counter(shape.label for _, _, shapes in placed for shape in shapes)
    counts.update(label for record, _, _ in placed for label in record.answers or ())
    # A label of drawings that were not found can still be mapped, and no item is made for it.
    counts.update(dict.fromkeys((shape.label for record in reading.records for shape in record.shapes or ()), 0))
    counts.update(dict.fromkeys(reading.declared, 0))
    labels = map_labels(study, reading, counts, choices.labels)
    items = {each.label: each.item for each in labels}
    tasks = _tasks(study, reading, labels, choices)
    several = len({record.annotator for record in reading.records}) > 1
    steps: dict[tuple[int, str, str | None], Step] = {}
    for record, drawing, shapes in sorted(placed, key=lambda each: not each[0].counted):  # The first saved will count.
        annotator = (record.annotator or choices.annotator) if several else (choices.annotator or record.annotator)
        body = _body(record, shapes, items, reading.notes)
        step = Step(drawing, tasks[record.task][0], (annotator.strip() or IMPORTED)[:MAX_NAME].strip(), record, body)
        first = steps.setdefault(step.key, step)
        if first is not step and {"marks", "answers"} & first.body.keys() & body.keys():
            reading.problems.append(f"{record.names[0]}: a second annotation by {step.annotator} in one task.")
        elif first is not step:
            first.body |= body
    used = [each for each in labels if each.count or each.label in reading.declared]
    plan = Plan(reading, used, dict(tasks.values()), list(steps.values()))
    _compare_with_stored(study, plan.steps, choices.replace)
    return plan


def _placed(study: Study, reading: Reading) -> Iterator[tuple[Record, Drawing, list[Shape]]]:
    drawings = study.drawings.only("study", "code", "width", "height", "stored_edits", "edit_stamp")
    by_id = {drawing.pk: drawing for drawing in drawings.iterator()}
    for record, found in zip(reading.records, find_drawings(study, reading.records), strict=True):
        try:
            if isinstance(found, str) or found not in by_id:
                raise InputError(str(found))
            if len(record.shapes or ()) > settings.LIMNER_MAX_MARKS:
                raise InputError(f"it has more than the limit of {settings.LIMNER_MAX_MARKS:,} marks")
            yield record, by_id[found], list(on_original(record, by_id[found], reading.notes))
        except InputError as error:
            reading.problems.append(f"{record.names[0]}: {error}.")


def _tasks(study: Study, reading: Reading, labels: list[Mapped], choices: Choices) -> dict[str, tuple[str, str]]:
    """The short name and the name of the task for each one that the files name."""
    known = dict(study.tasks.values_list("slug", "name"))
    usual = IMPORTED
    # Elsewhere a missing eye may be one that nobody looked for, so other tools' work gets a task of its own.
    if reading.formats == {"Gauntlet"}:
        offers = study.tasks.filter(items__in=[each.item for each in labels if each.item and each.item.pk])
        usual = max(votes := Counter(offers.values_list("slug", flat=True)), key=votes.__getitem__, default=usual)
    tasks = {}
    for named in {record.task for record in reading.records}:
        name = (choices.task or named or usual).strip()[:200]
        slug = (
            name if name in known else next((slug for slug in known if known[slug].casefold() == name.casefold()), None)
        )
        slug = slug or slugify(name)[:50] or f"task-{name.encode().hex()[:40]}"
        tasks[named] = slug, known.get(slug, name)
    return tasks


def _body(
    record: Record, shapes: list[Shape], items: Mapping[Label, Item | None], notes: Counter[str]
) -> dict[str, Any]:
    body: dict[str, Any] = {}
    if record.shapes is not None:
        body["marks"] = [_mark(shape, item, notes) for shape in shapes if (item := items[shape.label])]
    if record.answers is not None:
        body["answers"] = {}
        for label, answer in record.answers.items():
            if item := items[label]:
                value = str(answer)[:MAX_TEXT] if item.kind == "text" else option_for(item, answer)
                if value is not None:
                    body["answers"][item.code] = value
                else:
                    notes[f"Answers left out, as they are not among the options of {item.code}"] += 1
    comment, flagged, seconds = map(record.extras.get, ("comment", "flagged", "seconds"))
    body |= {"comment": comment[:MAX_TEXT]} if comment and isinstance(comment, str) else {}
    body |= {"flagged": True} if flagged is True else {}
    return body | (
        {"seconds": float(seconds)} if isinstance(seconds, int | float) and 0 < seconds < MAX_SECONDS else {}
    )


def _mark(shape: Shape, item: Item, notes: Counter[str]) -> Mark:
    mark: Mark = {"item": item.code, "x": shape.x, "y": shape.y}
    if item.kind == "box":
        mark |= {"width": shape.width, "height": shape.height}
    elif shape.label.kind == "box":
        notes["Boxes that became their centres, as their item is a point"] += 1
        mark |= {"x": shape.x + shape.width / 2, "y": shape.y + shape.height / 2}
    return mark | ({"comment": shape.comment[:MAX_TEXT]} if shape.comment else {})


def _compare_with_stored(study: Study, steps: list[Step], replace: bool) -> None:
    """A member's work under the same name is compared too, or importing a study's own export would double it."""
    for batch in batched(steps, BATCH):
        stored: dict[tuple[int, str, str | None], list[Annotation]] = {}
        annotations = Annotation.objects.filter(task__study=study, drawing__in={step.drawing.pk for step in batch})
        for each in annotations.select_related("task", "rater").defer("marks", "answers"):
            for name in (
                {None} if each.is_adjudication else {each.rater.name, each.rater.name.removesuffix(" (imported)")}
            ):
                stored.setdefault((each.drawing_id, each.task.slug, name), []).append(each)
        for step in batch:
            earlier = [each for each in stored.get(step.key, ()) if each.first_submitted]
            if any(_holds(each, step.body) for each in earlier):
                step.outcome = "unchanged"
            elif step.key in stored and (
                step.record.adjudication or any(_clashes(each, step.body) for each in earlier)
            ):
                step.outcome = "replaced" if replace else "conflicting"


def _holds(annotation: Annotation, body: dict[str, Any]) -> bool:
    marks = body.get("marks", annotation.submitted_marks)
    if body.get("answers", annotation.submitted_answers) != annotation.submitted_answers:
        return False
    pairs = zip(*(sorted(map(_outline, each)) for each in (marks, annotation.submitted_marks)), strict=False)
    alike = (a[0] == b[0] and all(abs(p - q) <= SAME for p, q in zip(a[2], b[2], strict=True)) for a, b in pairs)
    return len(marks) == len(annotation.submitted_marks) and all(alike)


def _outline(mark: Mark) -> tuple[str, list[float], list[float]]:
    """Rounded for sorting, so that marks with one edge in common keep their order."""
    place = [mark.get(name, 0) for name in ("x", "y", "width", "height")]
    return mark["item"], [round(value, 3) for value in place], place


def _clashes(annotation: Annotation, body: dict[str, Any]) -> bool:
    """Answers may be added to an imported annotation that has only marks, and the other way round."""
    taken = ("marks" in body and annotation.submitted_marks) or ("answers" in body and annotation.submitted_answers)
    return bool(taken or annotation.rater.user_id)
