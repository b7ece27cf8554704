"""Figures as files: their numbers as CSV, or pictures as SVG or PNG."""

import base64
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from importlib.resources import files
from importlib.util import find_spec
from io import BytesIO

import orjson

from limner.errors import InputError
from limner.figures.style import CONFIG, Figure, as_synthetic
from limner.tables import csv_chunks

FORMATS = ("csv", "svg", "png")
WIDTH, PRINT_SCALE = 900, 3
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NEEDS_BROWSER = "SVG and PNG by API need the `pictures` extra and Chromium on the server. The pages need neither."
_DRAW = "([figure, options]) => Plotly.toImage(JSON.parse(figure), options)"


def zipped_figures(figures: Mapping[str, Figure], format: str, synthetic: bool) -> bytes:
    """A file for each figure, named after it."""
    if format not in FORMATS:
        raise InputError(f"Choose a format from {', '.join(FORMATS)}.", "format")
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in _tables(figures) if format == "csv" else _pictures(figures, format, synthetic):
            archive.writestr(f"{name}.{format}", file)
    return content.getvalue()


def _tables(figures: Mapping[str, Figure]) -> Iterator[tuple[str, bytes]]:
    for name, figure in figures.items():
        header, *rows = figure["table"]
        yield name, b"".join(csv_chunks(header, rows))


def _pictures(figures: Mapping[str, Figure], format: str, synthetic: bool) -> Iterator[tuple[str, bytes]]:
    """The same plotly.js as on the pages draws them, in a browser that is kept offline."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not (program and find_spec("playwright")):
        raise InputError(NEEDS_BROWSER, "format")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(offline=True)
        page.add_script_tag(path=str(files("plotly") / "package_data" / "plotly.min.js"))
        for name, figure in figures.items():
            layout = (as_synthetic(figure) if synthetic else figure)["layout"]
            # A server has no graphics card, and WebGL would put a bitmap inside the SVG.
            traces = [
                trace | {"type": "scatter"} if trace.get("type") == "scattergl" else trace for trace in figure["data"]
            ]
            drawn = {"data": traces, "layout": layout, "config": CONFIG}
            size = {"width": WIDTH, "height": layout.get("height"), "scale": PRINT_SCALE if format == "png" else 1}
            options = {"format": format, "imageDataOnly": True, **size}
            picture = page.evaluate(_DRAW, [orjson.dumps(drawn, option=orjson.OPT_SERIALIZE_NUMPY).decode(), options])
            yield name, base64.b64decode(picture) if format == "png" else picture.encode()
