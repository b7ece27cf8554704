"""From image files to a feature table."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from limner import pixels
from limner.blocks import DEFAULT_BLOCKS, pixel_measure
from limner.errors import InputError
from limner.feature_table import SCANNER, FeatureTable
from limner.images import count_pages, image_files, inspect_image, read_image
from limner.names import drawing_names
from limner.pixels.sheet import Sheet
from limner.recipes import DEFAULT_RECIPE, Recipe

# Less work than this is over before other processes have started.
FEW_PAGES = 64
FEW_BYTES = 16 * 2**20

Row = dict[str, float | None]


@dataclass(frozen=True)
class _Page:
    path: Path
    number: int | None
    """From 1, and None in a file of one page."""

    def __str__(self) -> str:
        return f"{self.path}, page {self.number}" if self.number else str(self.path)


def extract_features(
    paths: Path | str | Iterable[Path | str],
    *,
    recipe: Recipe = DEFAULT_RECIPE,
    blocks: Iterable[str] = DEFAULT_BLOCKS,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    unreadable: Callable[[str], object] = warnings.warn,
) -> FeatureTable:
    """Measure image files, and the images in folders: one row for each, or for each page of a TIFF or PDF.

    `gravity` brings `coverage`. `jobs` is the number of processes, by default one per core. `progress` is called with
    the pages done and their total. A file that cannot be read gets no row, and `unreadable` is given its name and why.
    """
    measure_page = partial(_measure, recipe=recipe, blocks=_chosen(blocks))
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = image_files(Path(path).expanduser() for path in named)
    if not files:
        raise InputError("No image files were found. Limner reads JPEG, PNG, TIFF, WebP, BMP, GIF, HEIC and PDF.")
    pages = list(_pages(files, unreadable))
    names = drawing_names((page.path.absolute(), page.number) for page in pages)
    rows: dict[str, Row] = {}
    for done, (name, page, row) in enumerate(zip(names, pages, _each(measure_page, pages, jobs), strict=True), 1):
        if isinstance(row, InputError):
            unreadable(f"{page}: {row}")
        else:
            rows[name] = row
        if progress:
            progress(done, len(pages))
    if not rows:
        raise InputError("None of the files could be read.")
    columns = {column: np.array([row[column] for row in rows.values()], float) for column in next(iter(rows.values()))}
    scanner = {name: ["" if np.isnan(value) else f"{value:.10g}" for value in columns.pop(name)] for name in SCANNER}
    return FeatureTable(list(rows), columns, recipe, scanner)


def measure(
    image: Image.Image | Path | str, *, recipe: Recipe = DEFAULT_RECIPE, blocks: Iterable[str] = DEFAULT_BLOCKS
) -> dict[str, Row]:
    """Each block's columns for one file, or for an image from `read_image`. A value that does not exist is None."""
    picture = image if isinstance(image, Image.Image) else read_image(Path(image).expanduser())
    return pixels.measure(picture, recipe=recipe, blocks=[blocks] if isinstance(blocks, str) else blocks)


def _chosen(blocks: Iterable[str]) -> list[str]:
    chosen = [blocks] if isinstance(blocks, str) else list(blocks)
    if not chosen:
        raise InputError("Choose at least one block to measure.", "blocks")
    for name in chosen:
        pixel_measure(name)
    return [*chosen, "coverage"] if "gravity" in chosen else chosen


def _pages(files: list[Path], unreadable: Callable[[str], object]) -> Iterator[_Page]:
    for path in files:
        try:
            count = count_pages(path)
        except InputError as error:
            unreadable(f"{path}: {error}")
        else:
            yield from (_Page(path, number if count > 1 else None) for number in range(1, count + 1))


def _each(
    work: Callable[[_Page], Row | InputError], pages: list[_Page], jobs: int | None
) -> Iterator[Row | InputError]:
    if jobs == 1 or (len(pages) <= FEW_PAGES and sum(page.path.stat().st_size for page in pages) <= FEW_BYTES):
        return map(work, pages)
    # Unlike multiprocessing, joblib neither forks a notebook's threads nor runs the calling script again.
    from joblib import Parallel, cpu_count, delayed

    # Its processes are kept for the next call, and do not follow a change of directory.
    tasks = (delayed(work)(_Page(page.path.absolute(), page.number)) for page in pages)
    return Parallel(n_jobs=min(jobs or cpu_count(), len(pages)), return_as="generator")(tasks)


def _measure(page: _Page, *, recipe: Recipe, blocks: list[str]) -> Row | InputError:
    try:
        image = read_image(page.path, page=(page.number or 1) - 1)
    except InputError as error:
        return error
    sheet = Sheet(image, recipe=recipe)
    row = {column: value for name in blocks for column, value in pixel_measure(name)(sheet).items()}
    row |= {"width": image.width, "height": image.height, "dpi": None, **paper_tone(sheet)}
    with suppress(InputError):  # It describes the first page, which may be unreadable when this one is not.
        row["dpi"] = inspect_image(page.path).dpi
    return row


def paper_tone(sheet: Sheet) -> Row:
    """How light the bare paper is, from 0 to 255."""
    return {"paper_tone": None if sheet.paper_tone is None else sum(sheet.paper_tone) / 3}
