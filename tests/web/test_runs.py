"""Launching runs, exploring them and taking them away."""

import base64
import csv
import io
import json
import pickle
import re
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from analysis import preview
from analysis.api import run_downloads
from analysis.models import Measurement, Run, StoredSnapshot
from drawings.erasure import erase_drawing
from drawings.files import open_rendition
from drawings.variable_changes import delete_variable
from limner import blocks
from limner.clustering import RunSettings, cluster
from project.commands.cluster import command as cluster_command
from studies.access import Access

API, PAGES = "/api/v1/studies/gods/", "/studies/gods/runs/"
BLOCKS = {"colour": 2, "gravity": 1}
pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.fixture
def drawings(study, add_drawing):
    """Red, blue and green blots in turn. Every red one is Swiss, as is one blue one; the last age is unknown."""
    study.variables.create(key="school", label="School", type="category")
    study.variables.create(key="prompt", label="Prompt", type="category", open_to_viewers=True)
    return [
        add_drawing(
            f"Zoé Secret {number}.png",
            country="CH" if number % 3 == 0 or number == 1 else "JP",
            sex=("female", "male")[number % 2],
            age_months=None if number == 17 else 80 + 5 * number,
            variables={"school": f"Hidden Hill {number % 2}", "prompt": ("happy", "sad")[number < 6]},
        )
        for number in range(18)
    ]


@pytest.fixture
def launch(lead, run_jobs):
    def finished(**settings):
        answer = lead.post(f"{API}runs/", {"blocks": BLOCKS, "max_clusters": 4, **settings}, format="json")
        assert answer.status_code == 202, answer.json()
        run_jobs()
        return f"{API}runs/{answer.json()['id']}/"

    return finished


@pytest.fixture
def run(drawings, launch):
    return launch(clusters=3)


def content(client, address):
    answer = client.get(address)
    assert answer.status_code == 200, answer.content
    return answer.getvalue()


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def page_of(run):
    return run.removeprefix("/api/v1")


def cluster_of(client, run, drawing):
    return client.get(f"{run}drawings/{drawing.pk}/").json()["cluster"]


def blank_sheet():
    file = io.BytesIO()
    Image.new("RGB", (400, 300), "white").save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("quick", [0, 2000])
def test_the_preview_counts_what_the_run_then_does(lead, drawings, add_drawing, launch, run_jobs, monkeypatch, quick):
    monkeypatch.setattr(preview, "QUICK", quick)
    blank = add_drawing(content=blank_sheet(), sex="female")
    add_drawing(sex="female", exclusion="torn")
    body = {"blocks": BLOCKS, "filter": {"sex": "female"}}
    assert lead.post(f"{API}runs/preview/", body, format="json").json()["unmeasured"] == 10
    run = launch(**body)
    counted = lead.post(f"{API}runs/preview/", body, format="json").json()
    assert [counted[key] for key in ("drawings", "excluded", "outside_filter", "remaining", "unmeasured")] == [
        20,
        1,
        9,
        9,
        0,
    ]
    assert counted["blocks"][0] == {"block": "colour", "remaining": 9, "left_out": {"blank sheet": 1}}
    summary = lead.get(run).json()["summary"]
    assert summary["drawings"] == 9
    assert summary["left_out"] == {"Outside the filter": 9, "Excluded by a lead": 1, "Colour: blank sheet": 1}
    assert [row["id"] for row in lead.get(f"{run}left-out/?reason=Colour: blank sheet").json()["results"]] == [blank.pk]
    assert blank.file_name in lead.get(f"{page_of(run)}left-out/").text


