"""Figures as SVG and PNG from a real server, which draws them in a browser of its own."""

import io
import shutil
import zipfile
from xml.etree import ElementTree

from PIL import Image

from limner.figures.files import BROWSERS
from tests.services import not_installed

MARKUP = "<b>Reds</b> & co"


def test_a_runs_and_a_comparisons_figures_come_as_pictures(callers, new_study):
    if not any(map(shutil.which, BROWSERS)):
        not_installed("Chromium")
    lead, (slug, _) = callers["lead"], new_study(24)
    study = f"studies/{slug}/"
    table = "file,sex\n" + "".join(f"scan{number}.png,{'FM'[number % 2]}\n" for number in range(24))
    lead("POST", f"{study}metadata/", file=("table.csv", table.encode()))
    lead("PUT", f"{study}nesting/", {"levels": []})
    run = f"{study}runs/{lead('POST', f'{study}runs/', {'blocks': ['colour', 'gravity'], 'clusters': 3})['id']}/"
    lead.finished(run)
    lead("PUT", f"{run}clusters/1/", {"name": MARKUP})

    def unzipped(address):
        with zipfile.ZipFile(io.BytesIO(lead("GET", address))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    drawn = unzipped(f"{run}figures.zip?format=svg&sex=female")
    assert drawn.keys() == {f"{name}.svg" for name in ("map", *lead("GET", f"{run}clusters/")["figures"])}
    parts = list(ElementTree.fromstring(drawn["map.svg"]).iter())
    assert sum("point" in part.get("class", "").split() for part in parts) == 12
    assert any(MARKUP in (part.text or "") for file in drawn.values() for part in ElementTree.fromstring(file).iter())

    compared = unzipped(f"{study}comparisons/figures.zip?outcome=gravity_x&by=sex&format=png")
    pictures = [Image.open(io.BytesIO(file)) for file in compared.values()]
    assert {(picture.format, picture.width) for picture in pictures} == {("PNG", 2700)}
    assert all(picture.convert("L").getextrema()[0] < 100 for picture in pictures)
    assert lead.request("GET", f"{run}figures.zip?format=gif")[0] == 400
