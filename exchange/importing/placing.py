"""Finding the drawing that a file means, and putting its shapes on that drawing's upright original."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from drawings.metadata import Row
from drawings.models import Drawing
from drawings.names import as_text, match, paged
from exchange.readers.records import SHARES, Record, Shape
from limner.edits import Edits
from limner.errors import InputError
from studies.models import Study

# Folders that say nothing about which drawing is meant, unlike `geneva/` and `tokyo/`.
PLAIN_FOLDERS = {"images", "img", "data", "train", "val", "valid", "test", "obj_train_data", "default"}
PROPORTION_TOLERANCE = 0.01
NOTICEABLE = 0.5  # pixels


def find_drawings(study: Study, records: list[Record]) -> list[int | str]:
    """Each record's drawing by id, or why it has none."""
    fronts = list(study.drawings.fronts().values_list("id", "code", "sha256", "file_name", "page"))
    codes, hashes = {row[1]: row[0] for row in fronts}, {row[2]: row[0] for row in fronts}
    stored = {pk: paged(name, page) for pk, _, _, name, page in fronts}
    answers: list[int | str | None] = [hashes.get(record.sha256) or codes.get(record.code) for record in records]
    spellings = [[*record.names, *map(_without_plain_folders, record.names)] for record in records]
    for rank in range(max(map(len, spellings), default=0)):
        tried = {at: as_text(names[rank]) for at, names in enumerate(spellings) if not answers[at] and names[rank:]}
        found = _matched(set(tried.values()), stored, codes)
        for at, name in tried.items():
            answers[at] = found.get(name)
    return [answer or "the study has no such drawing" for answer in answers]


def _without_plain_folders(name: str) -> str:
    *folders, file = name.replace("\\", "/").split("/")
    return "/".join([*(folder for folder in folders if folder.lower() not in PLAIN_FOLDERS), file])


def _matched(names: Iterable[str], stored: dict[int, str], codes: dict[str, int]) -> dict[str, int | str]:
    """`match` gives one row for each drawing, so further spellings of a name take further rounds."""
    waiting, found = dict(enumerate(sorted(names))), dict[str, int | str]()
    for _ in range(8):
        if not waiting:
            break
        matches = match([Row(line, name, {"variables": {}}) for line, name in waiting.items()], stored, codes)
        found |= {waiting.pop(row.line): pk for pk, row in matches.matched.items()}
        found |= {
            waiting.pop(row.line): "its name fits more than one drawing or file"
            for row, _ in matches.ambiguous
            if row.line in waiting
        }
        for row in matches.unmatched:
            waiting.pop(row.line, None)
    return found


def on_original(record: Record, drawing: Drawing, notes: Counter[str]) -> Iterator[Shape]:
    """The record's shapes in pixels of the upright original, cut to its edges."""
    size, edits, original = record.size, None, (drawing.width, drawing.height)
    if record.edits:
        edits, original = _stated_edits(*record.edits), record.edits[1:]
    elif drawing.stored_edits and size == drawing.edits.size != original:
        edits = drawing.edits
    elif drawing.edits.size != original or drawing.edits.rotation:
        notes["Annotations of cropped or turned drawings, taken to be on the original"] += size == SHARES
    frame = edits.size if edits else original
    to_frame, to_drawing = _scale(size or frame, frame), _scale(original, (drawing.width, drawing.height))
    notes["Annotations rescaled from a picture of another size"] += size != SHARES and {*to_frame, *to_drawing} != {1}
    for shape in record.shapes or ():
        shape = _scaled(shape, *to_frame)
        if placed := _inside(_scaled(_undone(shape, edits) if edits else shape, *to_drawing), drawing, notes):
            yield placed


def _stated_edits(stored: dict, width: int, height: int) -> Edits:
    try:
        edits = Edits.from_stored(stored, width, height)
        if edits.rotation in (0, 90, 180, 270) and {*map(type, (edits.rotation, *edits.crop.corners))} == {int}:
            return replace(edits, masks=())
    except TypeError, AttributeError:
        pass
    raise InputError("its crop or rotation is not one that Limner wrote")


def _scale(size: tuple[float, float], target: tuple[float, float]) -> tuple[float, float]:
    if min(*size, *target) <= 0:
        raise InputError("its picture has no size")
    across, down = target[0] / size[0], target[1] / size[1]
    # A reduced copy's sides are rounded to whole pixels.
    if size != SHARES and abs(across / down - 1) > PROPORTION_TOLERANCE + 1 / min(size):
        turned = abs(size[0] / size[1] * target[0] / target[1] - 1) < 2 * PROPORTION_TOLERANCE
        raise InputError(
            f"it was annotated at {size[0]:g} × {size[1]:g}, and the drawing is {target[0]:g} × {target[1]:g}: "
            + ("that picture lay on its side" if turned else "that picture was cropped, stretched or another one")
        )
    return across, down


def _scaled(shape: Shape, across: float, down: float) -> Shape:
    return Shape(
        shape.label, shape.x * across, shape.y * down, shape.width * across, shape.height * down, shape.comment
    )


def _undone(shape: Shape, edits: Edits) -> Shape:
    """The reverse of `Edits.place`."""
    x, y, width, height = shape[1:5]
    across, down = edits.size
    for _ in range(edits.rotation // 90):
        x, y, width, height, across, down = y, across - x - width, height, width, down, across
    return Shape(shape.label, x + edits.crop.x, y + edits.crop.y, width, height, shape.comment)


def _inside(shape: Shape, drawing: Drawing, notes: Counter[str]) -> Shape | None:
    right, bottom = shape.x + shape.width, shape.y + shape.height
    beyond = max(-shape.x, -shape.y, right - drawing.width, bottom - drawing.height)
    if beyond > 0:
        x, y = min(max(shape.x, 0), drawing.width), min(max(shape.y, 0), drawing.height)
        shape = shape._replace(x=x, y=y, width=min(right, drawing.width) - x, height=min(bottom, drawing.height) - y)
    if not (min(shape.width, shape.height) > 0 if shape.label.kind == "box" else beyond <= NOTICEABLE):
        notes["Marks left out, as they lie outside the drawing or have no area"] += 1
        return None
    notes["Boxes cut to the drawing’s edge"] += beyond > NOTICEABLE
    return shape
