"""Reading annotations from other tools' files and from Limner's own. Nothing here touches the database."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from yaml import YAMLError

from exchange.formats.annotations import FORMAT
from exchange.packed import Packed
from exchange.readers import coco, gauntlet, label_studio, own, yolo
from exchange.readers.records import Reading
from limner.errors import InputError
from limner.images import is_image_name

TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".txt")
COMPANIONS = ("readme", "license", "licence", "train.txt", "val.txt", "valid.txt", "test.txt", "notes.json")
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, YAMLError)
KNOWN = "Limner reads COCO, YOLO, Label Studio’s JSON, Gauntlet’s exports, and its own tables and JSON."


def read_files(packed: Packed) -> Reading:
    """A file that cannot be read is named among the problems, unless there is no other."""
    reading = Reading()
    try:
        classes = yolo.read_classes(packed, reading)
    except InputError:
        raise
    except MALFORMED as error:
        raise InputError("The list of classes cannot be read. Check data.yaml or classes.txt.", "file") from error
    for name in packed.names:
        # Into a reading of its own, so that a file that fails halfway adds nothing.
        part = replace(reading, records=[], notes=Counter())
        try:
            if found := _read_file(name, packed, classes, part):
                reading.formats.add(found)
        except InputError as error:
            reading.problems.append(f"{name}: {error}")
        except MALFORMED as error:
            detail = (
                f"“{error.args[0]!s:.40}” is missing" if isinstance(error, KeyError) else "a value is not of its type"
            )
            reading.problems.append(f"{name}: It is not laid out as its format requires: {detail}.")
        else:
            reading.records += part.records
            reading.notes += part.notes
    if not reading.formats:
        raise InputError(" ".join(reading.problems[:3]) or f"There are no annotations in this. {KNOWN}", "file")
    return reading


def _read_file(name: str, packed: Packed, classes: yolo.Classes, reading: Reading) -> str | None:
    """The name of the file's format, or None for one that only comes along with annotations."""
    path = PurePosixPath(name.lower())
    if found := gauntlet.NAME.search(name):
        gauntlet.read(found, packed.read(name), reading)
        return "Gauntlet"
    is_label = "labels" in path.parts[:-1] and path.name not in yolo.CLASS_LISTS
    if not is_label and (yolo.describes_classes(name) or path.name.startswith(COMPANIONS)):
        return None
    if path.suffix == ".json":
        return _read_json(packed.read(name), reading)
    if path.suffix in TABLES:
        data = packed.read(name)
        content = yolo.decoded(data).lstrip("\ufeff") if path.suffix == ".txt" else None
        if content is not None and (is_label or (content.strip() or "0")[0].isdigit()):
            yolo.read(name, content, classes, reading)
            return "YOLO"
        own.read_rows(data, reading)
        return "Limner table"
    if path.suffix and is_image_name(name):
        return None
    raise InputError(f"This kind of file is not read. {KNOWN}")


def _read_json(data: bytes, reading: Reading) -> str:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON: see line {error.lineno}, column {error.colno}.") from error
    except UnicodeDecodeError as error:
        raise InputError("JSON must be saved as UTF-8.") from error
    if isinstance(document, dict) and document.get("format") == FORMAT:
        own.read_json(document, reading)
        return "Limner JSON"
    if isinstance(document, dict) and {"images", "annotations"} <= document.keys():
        coco.read(document, reading)
        return "COCO"
    if isinstance(document, dict) and "data" in document:
        document = [document]
    if isinstance(document, list) and document and isinstance(document[0], dict):
        if "annotation_id" in document[0]:
            raise InputError("This is Label Studio’s JSON-MIN. Export the project as JSON instead.")
        if "data" in document[0]:
            label_studio.read(document, reading)
            return "Label Studio"
    raise InputError(f"This kind of JSON is not read. {KNOWN}")
