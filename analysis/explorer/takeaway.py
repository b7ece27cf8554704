"""The report and the bundle. They leave the team, so they hold neutral ids and only publishable pictures."""

import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import numpy as np

from analysis.explorer.cards import TYPICAL, by_typicality, cluster_mean
from analysis.explorer.composition import composition_figure
from analysis.explorer.view import View
from analysis.runs import filter_for
from drawings.files import open_rendition
from drawings.models import Drawing
from drawings.variables import STANDARD
from limner.clustering import Clustering
from limner.errors import InputError
from limner.report import CITATION, Portrait, StudyContext, methods_paragraph, points_table, report_html
from limner.tables import write_csv

README = """{name}
{notes}
To compute this run again, with Limner {software}:

    limner cluster features.csv --settings run.json -o again

again/points.csv will then hold the same clusters and coordinates as points.csv.

features.csv  The features of the drawings in the run, by neutral id. It holds no variables.
run.json      The settings. Any filter has already been applied to features.csv.
points.csv    Each drawing's cluster and place on the map.

{methods}

{citation}
"""


def _as_published(view: View, result: Clustering) -> Clustering:
    """With the view's number of clusters, under its present name."""
    result = result.with_clusters(view.clusters)
    settings = replace(result.settings, name=view.run.name, filter=filter_for(view.access, result.settings.filter))
    return replace(result, settings=settings)


def methods_of(view: View) -> str:
    return methods_paragraph(_as_published(view, view.snapshot.result), view.run.software)


def report(view: View) -> bytes:
    """Composition is by the standard variables alone: a school or a class could point to a child."""
    varied = [variable for variable in STANDARD if len(view.snapshot.levels(variable.key).tokens) > 2]
    context = StudyContext(
        names=view.names,
        portraits=_portraits(view),
        compositions={variable.label: composition_figure(view, variable.key, balanced=True) for variable in varied},
        methods=methods_of(view),
        synthetic=view.access.study.synthetic,
    )
    return report_html(_as_published(view, view.result), context).encode()


def _portraits(view: View) -> dict[int, Portrait]:
    publishable = Drawing.objects.visible_to(view.access).in_analysis().filter(publishable=True)
    allowed = np.isin(view.snapshot.ids, list(publishable.values_list("id", flat=True)))
    portraits = {}
    for label in range(1, view.clusters + 1):
        members = by_typicality(view, label, allowed)
        if not len(members) or not (mean := cluster_mean(view, members, publishable_only=True)):
            continue
        ids = view.snapshot.ids[members[:TYPICAL]].tolist()
        typical = {}
        for drawing in sorted(publishable.filter(pk__in=ids), key=lambda drawing: ids.index(drawing.pk)):
            with suppress(InputError, FileNotFoundError), open_rendition(drawing, "thumbnail") as file:
                typical[drawing.code] = file.read()
        portraits[label] = Portrait(typical, mean.png, mean.count)
    return portraits


def bundle(view: View) -> bytes:
    """Rows go in the order of their neutral ids, since the order of import can follow the children's names."""
    result, table = _as_published(view, view.snapshot.result), view.snapshot.inputs.table
    order = np.argsort([table.drawings[row] for row in result.rows.tolist()])
    points = points_table(result.only(order), table.drawings)
    features = {"drawing": points["drawing"], "recipe": [result.settings.recipe] * len(order)}
    features |= {name: table.columns[name][result.rows[order]].tolist() for name in result.features}
    notes = ["These data are synthetic: a program made the drawings.\n"] * view.access.study.synthetic
    if len(result.rows) < result.analysed:
        notes.append(
            "Drawings have been erased since this run, so computing it again gives a somewhat different result.\n"
        )
    readme = README.format(
        name=view.run.name,
        notes="".join(notes),
        software=view.run.software,
        methods=methods_of(view),
        citation=CITATION,
    )
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("README.txt", readme)
        archive.writestr("run.json", json.dumps(result.settings.as_dict() | {"filter": {}}, indent=2))
        for name, columns in (("features.csv", features), ("points.csv", points)):
            with archive.open(name, "w", force_zip64=True) as file:
                write_csv(file, list(columns), zip(*columns.values(), strict=True))
    return content.getvalue()
