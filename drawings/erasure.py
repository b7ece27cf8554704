"""Erasing a drawing for good, when consent is withdrawn."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q

from drawings import files
from drawings.archive_jobs import discard_spent
from drawings.metadata import Row, parse_gods_name
from drawings.metadata.matching import EXTENSION
from drawings.models import Drawing, ErasedHash
from drawings.names import match, name_key, paged
from drawings.signals import drawing_erased, drawings_changed
from drawings.values import lock
from studies.access import Access
from studies.deletion import purge_free_space
from studies.models import Study

ERASED_NAME = "(erased)"
SHORTEST_STEM = 4


def erase_drawing(access: Access, drawing: Drawing) -> None:
    """Remove the drawing, the back of its sheet and all that was made from them. Only their hashes stay."""
    study = access.study
    with transaction.atomic():
        lock(study)
        sides = list(study.drawings.filter(Q(pk=drawing.pk) | Q(front=drawing.pk)))
        for side in sides:
            drawing_erased.send(Drawing, drawing=side)
            hashes = [ErasedHash(study=study, sha256=digest) for digest in (side.sha256, side.origin) if digest]
            ErasedHash.objects.bulk_create(hashes, ignore_conflicts=True)
            _forget_rows(study, side)
            _forget_name(study, side)
            access.log("erasure", f"Drawing {side.code} was erased")
            side.delete()
        drawings_changed.send(Drawing, study=study)
        # Before the commit, so that a failure leaves a drawing to erase again, and never a file that nothing lists.
        for side in sides:
            files.delete_files(side)
        discard_spent(study)
        transaction.on_commit(purge_free_space)


def without_words(words: Iterable[str], text: str) -> str:
    """The text with `ERASED_NAME` wherever one of them stands as a whole word, in any case."""
    choices = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    return re.sub(rf"(?i)(?<![^\W_])(?:{choices})(?![^\W_])", ERASED_NAME, text) if choices else text


def _forget_rows(study: Study, drawing: Drawing) -> None:
    names = {drawing.pk: paged(drawing.file_name, drawing.page)}
    for row in study.waiting_rows.filter(name_key=drawing.name_key, drawing=None):
        if match([Row(0, row.file, {"variables": {}})], names, {}).matched:
            row.delete()
    if (name := parse_gods_name(drawing.file_name)) and not drawing.is_back:
        study.waiting_rows.filter(name_key=name_key(f"{name.pair}-v"), drawing=None).delete()


def _forget_name(study: Study, drawing: Drawing) -> None:
    """Jobs name the files that they could not read or match."""
    file = re.split(r"[/\\]", drawing.file_name)[-1]
    stem = EXTENSION.sub("", file)
    # A stem such as “1” is no one's name, and would match every count.
    spellings = [drawing.file_name, file, *[stem] * (len(stem) >= SHORTEST_STEM and not stem.isdigit())]

    def without_name(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_name(item) for key, item in value.items()}
        if isinstance(value, list):
            return [without_name(item) for item in value]
        return without_words(spellings, value) if isinstance(value, str) else value

    for job in list(
        study.jobs.exclude(result__isnull=True, error="", message="").values("id", "result", "error", "message")
    ):
        if (clean := without_name(job)) != job:
            study.jobs.filter(pk=clean.pop("id")).update(**clean)
