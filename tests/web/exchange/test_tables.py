import io
import json
import re

import pandas as pd
import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from analysis.models import Measurement
from annotation.codebook import save_item
from drawings.files import picture
from drawings.models import Drawing
from exchange import exporting
from exchange.formats import FORMATS
from exchange.formats.pictures import image_entries
from exchange.options import OPTIONS
from exchange.selection import Selection
from limner.feature_table import FeatureTable
from limner.pixels import measure
from project.cli import main
from studies.access import Access
from tests.web.exchange.files import FACE, HEAD, add_questions, box, download, point, rows, unzipped

EXPORT = "/api/v1/studies/gods/export/"


@pytest.fixture
def worker(run_jobs, monkeypatch):
    """Jobs get done while an export waits."""
    monkeypatch.setattr(exporting.time, "sleep", lambda _: run_jobs())


def test_marks_are_the_submitted_ones_and_say_which_count(lead, add_drawing, annotate):
    drawing = add_drawing()
    annotate(drawing, FACE)
    annotate(drawing, [], status="draft")
    annotate(drawing, [HEAD], rater="ben")
    annotate(drawing, FACE, rater="cem", status="draft")
    table = rows(download(lead, "marks.csv"))
    assert [(row["annotator"], row["counted"]) for row in table] == [*[("ana", "TRUE")] * 3, ("ben", "FALSE")]
    assert [table[0][key] for key in ("drawing", "item", "x", "y", "width")] == [
        "scan0",
        "A1.2.2",
        "120.25",
        "80.5",
        "",
    ]
    assert {key: float(table[2][key]) for key in HEAD.keys() - {"item"}} | {"item": "A1.2.1"} == HEAD
    annotate(drawing, [HEAD], rater="lea", adjudication=True)
    assert [row["annotator"] for row in rows(download(lead, "marks.csv?raters=counted"))] == ["lea"]


def test_a_filter_chooses_drawings_and_changes_no_name(lead, add_drawing, annotate):
    for name, sex in (("geneva/1.png", "female"), ("tokyo/1.png", "male")):
        annotate(add_drawing(name, sex=sex), [HEAD])
    assert [row["drawing"] for row in rows(download(lead, "marks.csv?sex=male"))] == ["tokyo/1"]
    assert rows(download(lead, "marks.csv?from_task=position")) == []
    assert "from_task" in lead.get("/api/v1/studies/gods/export/marks.csv?task=position").json()["filter"][0]


@pytest.mark.parametrize(
    "address",
    [
        "marks.csv?sex=girl",
        "marks.csv?raters=some",
        "marks.csv?sx=male",
        "marks.csv?images=true",
        "archive.zip?sex=male",
    ],
)
def test_a_slip_in_the_query_is_refused(lead, address):
    assert lead.get(EXPORT + address).status_code == 400


def test_only_leads_export_and_each_export_is_logged(study, lead, viewer, annotator, outsider):
    for name in FORMATS:
        for address in (EXPORT + name, f"{EXPORT}{name}/summary/", "/studies/gods/export/"):
            assert [client.get(address).status_code for client in (viewer, annotator, outsider)] == [403, 403, 404]
        download(lead, name)
    assert lead.get(f"{EXPORT}marks.pdf").status_code == 404
    download(lead, "marks.csv?context=Bellevue")
    details = [entry.detail for entry in study.log.filter(action="export", actor="lead")]
    assert len(details) == len(FORMATS) + 1
    assert details[0] == "marks.csv, 0 drawings, filtered by context"


def test_figures_count_their_own_parts(lead, add_drawing, annotate):
    drawing = add_drawing()
    eyes = [point("A1.2.2", x, 50) for x in (20, 30, 110, 300)]
    annotate(drawing, [box("C1", 0, 0, 200, 200), box("C2", 100, 40, 40, 40), *eyes])
    assert [row["main_figure"] for row in rows(download(lead, "figures.csv"))] == ["", ""]
    annotate(drawing, [box("GOD", 98, 38, 44, 44)], task="position", rater="ben")
    table = rows(download(lead, "figures.csv?from_task=anthropomorphism"))
    assert [(row["item"], row["n_eyes"], row["n_heads"], row["main_figure"]) for row in table] == [
        ("C1", "2", "0", "FALSE"),
        ("C2", "1", "0", "TRUE"),
    ]
    assert (float(table[1]["centre_x"]), float(table[1]["area"])) == (120 / 400, 1600 / 120_000)


