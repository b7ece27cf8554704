"""Which files of a folder are meant as drawings."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath

from limner.errors import InputError

SYSTEM_NAMES = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "@eadir"}
# Anything else is tried, so that a drawing with an odd name or format is reported and never dropped in silence.
NOT_IMAGES = {
    *(".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods", ".sav", ".rds", ".rdata"),
    *(".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".html", ".htm", ".log"),
    *(".json", ".xml", ".yaml", ".yml", ".toml", ".ini", ".xmp", ".aae", ".lnk", ".py", ".r", ".ipynb"),
}


def is_image_name(name: str | PurePath) -> bool:
    """Whether a path, relative to a folder or an archive, is neither a system file nor plainly something else."""
    path = PurePath(name)
    return path.suffix.lower() not in NOT_IMAGES and not any(map(_is_system, path.parts))


def image_files(paths: Iterable[Path | str], wanted: Callable[[str], bool] = is_image_name) -> list[Path]:
    """The files named, and the images in the folders named, each once. A folder's come in order of path."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no file or folder called “{path}”.")
        for file in sorted(_walk(path, set())) if path.is_dir() else [path]:
            if wanted(file.name):
                found.setdefault(Path(os.path.realpath(file.parent), file.name), file)
    return list(found.values())


def _is_system(name: str) -> bool:
    return name != ".." and (name.startswith((".", "~$")) or name.lower() in SYSTEM_NAMES)


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())  # A link may lead back up.
    for entry in sorted(folder.iterdir()):
        if not entry.is_dir():
            yield entry
        elif not _is_system(entry.name) and entry.resolve() not in visited:
            yield from _walk(entry, visited)
