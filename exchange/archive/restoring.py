"""Restoring an archive as a new study. The archive is untrusted: each id in it means something only inside it."""

import hashlib
import secrets
import zipfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import batched
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction
from django.db.models import BinaryField, Field, JSONField, Model, QuerySet
from django.utils import timezone

from analysis.measuring import measure_when_quiet
from annotation.tree import in_tree_order
from drawings.files import original_name
from exchange.archive import contents
from exchange.archive.checks import Restored, require
from exchange.packed import Packed, open_zip
from exchange.steps import Progress, Steps, stepwise
from limner.errors import InputError
from limner.images import inspect_image
from studies.access import Access
from studies.deletion import delete_folder
from studies.membership import save_study
from studies.models import Member, Role, Study

BATCH = 200
UNFINISHED = "A study being restored"
MALFORMED = (
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError, EOFError, MemoryError),
    *(ValidationError, DataError, IntegrityError, zipfile.BadZipFile),
)


def restore(path: Path, slug: str, lead: User | None, *, limited: bool) -> Steps[Study]:
    """All of it or nothing. Until it is whole, the study has no members and goes by another name."""
    if Study.objects.filter(slug=slug).exists():
        raise InputError(f"A study called “{slug}” already exists. Give the restored one another short name.", "slug")
    try:
        Study(slug=slug, name=slug).full_clean()
    except ValidationError as error:
        raise InputError(error.messages[0], "slug") from error
    # A server that was stopped in the middle of this left a study that nobody can see.
    stale = timezone.now() - timedelta(seconds=2 * settings.LIMNER_JOB_SECONDS)
    for abandoned in _unfinished().filter(created__lt=stale):
        _discard(abandoned)
    study = Study.objects.create(slug=f"restoring-{secrets.token_hex(8)}", name=UNFINISHED)
    try:
        yield Progress(0, "Opening the archive")
        facts = yield from stepwise(_fill, study, path, limited)
        yield Progress(1, "Finishing")
        with transaction.atomic():
            for name, value in {**facts, "slug": slug}.items():
                setattr(study, name, value)
            save_study(study)
            if lead:
                Member.objects.create(study=study, user=lead, role=Role.LEAD)
            Access(study, lead).log("restore", "The study, and the entries before this one, came from an archive")
            measure_when_quiet(study)
    except BaseException:
        _discard(study)
        raise
    return study


def _fill(study: Study, path: Path, limited: bool) -> Steps[dict[str, Any]]:
    """Store the rows and the originals, and return the study's own fields."""
    with open_zip(path, limited=limited) as packed:
        manifest, restored, doing = _manifest(packed), Restored(study), "the study"
        try:
            facts = _values(contents.study_fields(), manifest["study"])
            nesting = facts.get("nesting") or []
            require(isinstance(nesting, list) and all(isinstance(key, str) for key in nesting), "bad nesting")
            models = contents.archived_models()
            if unknown := manifest["rows"].keys() - {model._meta.label for model in models}:
                raise _from_newer(min(unknown))
            stored, total = 0, sum(manifest["rows"].values())
            for model, archived in models.items():
                doing = f"a row of {model._meta.label}"
                for count in _store(model, archived, _lines(packed, model._meta.label), restored):
                    stored += count
                    require(stored <= total, "it has rows too many")
                    yield _alive(study, stored / total / 2, f"Restored {stored:,} of {total:,} records")
                require(len(restored.ids[model]) == manifest["rows"].get(model._meta.label, 0), "rows are missing")
            items = list(study.items.all())
            doing = "the codebook"
            require(len(in_tree_order(items)) == len(items), "an item lies under itself")
            doing = "an original"
            yield from _store_originals(study, packed, set(manifest["missing_originals"]))
        except InputError:
            raise
        except MALFORMED as error:
            reason = f": {error}" if type(error) is ValueError else ""
            raise InputError(f"The archive is damaged or was altered, in {doing}{reason:.200}.", "file") from error
    return facts