def test_a_house_can_be_the_main_figure(lead, study, drawings, launch):
    task = study.tasks.get(items__code="A5")
    for number, drawing in enumerate(drawings[:6]):
        house = {"item": "A5", "x": 40 * number, "y": 100, "width": 40, "height": 100}
        body = {"revision": 0, "status": "submitted", "marks": [house]}
        assert lead.put(f"{API}tasks/{task.slug}/annotations/{drawing.pk}/", body, format="json").status_code == 200
    run = launch(blocks=["position"], subject="A5", clusters=2)
    cards = lead.get(f"{run}clusters/").json()["cards"]
    assert sorted(x for card in cards for x in card["places"][0]["x"]) == [0.05, 0.15, 0.25, 0.35, 0.45, 0.55]
    leftmost = min(cards, key=lambda card: card["places"][0]["x"][0])
    assert leftmost["traits"] == ["Main figure’s position: further left"]
    assert "item A5" in lead.get(f"{run}clusters/").json()["methods"]
    assert lead.get(f"{run}map/").json()["figure"]["layout"]["yaxis"]["title"]["text"] == "Drawings, stacked"
    presets = lead.get(PAGES).text
    assert presets.index('value="Main figure"') < presets.index('value="Anthropomorphism"')


def test_a_copy_opens_with_every_setting_of_its_run(lead, drawings, launch):
    settings = {"theta": {"colour": 0.25}, "seed": 7, "recipe": "published", "filter": {"age_months": [80, 85, 90, 95]}}
    first = lead.get(launch(**settings)).json()
    address = f"{PAGES}new/?copy={first['id']}"
    form = lead.get(address).context["form"]
    answer = lead.post(
        address, {field.name: field.value() or "" for field in form if field.value() != []} | {"seed": 8}
    )
    assert answer.status_code == 302, answer.context["form"].errors
    changed = {"seed": 8, "filter": {"age_months": ["80", "85", "90", "95"]}}
    assert Run.objects.first().settings == first["settings"] | changed


@pytest.mark.parametrize(
    "view",
    [
        "",
        "sex=female&country=CH&country=JP",
        "age_months=unknown",
        "age_months=80..90&age_months=100",
        "country=ch&cluster=1",
    ],
)
def test_map_gallery_cards_and_table_hold_the_same_drawings(lead, run, view):
    drawn = lead.get(f"{run}map/?{view}").json()
    on_map = {pk for trace in drawn["figure"]["data"] if "cluster" in trace["meta"] for pk in trace["customdata"]}
    in_gallery = {tile["id"] for tile in lead.get(f"{run}drawings/?{view}").json()["results"]}
    in_table = {int(row["id"]) for row in rows_of(content(lead, f"{run}points.csv?{view}"))}
    assert on_map == in_gallery == in_table != set()
    assert (
        drawn["selected"]
        == len(on_map)
        == sum(c["selected"] for c in lead.get(f"{run}clusters/?{view}").json()["cards"])
    )


def test_filters_hide_drawings_move_none_and_count_under_the_other_filters(lead, drawings, run):
    def places(answer):
        return {p for t in answer["figure"]["data"] for p in zip(t["customdata"], t["x"], t["y"], strict=True)}

    whole, part = lead.get(f"{run}map/").json(), lead.get(f"{run}map/?country=CH&sex=male").json()
    assert places(part) < places(whole)
    assert {place[0] for place in places(part)} == {drawings[number].pk for number in (1, 3, 9, 15)}
    assert part["figure"]["layout"]["xaxis"] == whole["figure"]["layout"]["xaxis"]
    counts = {f["key"]: {value["value"]: value["count"] for value in f["values"]} for f in part["filters"]}
    assert (counts["country"], counts["sex"]) == ({"CH": 4, "JP": 5}, {"female": 3, "male": 4})


def test_composition_is_balanced_by_the_formula_even_within_a_selection(lead, drawings, run):
    blue = cluster_of(lead, run, drawings[1])
    for view in ("", f"cluster={blue}"):
        country = lead.get(f"{run}clusters/?{view}").json()["cards"][blue - 1]["composition"][0]
        assert (country["groups"], country["counts"]) == (["Switzerland", "Japan"], [1, 5])
        assert country["shares"][0] == pytest.approx((1 / 7) / (1 / 7 + 5 / 11))


def test_what_stands_out_in_a_cluster_stays_when_it_is_selected(lead, run):
    whole, selected = (lead.get(f"{run}clusters/?{query}").json() for query in ("", "cluster=1"))
    assert selected["cards"][0]["traits"] == whole["cards"][0]["traits"] != []
    assert selected["figures"]["profiles"]["table"][1] == whole["figures"]["profiles"]["table"][1]


