"""Downloading, uploading and opening the files of these tests."""

import csv
import io
import json
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.codebook import save_item
from annotation.models import Annotation

EYES = [{"item": "A1.2.2", "x": 120.25, "y": 80.5}, {"item": "A1.2.2", "x": 160.125, "y": 81.0}]
HEAD = {"item": "A1.2.1", "x": 100.333, "y": 50.777, "width": 90.111, "height": 70.999}
FACE = [*EYES, HEAD]


def box(item, x, y, width, height):
    return {"item": item, "x": x, "y": y, "width": width, "height": height}


def point(item, x, y):
    return {"item": item, "x": x, "y": y}


def download(client, name, slug="gods"):
    response = client.get(f"/api/v1/studies/{slug}/export/{name}")
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content)


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def upload(client, name, content, *, slug="gods", status=200, labels=None, **fields):
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    body = {"file": SimpleUploadedFile(name, content), "labels": json.dumps(labels or {}), **fields}
    response = client.post(f"/api/v1/studies/{slug}/annotation-imports/", body)
    assert response.status_code == status, response.content
    return response.json()


def stored(study):
    """Every submitted mark as its item and then its numbers, to a thousandth of a pixel."""
    return outlines(mark for each in Annotation.objects.filter(task__study=study) for mark in each.submitted_marks)


def outlines(marks):
    return sorted(
        (mark["item"], *(round(mark[key], 3) for key in ("x", "y", "width", "height") if key in mark)) for mark in marks
    )


def add_questions(study):
    for code, kind, options in (
        ("mood", "choice", ["glad", "sad"]),
        ("skill", "rating", [1, 2, 3]),
        ("story", "text", []),
    ):
        fields = {"code": code, "name": code.title(), "kind": kind, "options": options, "tasks": ["anthropomorphism"]}
        save_item(study, None, fields)
