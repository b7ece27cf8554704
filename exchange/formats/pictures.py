"""Drawings as a lead has masked, cropped and turned them, and marks placed to match."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO

from drawings import files
from exchange.formats.streams import Entry
from exchange.selection import Picture, Selection, Submission
from limner.edits import Mark
from limner.errors import InputError

FRAME = "the upright picture after a lead’s crop and rotation, from its top left"
UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^[.\-]')
STEM_BYTES = 200


def placed_marks(selection: Selection) -> Iterator[tuple[Picture, list[tuple[Submission, list[Mark]]]]]:
    """Each annotated drawing that is in the analysis. One that nobody annotated would pass for an empty sheet."""
    annotated = 0
    for group in selection.by_drawing(selection.from_task):
        annotated += 1
        picture, stored = group[0].picture, sum(len(done.marks) for done in group)
        selection.left_out["Answers to questions"] += sum(len(done.answers) for done in group)
        if picture.excluded:
            selection.left_out["Marks on excluded drawings"] += stored
        elif picture.stored_edits:
            placed = [(done, list(filter(None, map(picture.edits.place, done.marks)))) for done in group]
            selection.left_out["Marks outside a crop"] += stored - sum(len(marks) for _, marks in placed)
            yield picture, placed
        else:
            yield picture, [(done, done.marks) for done in group]
    selection.left_out["Drawings with no submitted annotation"] += len(selection.pictures) - annotated


def file_stems(pictures: Iterable[Picture]) -> dict[int, str]:
    """Each drawing's name as one that is safe and distinct on any file system."""
    stems, taken = {}, set()
    for picture in pictures:
        stem = UNSAFE.sub("_", picture.name).encode()[:STEM_BYTES].decode(errors="ignore")
        stems[picture.id] = f"{stem}_{picture.code}" if not stem or stem.casefold() in taken else stem
        taken.add(stems[picture.id].casefold())
    return stems


def image_entries(selection: Selection, ids: Iterable[int]) -> Iterator[Entry]:
    """Full-size JPEGs with no metadata. This decodes, so it runs only in a child process."""
    stems = file_stems(selection.pictures.values())
    for pk in ids if selection.images else ():
        # Read afresh: consent may be withdrawn, or a name masked, while a long export runs.
        drawing = selection.study.drawings.filter(pk=pk).first()
        if drawing is None or drawing.stored_edits != selection.pictures[pk].stored_edits:
            selection.left_out["Images that were edited or erased during the export"] += 1
        elif selection.deidentified and not drawing.publishable:
            selection.left_out["Images that are not publishable"] += 1
        else:
            try:
                image = files.picture(drawing)
            except InputError, FileNotFoundError:
                selection.left_out["Images whose stored file is missing or damaged"] += 1
                continue
            image.info.clear()
            image.save(buffer := BytesIO(), "JPEG", quality=95, subsampling=0)
            yield f"images/{stems[pk]}.jpg", [buffer.getvalue()]


def readme(selection: Selection, *paragraphs: str) -> Entry:
    """It goes last, when all that was left out has been counted."""
    origin = ["These drawings are synthetic: no child drew them."] if selection.study.synthetic else []
    notes = "\n".join(selection.notes) or "Nothing was left out."
    return "README.txt", ["\n\n".join(["Exported from Limner.", *origin, *paragraphs, notes]).encode() + b"\n"]