def test_a_large_runs_files_are_the_same_from_a_child(lead, run, monkeypatch):
    ends, called = ("points.csv?sex=male", "report.html?clusters=2"), []

    def as_a_child_would(function, *arguments, **_):
        called.append(function)
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        return function(*arguments)

    here = [content(lead, run + end) for end in ends]
    monkeypatch.setattr(run_downloads, "SMALL_DRAWINGS", 10)
    monkeypatch.setattr(run_downloads, "in_child", as_a_child_would)
    assert [content(lead, run + end) for end in ends] == here
    assert len(called) == 2


def test_neighbours_and_typical_drawings_follow_the_distances(lead, drawings, run):
    rows = rows_of(content(lead, f"{run}points.csv"))
    places = {int(row["id"]): np.array([float(row[key]) for key in row if key.startswith("dim")]) for row in rows}
    nearest = sorted(places, key=lambda pk: np.linalg.norm(places[pk] - places[drawings[4].pk]))
    assert [tile["id"] for tile in lead.get(f"{run}drawings/?near-to={drawings[4].pk}").json()["results"]] == nearest[
        :13
    ]
    members = [int(row["id"]) for row in rows if row["cluster"] == "2"]
    centre = np.mean([places[pk] for pk in members], axis=0)
    typical = lead.get(f"{run}clusters/").json()["cards"][1]["typical"]
    assert [tile["id"] for tile in typical] == sorted(members, key=lambda pk: np.linalg.norm(places[pk] - centre))[:5]


def test_drawings_of_two_colours_on_one_spot_both_show(lead, add_drawing, launch):
    for number in range(9):
        add_drawing(sex="female" if number < 6 else "male")
    figure = lead.get(f"{launch(blocks=['colour'])}map/?colour-by=sex").json()["figure"]
    outer, inner = (set(trace["marker"]["size"]) for trace in figure["data"])
    assert (inner.pop() / outer.pop()) ** 2 == pytest.approx(1 / 3, abs=0.01)


def test_a_rerun_narrows_the_filter_and_never_widens_it(lead, drawings, launch, run_jobs):
    run = launch(filter={"country": "JP"})
    again = lead.post(f"{run}rerun/?sex=male&country=JP&country=CH").json()
    run_jobs()
    assert again["settings"]["filter"] == {"country": ["JP"], "sex": ["male"]}
    assert lead.get(f"{API}runs/{again['id']}/").json()["summary"]["drawings"] == 5
    assert lead.post(f"{run}rerun/?country=CH").status_code == 400


def test_two_runs_are_compared_on_the_drawings_they_share(lead, run, launch):
    other = lead.get(launch(filter={"sex": "male"}, clusters=3)).json()["id"]
    same = lead.get(f"{run}against/{other}/").json()
    assert (same["drawings"], same["adjusted_rand_index"]) == (9, 1)
    # By hand, for three groups of three against two of them merged: (9 − 4.5) / (13.5 − 4.5).
    merged = lead.get(f"{run}against/{other}/?other-clusters=2").json()
    assert merged["adjusted_rand_index"] == pytest.approx(0.5)
    links = re.findall(r'\?(clusters=[^"]*also-in[^"]*)">(\d+)<', lead.get(f"{page_of(run)}against/").text)
    assert [lead.get(f"{run}map/?{query.replace('amp;', '')}").json()["selected"] for query, _ in links] == [3, 3, 3]


def test_runs_are_renamed_cancelled_and_deleted_by_leads_only(lead, viewer, run):
    changes = [("patch", run), ("put", f"{run}clusters/1/"), ("post", f"{run}rerun/"), ("delete", run)]
    assert {getattr(viewer, method)(address, {"name": "x"}).status_code for method, address in changes} == {403}
    assert lead.patch(run, {"name": "Blots"}, format="json").json()["name"] == "Blots"
    lead.put(f"{run}clusters/2/", {"name": "Suns"}, format="json")
    assert [card["name"] for card in viewer.get(f"{run}clusters/").json()["cards"]] == ["", "Suns", ""]
    assert [card["name"] for card in viewer.get(f"{run}clusters/?clusters=2").json()["cards"]] == ["", ""]
    waiting = lead.post(f"{PAGES}preset/", {"preset": "Entropy"}).url
    assert lead.post(f"/api/v1{waiting}cancel/").json()["status"] == "cancelled"
    assert "was cancelled" in lead.get(waiting).text
    assert lead.get(f"/api/v1{waiting}map/").status_code == 409
    lead.post(f"{page_of(run)}delete/")
    assert lead.get(run).status_code == 404


