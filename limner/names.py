"""What a drawing is called in a table."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePath


def drawing_names(files: Iterable[tuple[PurePath | str, int | None]]) -> list[str]:
    """A distinct name for each (path, page), where pages count from 1 and a file of one page has None.

    It is the file's name without its extension, and with only as much more as tells it apart: `pile page 2`, `1.png`
    beside `1.jpg`, `geneva/1` beside `tokyo/1`, and as a last resort `1 (2)`.
    """
    pages = [(PurePath(_as_text(path)), f" page {page}" if page else "") for path, page in files]
    suffixes = defaultdict(set)
    for path, page in pages:
        suffixes[path.parent, path.stem, page].add(path.suffix)
    namesakes: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for index, (path, page) in enumerate(pages):
        name = path.name if len(suffixes[path.parent, path.stem, page]) > 1 else path.stem
        namesakes[name + page][index] = path.parent.relative_to(path.anchor).parts
    names = {}
    for name, folders in namesakes.items():
        depth = _telling_depth(set(folders.values()))
        for index, folder in folders.items():
            names[index] = "/".join((*folder[::-1][:depth][::-1], name))
    return _numbered([names[index] for index in range(len(pages))])


def _as_text(path: PurePath | str) -> str:
    """macOS stores accents decomposed, and Linux allows names that are not text at all."""
    return unicodedata.normalize("NFC", str(path).encode(errors="replace").decode())


def _telling_depth(folders: set[tuple[str, ...]]) -> int:
    """How many of their last parts tell the folders apart."""
    depth = 0
    while len({folder[::-1][:depth] for folder in folders}) < len(folders):
        depth += 1
    return depth


def _numbered(names: list[str]) -> list[str]:
    taken, copies = set(names), Counter[str]()
    numbered = []
    for name in names:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        numbered.append(f"{name} ({copies[name]})" if copies[name] > 1 else name)
    return numbered