def _manifest(packed: Packed) -> dict[str, Any]:
    manifest = None
    with suppress(KeyError, orjson.JSONDecodeError):
        manifest = orjson.loads(packed.read(contents.MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != contents.FORMAT:
        raise InputError("This is not a study archive. Export one as archive.zip, and upload it as it is.", "file")
    if manifest.get("version") != contents.VERSION:
        raise _from_newer(f"format version {manifest.get('version')}")
    return manifest


def _from_newer(unknown: str) -> InputError:
    return InputError(f"The archive comes from a newer Limner, with {unknown:.100}. Upgrade this one first.", "file")


def _lines(packed: Packed, label: str) -> Iterator[dict[str, Any]]:
    for name in sorted(name for name in packed.names if name.startswith(f"tables/{label}.")):
        with packed.on_disk(name) as path, path.open("rb") as file:
            yield from map(orjson.loads, file)


def _store(
    model: Any, archived: contents.Archived, lines: Iterator[dict[str, Any]], restored: Restored
) -> Iterator[int]:
    """Gives the size of each batch once it is stored."""
    columns, ids = contents.archived_fields(model), restored.ids[model]
    owner = {column.name: restored.study for column in model._meta.concrete_fields if column.related_model is Study}
    own_kind = [column.attname for column in columns if column.related_model is model]
    later = []
    for batch in batched(lines, BATCH):
        rows: list[tuple[int, Model]] = []
        for line in batch:
            values = _values(columns, line)
            old = values[model._meta.pk.attname] if model._meta.pk.is_relation else values.pop(model._meta.pk.attname)
            later += [(old, name, target) for name in own_kind if (target := values.pop(name, None)) is not None]
            for column in columns:
                if column.is_relation and values.get(column.attname) is not None:
                    values[column.attname] = restored.ids[column.related_model][values[column.attname]]
            rows.append((old, row := model(**values, **owner)))
            archived.check(row, restored)
        # Many short transactions, so that other studies' saves get their turn.
        with transaction.atomic():
            for old, row in rows:
                require(old not in ids, "an id is used twice")
                row.save_base(raw=True, force_insert=True)  # raw, so that dates stay as they were
                ids[old] = row.pk
        yield len(rows)
    for old, name, target in later:
        model._base_manager.filter(pk=ids[old]).update(**{name: ids[target]})


def _values(columns: list[Field], line: dict[str, Any]) -> dict[str, Any]:
    """A field that the archive lacks is newer than it, and takes its default."""
    known = {column.attname: column for column in columns}
    if unknown := line.keys() - known.keys():
        raise _from_newer(f"the field {min(unknown)}")
    return {name: _value(known[name], value) for name, value in line.items()}


def _value(column: Field, value: Any) -> Any:
    if value is None:
        require(column.null, f"{column.name} is empty")
        return None
    if isinstance(column, BinaryField):
        return b64decode(value)
    if isinstance(column, JSONField):
        require(not column.has_default() or type(value) is type(column.get_default()), f"bad {column.name}")
        return value
    require(not isinstance(value, list | dict) and "\0" not in str(value), f"bad {column.name}")
    if column.is_relation:
        return value
    return value if value == "" and column.empty_strings_allowed else column.clean(value, None)


def _store_originals(study: Study, packed: Packed, missing: set[str]) -> Steps[None]:
    max_pixels = settings.LIMNER_MAX_MEGAPIXELS * 10**6
    drawings = list(study.drawings.only("study", "code", "sha256", "format", "width", "height"))
    for done, drawing in enumerate(drawings):
        yield _alive(study, (1 + done / len(drawings)) / 2, f"Restored {done:,} of {len(drawings):,} images")
        if drawing.sha256 in missing:
            continue
        name = f"originals/{drawing.sha256}.{drawing.format.lower()}"
        require(name in packed.names, f"that of {drawing.code} is missing")
        with packed.on_disk(name) as path, path.open("rb") as file:
            require(hashlib.file_digest(file, "sha256").hexdigest() == drawing.sha256, f"{drawing.code} has changed")
            file.seek(0)
            found = inspect_image(file, max_pixels=max_pixels)
            stated = drawing.format, drawing.width, drawing.height
            require((found.format, found.width, found.height) == stated, f"{drawing.code} is not the size stated")
            default_storage.save(original_name(drawing), File(file))


def _alive(study: Study, done: float, message: str) -> Progress:
    """Keeps a long restore from being taken for an abandoned one. The true date comes from the archive."""
    if timezone.now() - study.created > timedelta(seconds=settings.LIMNER_JOB_SECONDS / 2):
        study.created = timezone.now()
        study.save(update_fields=["created"])
    return Progress(done, message)


def _unfinished() -> QuerySet[Study]:
    return Study.objects.filter(slug__regex="^restoring-[0-9a-f]{16}$", name=UNFINISHED, members=None)


def _discard(study: Study) -> None:
    delete_folder(f"studies/{study.pk}")
    study.delete()