def test_a_part_that_nobody_was_asked_about_is_not_counted_as_none(study, lead, add_drawing, annotate, worker):
    annotate(add_drawing(), [box("C1", 0, 0, 200, 200)])
    wing = {"code": "wing", "name": "Wing", "kind": "box", "count_label": "wings", "tasks": ["anthropomorphism"]}
    save_item(study, None, wing)
    annotate(add_drawing(), [box("C1", 0, 0, 200, 200)])
    assert [(row["n_eyes"], row["n_wings"]) for row in rows(download(lead, "figures.csv"))] == [("0", ""), ("0", "0")]
    assert [row["anthropomorphism_wings"] for row in rows(download(lead, "drawings.csv"))] == ["", "0"]


def test_drawings_wait_for_their_features_and_can_be_clustered(lead, add_drawing, annotate, worker, tmp_path):
    drawings = [add_drawing() for _ in range(9)]
    annotate(drawings[0], [box("GOD", 0, 0, 200, 300)], task="position")
    add_drawing(exclusion="torn")
    assert not Measurement.objects.exists()
    (path := tmp_path / "drawings.csv").write_bytes(download(lead, "drawings.csv"))
    table = FeatureTable.read(path)
    for values in measure(picture(drawings[0])).values():
        assert {name: table.columns[name][0] for name in values} == pytest.approx(values)
    assert table.columns["position_x"][0] == 0.25
    done = CliRunner().invoke(
        main, ["cluster", str(path), "--blocks", "colour", "--clusters", "3", "-o", str(tmp_path)]
    )
    assert done.exit_code == 0, done.output
    assert [row["drawing"] for row in rows((tmp_path / "points.csv").read_bytes())] == [f"scan{n}" for n in range(9)]


def test_features_that_do_not_come_give_no_table(lead, add_drawing, monkeypatch):
    add_drawing()
    monkeypatch.setattr(exporting, "PATIENCE_SECONDS", 0)
    response = lead.get(f"{EXPORT}drawings.csv")
    assert (response.status_code, response["Retry-After"]) == (503, "30")


def test_a_drawing_that_comes_during_the_export_is_measured_too(lead, add_drawing, run_jobs, monkeypatch):
    add_drawing()
    arrivals = [add_drawing]

    def work(_):
        run_jobs()
        if arrivals:
            arrivals.pop()()

    monkeypatch.setattr(exporting.time, "sleep", work)
    assert [bool(row["entropy"]) for row in rows(download(lead, "drawings.csv"))] == [True, True]


def test_drawings_read_back_as_metadata(study, twin, lead, add_drawing, worker):
    study.variables.create(key="grade", label="Grade", type="number")
    known = {"country": "NA", "sex": "male", "age_months": 108, "age_span": 11, "context": "=SUM(A1)"}
    for values in (known | {"publishable": True, "variables": {"grade": 3}}, {"country": "CH"}, {}):
        drawing = add_drawing(**values)
        add_drawing(drawing.file_name, into=twin)
    table = io.BytesIO(download(lead, "drawings.csv"))
    table.name = "drawings.csv"
    response = lead.post("/api/v1/studies/twin/metadata/", {"file": table})
    assert response.status_code == 200, response.content
    fields = [*known, "publishable", "variables"]
    assert list(twin.drawings.values(*fields)) == list(study.drawings.values(*fields))


@pytest.mark.parametrize("name", ["drawings", "marks", "figures", "answers", "annotations"])
def test_workbook_csv_and_dictionary_agree(study, lead, add_drawing, annotate, worker, name):
    add_questions(study)
    for key in ("with", "if", "класс_" * 8 + "а", "класс_" * 8 + "б"):
        study.variables.create(key=key, label=key, type="category")
    drawing = add_drawing("=1+1.png", variables={"with": "@home"})
    annotate(drawing, [*FACE, box("C1", 0, 0, 300, 300)], answers={"skill": 2, "story": "-x"}, comment="a,\n“b”")
    frame = pd.read_csv(io.BytesIO(download(lead, f"{name}.csv")))
    assert set(frame["drawing"]) == {"'=1+1"}
    for column in frame:
        assert re.fullmatch(r"[^\W\d_]\w*", column)
        assert len(column.encode()) <= 64
        assert column not in ("with", "if")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(download(lead, f"{name}.xlsx")))
    header, *cells = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
    assert (header, len(cells), cells[0][0]) == (list(frame), len(frame), "=1+1")
    assert [
        row[1] for row in workbook.get_sheet_by_name("dictionary", load_merged_cells=False).to_python()[1:]
    ] == header
    assert [row["column"] for row in rows(download(lead, "dictionary.csv")) if row["table"] == name] == header


