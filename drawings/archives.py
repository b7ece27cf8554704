"""Reading ZIP archives. An entry's name is only ever a label: its bytes go to a scratch file of Limner's naming."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet
from django.conf import settings

from drawings.intake import Source, refuse_if_too_large
from drawings.names import import_order
from limner.errors import InputError
from limner.images import is_image_name

UTF8_FLAG, PASSWORD_FLAG = 0x800, 0x1
# What macOS, Linux and the regional editions of Windows write without saying so.
NAME_ENCODINGS = ("utf-8", "cp850", "cp852", "cp857", "cp866", "cp932", "cp949", "gb18030")
TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods")
DAMAGED = "The archive is damaged or incomplete. Copy or make it again."


def is_archive_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_table_name(name: str) -> bool:
    """Not the copies that macOS and Excel leave beside one."""
    path = PurePosixPath(name)
    return path.suffix.lower() in TABLES and is_image_name(path.with_suffix(".png"))


def packed_tables(file: IO[bytes]) -> list[dict[str, Any]]:
    """Where each table lies in a checked archive, so that its sender can take it out without the server keeping it."""
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
    return [
        {"name": name, "offset": entry.header_offset, "length": entry.compress_size}
        for entry, name in zip(entries, _names(entries), strict=True)
        if name and is_table_name(name)
    ]


@contextmanager
def open_archive(
    file: IO[bytes], *, limited: bool, wanted: Callable[[str], bool] = is_image_name
) -> Iterator[list[tuple[Source, str]]]:
    """The images in the archive, in order of name, ready for `import_files`. Only uploads are `limited`."""
    try:
        if limited:
            _refuse_too_many(_entries_at_least(file))
        archive = zipfile.ZipFile(file)
    except InputError:
        raise
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise InputError(DAMAGED, "file") from error
    with archive:
        entries = archive.infolist()
        if limited:
            _refuse_too_many(len(entries))
            if sum(entry.file_size for entry in entries) > settings.LIMNER_MAX_ARCHIVE_BYTES:
                limit = f"{settings.LIMNER_MAX_ARCHIVE_BYTES / 1e9:g} GB"
                raise InputError(f"The archive unpacks to more than the limit of {limit}. Import its folder.", "file")
        named = sorted(zip(entries, _names(entries), strict=True), key=lambda pair: import_order(pair[1]))
        yield [(partial(_unpacked, archive, entry), name) for entry, name in named if name and wanted(name)]


def _refuse_too_many(count: int) -> None:
    if count > settings.LIMNER_MAX_ARCHIVE_FILES:
        raise InputError(f"The archive has more than the limit of {settings.LIMNER_MAX_ARCHIVE_FILES:,} files.", "file")


def _entries_at_least(file: IO[bytes]) -> int:
    """Counted in the directory's bytes, as `ZipFile` would load them all first, whatever number the archive states."""
    end = vars(zipfile)["_EndRecData"](file)
    if not end:
        return 0
    size, location = end[vars(zipfile)["_ECD_SIZE"]], end[vars(zipfile)["_ECD_LOCATION"]]
    file.seek(max(location - size, 0))
    count = 0
    while count <= settings.LIMNER_MAX_ARCHIVE_FILES and (chunk := file.read(2**20)):
        count += chunk.count(b"PK\x01\x02")
    if count <= settings.LIMNER_MAX_ARCHIVE_FILES and size > 1000 * settings.LIMNER_MAX_ARCHIVE_FILES:
        raise InputError(DAMAGED, "file")
    return count


def _names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """Each entry's path inside the import, or nothing for a folder."""
    # `zipfile` reads an undeclared name as cp437, unless an extra field gives the true one.
    undeclared = {
        entry.filename: entry.filename.encode("cp437")
        for entry in entries
        if not entry.flag_bits & UTF8_FLAG and entry.filename == entry.orig_filename and not entry.filename.isascii()
    }
    encoding = chardet.detect(
        b"\n".join(undeclared.values()), include_encodings=NAME_ENCODINGS, no_match_encoding="cp850"
    )["encoding"]
    names = []
    for entry in entries:
        raw = None if entry.flag_bits & UTF8_FLAG else undeclared.get(entry.filename)
        parts = (raw.decode(encoding or "cp850", "replace") if raw else entry.filename).replace("\\", "/").split("/")
        names.append("/".join(part for part in parts if part not in ("", ".", "..")) if parts[-1] else "")
    return names


@contextmanager
def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[Path]:
    refuse_if_too_large(entry.file_size)
    if entry.flag_bits & PASSWORD_FLAG:
        raise InputError("The file is locked with a password. Unpack the archive and import its folder.")
    # The other methods unpack a whole block at once, however large it turns out.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The file is packed by an unusual method. Unpack the archive and import its folder.")
    with tempfile.TemporaryDirectory(prefix="limner-") as folder:
        path = Path(folder) / "entry"
        try:
            with archive.open(entry) as packed, path.open("wb") as file:
                shutil.copyfileobj(packed, file, 2**20)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise InputError(DAMAGED) from error
        yield path