def test_a_viewer_learns_no_file_name_and_no_closed_variable(viewer, drawings, launch):
    run = launch(filter={"school": "Hidden Hill 0"})
    ends = ["", "map/?more-filters=school,prompt", "drawings/", "clusters/", "left-out/", "points.csv", "report.html"]
    addresses = [f"{API}runs/", *(run + end for end in ends), PAGES, page_of(run), f"{page_of(run)}left-out/"]
    for address in addresses:
        assert not re.search(rb"(?i)Secret \d|Hidden Hill|school", content(viewer, address)), address
    assert rows_of(content(viewer, f"{run}points.csv"))[0].items() >= {("drawing", drawings[0].code), ("prompt", "sad")}
    for query in ("school=Hidden Hill 0", "colour-by=school"):
        assert viewer.get(f"{run}map/?{query}").status_code == 400
    assert viewer.get(f"{run}clusters/?compose-by=school").status_code == 400


def test_only_leads_are_told_why_a_run_failed(study, lead, viewer):
    job = study.jobs.create(status="failed", error="No drawing is from Hidden Hill.")
    run = study.runs.create(job=job, name="Pilot", settings=RunSettings.parse({"blocks": BLOCKS}).as_dict())
    for address in (f"{API}runs/{run.pk}/", f"{PAGES}{run.pk}/"):
        assert [b"Hidden Hill" in content(client, address) for client in (lead, viewer)] == [True, False]


def test_the_report_holds_only_publishable_pictures_and_no_names(lead, study, drawings, run):
    assert b"base64," not in content(lead, f"{run}report.html").partition(b"<script")[0]
    study.drawings.filter(pk=drawings[3].pk).update(publishable=True)
    report = content(lead, f"{run}report.html")
    mean, typical = map(base64.b64decode, re.findall(rb'<img alt="" src="data:image/\w+;base64,([^"]+)', report))
    with open_rendition(drawings[3], "thumbnail") as file:
        assert typical == file.read()
    assert np.array_equal(Image.open(io.BytesIO(mean)), Image.open(io.BytesIO(typical)))
    assert [drawing for drawing in drawings if drawing.code.encode() in report] == [drawings[3]]
    assert not re.search(rb"Secret \d|Hidden Hill", report)
    assert study.log.first().detail.startswith("report.html of run")


@pytest.mark.parametrize("settings", [{}, {"recipe": "published", "seed": 5, "filter": {"school": "Hidden Hill 1"}}])
def test_the_command_reproduces_a_run_exactly_from_its_bundle(lead, drawings, launch, tmp_path, monkeypatch, settings):
    run = launch(blocks={**BLOCKS, "form": 0.3}, theta={"colour": 0.7}, **settings)
    with zipfile.ZipFile(io.BytesIO(content(lead, f"{run}bundle.zip?clusters=4"))) as bundle:
        bundle.extractall(tmp_path / "bundle")
        assert not re.search(rb"Secret|Hidden Hill|female", b"".join(map(bundle.read, bundle.namelist())))
    monkeypatch.chdir(tmp_path / "bundle")
    arguments = re.search("limner cluster (.*)", (tmp_path / "bundle/README.txt").read_text())[1].split()
    assert CliRunner().invoke(cluster_command, arguments).exit_code == 0
    again = (tmp_path / "bundle/again/points.csv").read_bytes()
    assert again == (tmp_path / "bundle/points.csv").read_bytes()
    served = {
        row["code"]: (row["cluster"], row["dim1"]) for row in rows_of(content(lead, f"{run}points.csv?clusters=4"))
    }
    assert {row["drawing"]: (row["cluster"], row["dim1"]) for row in rows_of(again)} == served
    summary, original = (
        json.loads((tmp_path / "bundle/again/summary.json").read_text()),
        lead.get(run).json()["summary"],
    )
    assert all(
        summary[key] == original[key] for key in ("within", "silhouette", "stability", "verdicts", "eigenvalues")
    )