def test_the_deidentified_export_names_nobody(study, lead, add_drawing, annotate, worker):
    add_questions(study)
    kinds = {
        "kid": "number",
        "school": "category",
        "town": "category",
        "remark": "text",
        "day": "date",
        "phone": "number",
    }
    for key, kind in (kinds | {"grade": "number", "prompt": "category"}).items():
        study.variables.create(key=key, label=key, type=kind, open_to_viewers=key not in ("town", "phone"))
    study.nesting = ["kid"]
    study.save()
    values = {
        "school": "SECRET school",
        "town": "SECRET town",
        "remark": "SECRET",
        "day": "2015-04-03",
        "phone": 7654321,
    }
    for number in range(4):
        variables = values | {"kid": 987650 + number // 2, "grade": 3, "prompt": "god"}
        drawing = add_drawing(
            f"SECRET{number}.png", variables=variables, publishable=number in (0, 3), exclusion="SECRET" * (number == 3)
        )
        marks = [HEAD | {"comment": "SECRET", "id": "SECRET"}, box("C1", 0, 0, 300, 300)]
        annotate(drawing, marks, rater="SECRET rater", comment="SECRET", answers={"story": "SECRET", "mood": "glad"})
    files = unzipped(download(lead, "deidentified.zip?images=true"))
    everything = b"\n".join([*files.values(), *map(str.encode, files)])
    assert not re.search(rb"SECRET|\d{4}-\d\d-\d\d|,(7654321|98765\d),", everything)
    table = rows(files["drawings.csv"])
    assert [row["drawing"] for row in table] == sorted(Drawing.objects.in_analysis().values_list("code", flat=True))
    assert sorted(pd.Series([row["kid"] for row in table]).value_counts()) == [1, 2]
    assert {(row["grade"], row["prompt"], "id" in row) for row in table} == {("3", "god", False)}
    assert [row["answer"] for row in rows(files["answers.csv"])] == ["glad"] * 3
    assert len(rows(files["marks.csv"])) == 6
    assert [name for name in files if name.endswith(".jpg")] == [f"images/{Drawing.objects.first().code}.jpg"]
    assert b"Images that are not publishable: 2 left out" in files["README.txt"]


def test_an_open_category_with_a_value_for_each_child_is_recoded(study, lead, add_drawing, worker, monkeypatch):
    monkeypatch.setattr("exchange.tables.drawings.MOST_CATEGORIES", 2)
    study.variables.create(key="vorname", label="Vorname", type="category", open_to_viewers=True)
    for name in ("Anna", "Bora", "Cleo"):
        add_drawing(variables={"vorname": name})
    table = rows(unzipped(download(lead, "deidentified.zip"))["drawings.csv"])
    assert {row["vorname"] for row in table} == {"vorname_1", "vorname_2", "vorname_3"}


def test_an_image_that_is_masked_during_an_export_is_left_out(study, add_drawing):
    kept, masked = add_drawing(), add_drawing()
    selection = Selection(Access(study, None), images=True)
    entries = image_entries(selection, [kept.pk, masked.pk])
    assert next(entries)[0] == "images/scan0.jpg"
    masked.set_edits({"masks": [{"x": 0, "y": 0, "width": 60, "height": 50}]})
    masked.save()
    assert list(entries) == []
    assert selection.notes == ["Images that were edited or erased during the export: 1 left out."]


def test_work_saved_during_an_export_does_not_break_it(study, lead, add_drawing, annotate, monkeypatch):
    monkeypatch.setattr("exchange.selection.BATCH_DRAWINGS", 1)
    monkeypatch.setattr(exporting, "PIECE", 1)
    monkeypatch.setattr("exchange.formats.streams.json_chunks.__defaults__", (1,))
    first, erased, last = add_drawing(), add_drawing(), add_drawing()
    annotate(first, FACE)
    annotate(erased, FACE)
    pieces = iter(lead.get(f"{EXPORT}annotations.json").streaming_content)
    start = b""
    while b"scan0" not in start:
        start += next(pieces)
    erased.delete()
    annotate(last, [HEAD], rater="newcomer")
    annotate(add_drawing(), FACE)
    annotations = json.loads(start + b"".join(pieces))["annotations"]
    assert [(each["drawing"], each["annotator"]) for each in annotations] == [("scan0", "ana"), ("scan2", "newcomer")]


def test_the_reference_names_every_format_and_option(pytestconfig):
    reference = (pytestconfig.rootpath / "docs/reference/formats.md").read_text(encoding="utf-8")
    assert [name for name in (*FORMATS, *OPTIONS) if f"`{name}`" not in reference] == []
