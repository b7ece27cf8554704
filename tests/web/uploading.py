"""Sending files to the study `gods`, and fetching its pictures."""

import json
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.pictures import scan

API = "/api/v1/studies/gods/"


def file_of(name, content):
    return SimpleUploadedFile(name, content)


def upload(client, name, content):
    return client.post(f"{API}drawings/", {"file": file_of(name, content)})


def post_table(client, text, **options):
    options = {name: json.dumps(value) for name, value in options.items()}
    return client.post(f"{API}metadata/", {"file": file_of("table.csv", text.encode()), **options})


def shown(client, drawing_id, size="display"):
    answer = client.get(f"{API}drawings/{drawing_id}/image/?size={size}")
    return Image.open(BytesIO(b"".join(answer.streaming_content)))


def pile(count, format):
    """A file whose pages are the first `count` scans."""
    first, *others = (Image.open(BytesIO(scan(number))) for number in range(count))
    file = BytesIO()
    first.save(file, format, save_all=True, append_images=others)
    return file.getvalue()