def test_an_erased_drawing_is_gone_from_everything(lead, study, drawings, run):
    study.drawings.update(publishable=True)
    gone, code, label = drawings[0].pk, drawings[0].code.encode(), cluster_of(lead, run, drawings[0])
    mean = content(lead, f"{run}clusters/{label}/mean.png")
    erase_drawing(Access(study, None), drawings[0])
    assert gone not in {pk for trace in lead.get(f"{run}map/").json()["figure"]["data"] for pk in trace["customdata"]}
    assert content(lead, f"{run}clusters/{label}/mean.png") != mean
    assert code not in content(lead, f"{run}report.html") + content(lead, f"{run}points.csv")
    with zipfile.ZipFile(io.BytesIO(content(lead, f"{run}bundle.zip"))) as bundle:
        assert code not in bundle.read("features.csv")
        assert b"erased" in bundle.read("README.txt")
    assert "Out of date" in lead.get(page_of(run)).text
    for drawing in drawings[1:]:
        erase_drawing(Access(study, None), drawing)
    for end in ("map/?colour-by=sex", "clusters/", "drawings/", "points.csv", "report.html", "bundle.zip"):
        assert content(lead, run + end)
    assert content(lead, page_of(run))


def test_erasing_a_childs_last_drawing_takes_the_child_out_of_filters_and_names(lead, study, drawings, launch):
    study.variables.create(key="child", label="Child", type="category")
    for number, drawing in enumerate(drawings):
        study.drawings.filter(pk=drawing.pk).update(variables={"child": f"Kid{number // 2}x"})
    run = launch(filter={"child": [f"Kid{number}x" for number in range(8)]}, name="With kid0x, Kid1x", clusters=2)
    lead.put(f"{run}clusters/1/", {"name": "Like Zoé Secret 0"}, format="json")
    erase_drawing(Access(study, None), study.drawings.get(pk=drawings[0].pk))
    assert "Kid0x" in lead.get(run).json()["settings"]["filter"]["child"]
    erase_drawing(Access(study, None), study.drawings.get(pk=drawings[1].pk))
    stored = [*Run.objects.values(), *study.jobs.values(), *StoredSnapshot.objects.values_list("inputs", "result")[0]]
    assert not re.search(
        "(?i)Kid0x|Secret 0", str([part if isinstance(part, dict) else bytes(part) for part in stored])
    )
    assert lead.get(run).json()["name"] == "With (erased), Kid1x"
    assert lead.post(f"{run}rerun/").json()["settings"]["filter"] == {"child": [f"Kid{n}x" for n in range(1, 8)]}


def test_every_charts_numbers_come_as_csv(lead, drawings, run):
    with zipfile.ZipFile(io.BytesIO(content(lead, f"{run}figures.zip?sex=female&compose-by=country"))) as files:
        tables = {name.removesuffix(".csv"): rows_of(files.read(name)) for name in files.namelist()}
    assert tables.keys() == lead.get(f"{run}clusters/").json()["figures"].keys()
    assert sum(int(row["drawings"]) for row in tables["composition"] if row["Country"] == "Switzerland") == 3
    assert sum(float(row["mean_share"]) for row in tables["colours"]) == pytest.approx(3)
    assert [row["clusters"] for row in tables["silhouette"]] == ["2", "3", "4"]


def test_junk_is_refused_and_other_studies_reach_nothing(lead, outsider, annotator, run):
    junk = ["clusters=99", "clusters=²", "x=0", "cluster=4", "in-lasso=1,2,3", "in-lasso=nan,1,2,2,3,0", "near-to=²"]
    junk += ["near-to=0", "also-in=999,2,1", "also-in=x", "sex=femal", "age_months=old", "age_months=1..2", "nope=1"]
    assert {query: lead.get(f"{run}map/?{query}").status_code for query in junk} == dict.fromkeys(junk, 400)
    assert lead.get(f"{run}clusters/?country=FR").json()["cards"][0]["selected"] == 0
    for name in ("\\u0000", "\\ud800"):
        body = f'{{"blocks": ["colour"], "name": "{name}"}}'
        assert lead.post(f"{API}runs/", body, content_type="application/json").status_code == 400
    assert annotator.get(f"{run}map/").status_code == 403
    assert outsider.get(f"{run}map/".replace("/gods/", "/other/")).status_code == 404
    assert outsider.get(f"/studies/other/runs/new/?copy={Run.objects.get().pk}").status_code == 404


def test_a_deleted_variable_leaves_old_runs(lead, study, drawings, launch):
    run = launch(filter={"school": ["Hidden Hill 0", "Hidden Hill 1"], "sex": "male"}, name="At Hidden Hill 1")
    before = rows_of(content(lead, f"{run}points.csv"))
    delete_variable(Access(study, None), study.variables.get(key="school"))
    stored = [*Run.objects.values(), *study.jobs.values(), *map(bytes, StoredSnapshot.objects.values_list()[0][1:])]
    assert "Hidden Hill" not in str(stored)
    assert lead.get(run).json()["settings"]["filter"] == {"school": ["(erased)"], "sex": "male"}
    study.variables.create(key="school", label="School", type="category")
    assert rows_of(content(lead, f"{run}points.csv")) == [
        {key: cell for key, cell in row.items() if key != "school"} for row in before
    ]


def test_what_goes_while_a_run_is_computed_is_not_saved_with_it(study, drawings, launch, monkeypatch):
    def interrupted(*arguments, **options):
        delete_variable(Access(study, None), study.variables.get(key="school"))
        erase_drawing(Access(study, None), drawings[0])
        return cluster(*arguments, **options)

    monkeypatch.setattr("analysis.runs.cluster", interrupted)
    launch()
    inputs = bytes(StoredSnapshot.objects.get().inputs)
    assert [text in inputs for text in (b"Hidden Hill", drawings[0].code.encode(), b"happy")] == [False, False, True]


def test_a_run_on_embeddings_is_described_in_everyday_terms(lead, study, drawings, launch, monkeypatch):
    block = blocks.BLOCKS["embedding"]
    monkeypatch.setattr(type(block), "require", lambda _: None)
    for number, drawing in enumerate(drawings):
        values = {f"embedding_00{place}": (number % 3 == place) + number / 1000 for place in range(3)}
        drawing.measurements.create(block="embedding", recipe=block.model(), version=block.version, values=values)
    run = launch(blocks=["embedding"], clusters=3)
    found = lead.get(f"{run}clusters/").json()
    blue = found["cards"][cluster_of(lead, run, drawings[1]) - 1]
    assert max(blue["colours"], key=lambda colour: colour["share"])["name"] == "Blue"
    assert "DINOv2" in found["methods"]
    report = content(lead, f"{run}report.html").decode()
    assert "Embedding: 0" not in str(found) + str(lead.get(f"{run}map/").json()) + report
    assert "DINOv2" in report
    assert "not used to find them" in report
    assert b"not used to find them" not in content(lead, f"{launch()}report.html")

    points = rows_of(content(lead, f"{run}points.csv"))
    coverage = dict(Measurement.objects.filter(block="coverage").values_list("drawing", "values__coverage"))
    r = np.corrcoef([(coverage[int(row["id"])], float(row["dim2"])) for row in points], rowvar=False)[0, 1]
    assert ["Share of the page drawn on", 2, pytest.approx(r)] in found["figures"]["correlations"]["table"]
    with zipfile.ZipFile(io.BytesIO(content(lead, f"{run}bundle.zip"))) as bundle:
        assert list(rows_of(bundle.read("features.csv"))[0])[2:] == list(values)


def test_the_filters_on_show_are_those_that_split_the_run(lead, viewer, run):
    for member, keys in ((lead, {"school", "prompt"}), (viewer, {"prompt"})):
        shown = {each["key"] for each in member.get(f"{run}map/").json()["filters"]}
        assert shown == {"country", "sex", "age_group", *keys}
