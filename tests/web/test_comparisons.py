import csv
import io
import zipfile

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from analysis import measuring
from analysis.models import Measurement
from annotation.raters import rater_named
from annotation.saving import save_annotation
from drawings.models import Drawing
from limner.blocks import BLOCKS
from project.demo import start_demo
from studies.models import Study
from tests.web.conftest import signed_in

API, PAGES = "/api/v1/studies/gods/comparisons/", "/studies/gods/compare/"
NESTING = "/api/v1/studies/gods/nesting/"
pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.fixture
def pairs(study):
    """Eight schools of six children, numbered from 1 in each. Sad drawings have twice the blue, on any size of page."""
    for key in ("child", "school", "prompt"):
        study.variables.create(key=key, label=f"The {key}", type="category", open_to_viewers=key == "prompt")
    study.nesting = ["child", "school"]
    study.save()
    rng, drawings = np.random.default_rng(0), []
    for school, child, sad in np.ndindex(8, 6, 2):
        variables = {"school": f"s{school}", "child": f"c{child}", "prompt": "sad" if sad else "happy"}
        facts = {"sex": ("female", "male")[child % 2], "country": "CH" if school < 4 else "JP", "variables": variables}
        drawing = study.drawings.create(
            sha256=f"{len(drawings)}", width=400, height=300, dpi=300 if school < 4 else 150, **facts
        )
        blue = 20 + 20 * sad + int(rng.integers(-5, 6))
        colours = {"colour_blue": blue, "colour_red": 100 - blue, "colour_white": int(rng.integers(5000))}
        for name in measuring.EVERYDAY:
            block = measuring.MEASURED[name]
            values = dict.fromkeys(block.columns + block.extras, 0) | colours if name == "colour" else {}
            values = values or {column: rng.uniform(0.99, 1) for column in block.columns}
            Measurement.objects.create(
                drawing=drawing, block=name, recipe="corrected", version=block.version, values=values
            )
        drawings.append(drawing)
    return drawings


def ask(client, **query):
    response = client.get(API, query)
    assert response.status_code == 200, response.content
    return response.json()


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode())))


def test_colours_are_shares_of_the_marks_paired_and_corrected(lead, pairs):
    found = ask(lead, outcome="colour", by="prompt", allow="sex")
    assert len(found["comparisons"]) == len(BLOCKS["colour"].columns) - 1
    red, blue = (each for each in found["comparisons"] if each["finding"])
    assert [group["mean"] for group in blue["groups"]] == pytest.approx([0.2, 0.4], abs=0.01)
    assert (blue["children"], blue["units"], blue["absorbed"]) == (48, 8, ["Sex"])
    assert blue["finding"]["test"]["df"] == [7]
    assert red["finding"]["effects"][0]["estimate"] == pytest.approx(-0.2, abs=0.01)
    table = rows_of(lead.get(f"{API}table.csv?outcome=colour&by=prompt&allow=sex"))
    assert [float(row["q"]) for row in table if row["q"]] == [red["q"], blue["q"]]


def test_each_figures_numbers_come_as_csv(lead, pairs):
    for path in ("comparisons/", "comparisons/groups/"):
        address, query = f"/api/v1/studies/gods/{path}", {"outcome": "colour", "by": "prompt"}
        figures = lead.get(address, query).json()["figures"]
        with zipfile.ZipFile(io.BytesIO(lead.get(f"{address}figures.zip", query).getvalue())) as files:
            rows = {name.removesuffix(".csv"): files.read(name).count(b"\n") for name in files.namelist()}
        assert rows == {name: len(figure["table"]) for name, figure in figures.items()} != {}


def test_of_hundreds_of_outcomes_the_page_shows_the_strongest_and_no_angle_is_tested(lead, pairs):
    block, rng, last = BLOCKS["complexity"], np.random.default_rng(0), BLOCKS["complexity"].columns[-1]
    for drawing in pairs:
        values = dict(zip(block.columns, rng.random(len(block.columns)).tolist(), strict=True))
        values[last] += drawing.variables["prompt"] == "sad"
        drawing.measurements.create(block=block.name, recipe=block.model(), version=block.version, values=values)
    found = ask(lead, outcome="complexity", by="prompt")
    assert len(found["comparisons"]) == 246 - 6
    assert len(found["figures"]["effects"]["table"]) == 1 + 40
    page = lead.get(f"{PAGES}?outcome=complexity&by=prompt").text
    assert page.count('<a href="?outcome=complexity_') == 40
    assert f'<a href="?outcome={last}' in page
    assert "40 of 240 outcomes" in page
    refused = lead.get(f"{API}?outcome=complexity_whole_mean_hue&by=prompt")
    assert "an angle" in refused.text


def test_the_filter_the_reference_and_exclusions_apply(lead, pairs):
    Drawing.objects.filter(pk=pairs[0].pk).update(exclusion="torn")
    (blue,) = ask(lead, outcome="colour_blue", by="prompt", reference="sad", sex="female")["comparisons"]
    assert [(group["label"], group["n"]) for group in blue["groups"]] == [("sad", 23), ("happy", 23)]
    assert blue["finding"]["effects"][0]["estimate"] == pytest.approx(-1)
    page = lead.get(f"{PAGES}?outcome=colour_blue&by=prompt&sex=female").text
    assert "only the drawings whose sex was “female”" in page
    assert "/drawings/?view=included&amp;sex=female&amp;prompt=sad" in page


def test_a_variable_named_like_a_parameter_still_filters(lead, study, pairs):
    study.variables.create(key="group", label="Group", type="category")
    Drawing.objects.filter(pk=pairs[0].pk).update(variables={**pairs[0].variables, "group": "a"})
    assert ask(lead, outcome="entropy", by="sex", **{"filter.group": "a"})["comparisons"][0]["n"] == 1


def test_groups_scanned_differently_are_pointed_out(lead, pairs):
    assert ask(lead, outcome="colour_blue", by="prompt")["scanner"] == {}
    assert ask(lead, outcome="colour_blue", by="country")["scanner"] == {
        "scan.dpi": "Resolution (dpi) also differs by country: its median is 150 for “Japan” and 300 for “Switzerland”."
    }
    assert "by=country&amp;allow=scan.dpi" in lead.get(f"{PAGES}?outcome=colour_blue&by=country").text
    assert "collinearity" in ask(lead, outcome="colour_blue", by="country", allow="scan.dpi")["result"][0]


def test_an_age_in_whole_years_stands_at_its_middle(lead, pairs):
    for index, drawing in enumerate(pairs):
        Drawing.objects.filter(pk=drawing.pk).update(age_months=108 + 12 * (index // 2 % 3), age_span=11)
    groups = ask(lead, outcome="entropy", by="age_months")["comparisons"][0]["groups"]
    assert [group["label"] for group in groups] == ["113.5", "125.5", "137.5"]


def test_counts_and_answers_come_from_the_annotations_that_count(lead, study, pairs):
    task, rater = study.tasks.get(slug="anthropomorphism"), rater_named(study, "First")
    mood = study.items.create(code="Q", name="Mood", kind="choice", options=["calm", "angry", "afraid"])
    task.items.add(mood, study.items.create(code="S", name="Skill", kind="rating", options=[0, 5, 10]))
    for index, drawing in enumerate(pairs[2:]):
        marks = [{"item": "A1.2.2", "x": 5 + eye, "y": 5} for eye in range(2 * (index % 2))]
        body = {"revision": 0, "status": "submitted", "marks": marks}
        save_annotation(task, drawing, rater, body | {"answers": {"Q": mood.options[index % 3], "S": 10 * (index % 2)}})
    save_annotation(task, pairs[2], rater_named(study, "Second"), body)
    (eyes,) = ask(lead, outcome="item.A1.2.2", by="prompt")["comparisons"]
    assert [(group["n"], group["mean"]) for group in eyes["groups"]] == [(47, 0), (47, 2)]
    assert [group["mean"] for group in ask(lead, outcome="answer.S", by="prompt")["comparisons"][0]["groups"]] == [
        0,
        10,
    ]
    moods = ask(lead, outcome="answer.Q", by="sex")
    assert [each["outcome"] for each in moods["comparisons"]] == ["Mood: calm", "Mood: angry", "Mood: afraid"]
    assert moods["overall"]["finding"]["method"] == "Rao–Scott test of association"
    assert [each["outcome"] for each in ask(lead, outcome="answer.Q", by="sex", category=2)["comparisons"]] == [
        "Mood: angry"
    ]


def test_a_lead_declares_the_nesting_before_any_test(lead, viewer, study, pairs):
    assert lead.put(NESTING, {"levels": None}, format="json").json() == {
        "levels": None,
        "suggested": ["child", "school"],
    }
    assert "declare" in lead.get(f"{API}?outcome=entropy&by=sex").json()["detail"]
    assert "A lead must first" in viewer.get(f"{PAGES}?outcome=entropy&by=sex").text
    form = lead.get(f"{PAGES}?outcome=entropy&by=sex").url
    assert lead.post(form, {}).status_code == 400
    assert lead.post(form, {"child": "child", "school": "school"}).url == f"{PAGES}?outcome=entropy&by=sex"
    assert lead.get(NESTING).json()["levels"] == ["child", "school"]
    study.variables.filter(key="school").delete()
    assert lead.get(NESTING).json()["levels"] is None


def test_levels_in_the_wrong_order_are_refused(lead, pairs):
    for index, drawing in enumerate(pairs):
        Drawing.objects.filter(pk=drawing.pk).update(variables={**drawing.variables, "child": f"c{index // 2}"})
    assert "Swap" in lead.put(NESTING, {"levels": ["school", "child"]}, format="json").json()["levels"][0]
    for levels in (["nothing"], ["school", "school"], "school", [["school"]]):
        assert lead.put(NESTING, {"levels": levels}, format="json").status_code == 400


def test_a_viewer_gets_the_same_test_and_learns_no_hidden_variable(lead, viewer, pairs):
    query = {"outcome": "colour_blue", "by": "prompt"}
    assert ask(viewer, **query)["comparisons"][0]["finding"] == ask(lead, **query)["comparisons"][0]["finding"]
    Drawing.objects.filter(pk=pairs[0].pk).update(exclusion="names the teacher")
    for address in (
        API,
        f"{API}choices/",
        f"{API}groups/",
        f"{API}sample/",
        PAGES,
        f"{PAGES}groups/",
        f"{PAGES}sample/",
    ):
        text = viewer.get(address, query).text
        assert not [secret for secret in ("school", "The child", "teacher") if secret in text], address
    for hidden in ({"by": "school"}, {"allow": "school"}, {"school": "s1"}):
        assert "no variable called “school”" in viewer.get(API, query | hidden).text
    assert viewer.get(NESTING).status_code == viewer.get(f"{PAGES}nesting/").status_code == 403


def test_annotators_and_outsiders_get_nothing(annotator, outsider, pairs):
    for ending in ("", "choices/", "table.csv", "groups/", "groups/mean.png", "sample/", "sample.csv", "measuring/1/"):
        assert (annotator.get(API + ending).status_code, outsider.get(API + ending).status_code) == (403, 404)
    assert (annotator.get(PAGES).status_code, outsider.get(PAGES).status_code) == (403, 404)


@pytest.mark.parametrize(
    "junk",
    [
        *({"outcome": "colour_white"}, {"outcome": "answer.\0"}, {"outcome": "item.X"}, {"by": "nothing"}),
        *({"allow": "sex"}, {"recipe": "best"}, {"run": "9" * 30}, {"outcome": "cluster", "run": 5}, {"sex": "girl"}),
    ],
)
def test_a_wrong_question_is_refused_by_page_and_api(lead, pairs, junk):
    query = {"outcome": "entropy", "by": "sex", **junk}
    assert lead.get(API, query).status_code == lead.get(PAGES, query).status_code == 400


def test_each_kind_of_outcome_has_a_page_even_with_no_drawings(lead, pairs):
    outcomes = {"colour", "has", "has_red", "gravity", "position", "position_x", "figure", "figure_none", "items"}
    assert outcomes <= set(lead.get(f"{API}choices/").json()["outcomes"])
    assert "None of these drawings has a value" in lead.get(f"{PAGES}?outcome=form&by=sex&country=BR").text
    for outcome in outcomes:
        for more in ({"by": "scan.paper"}, {"by": "prompt", "allow": "sex"}, {"by": "sex", "country": "BR"}):
            assert lead.get(PAGES, {"outcome": outcome, **more}).status_code == 200
    assert "No drawings to show" in lead.get(f"{PAGES}groups/?by=sex&country=BR").text


def test_the_sample_table_counts_exclusions_apart(lead, viewer, pairs):
    Drawing.objects.filter(pk=pairs[0].pk).update(exclusion="torn")
    Drawing.objects.filter(pk=pairs[1].pk).update(is_back=True)
    rows = rows_of(lead.get(f"{API}sample.csv?country=CH"))
    assert [list(row.values()) for row in rows] == [
        ["Switzerland", "unknown", "female", "unknown", "22", "1"],
        ["Switzerland", "unknown", "male", "unknown", "24", "0"],
    ]
    assert {row["excluded"] for row in rows_of(viewer.get(f"{API}sample.csv"))} == {""}
    page = lead.get(f"{PAGES}sample/")
    assert (page.context["table"]["totals"]["total"]["n"], page.context["exclusions"]) == (94, {"torn": 1})


def test_a_downloaded_mean_image_has_only_publishable_drawings(viewer, add_drawing):
    for grey, sex, publishable in ((100, "female", True), (200, "female", False), (0, "male", False)):
        file = io.BytesIO()
        Image.new("L", (400, 300), grey).save(file, "PNG")
        add_drawing(content=file.getvalue(), sex=sex, publishable=publishable)
    address = f"{API}groups/mean.png?by=sex&group="
    shown, downloaded = (
        Image.open(io.BytesIO(viewer.get(f"{address}female{end}").content)) for end in ("", "&download=1")
    )
    assert (shown.size, shown.getpixel((9, 9)), downloaded.getpixel((9, 9))) == ((320, 240), (150,) * 3, (100,) * 3)
    assert "publishable" in viewer.get(f"{address}male&download=1").json()["group"][0]


def test_missing_features_show_progress_and_a_cancelled_job_stays_cancelled(lead, viewer, add_drawing, run_jobs):
    add_drawing(sex="female")
    job = viewer.get(f"{API}groups/?by=sex")
    assert job.status_code == 202
    waiting = viewer.get(f"{PAGES}groups/?by=sex").url
    assert viewer.get(viewer.get(waiting).context["address"]).json()["status"] == "queued"
    lead.post(f"/api/v1/studies/gods/jobs/{job.json()['id']}/cancel/")
    assert "The measuring was cancelled" in viewer.get(waiting).text
    waiting = viewer.get(f"{PAGES}groups/?by=sex").url
    run_jobs()
    assert "Colour profiles" in viewer.get(waiting, follow=True).text


def test_the_demos_planted_effects_are_found_and_handedness_is_not(db, run_jobs):
    start_demo()
    run_jobs()
    study = Study.objects.get(slug="demo")
    client, run = signed_in("reader", study, "viewer"), study.runs.get(name="Colour and gravity").pk

    def asked(outcome, by, **more):
        return client.get("/api/v1/studies/demo/comparisons/", {"outcome": outcome, "by": by, **more}).json()

    assert "higher on the page with increasing age" in asked("position_y", "age_months", allow="country")["result"][0]
    assert "smaller with increasing age" in asked("item.C1", "age_months")["result"][0]
    assert "larger for “religious” than for “public”" in asked("item.A2", "context")["result"][0]
    assert sum(each["clear"] for each in asked("colour", "country")["comparisons"]) >= 7
    assert asked("cluster", "country", run=run)["overall"]["clear"]
    for outcome in ("colour", "position", "figure", "gravity", "cluster"):
        assert not any(each["clear"] for each in asked(outcome, "handedness", run=run)["comparisons"]), outcome


def test_forms_offer_exact_values_with_no_query_for_each_variable(study, lead, pairs):
    def queries():
        with CaptureQueriesContext(connection) as asked:
            for address in (PAGES, f"{API}choices/", "/studies/gods/runs/new/"):
                assert lead.get(address).status_code == 200
        return len(asked)

    queries()
    before = queries()
    study.variables.create(key="years", label="Years", type="number")
    for drawing, years in zip(pairs, (85 / 12, 85 / 12, 9), strict=False):
        study.drawings.filter(pk=drawing.pk).update(variables={"years": years})
    assert queries() == before
    offered = {each["name"]: list(each["options"]) for each in lead.get(PAGES).context["filters"]}
    assert (offered["years"], offered["sex"]) == ([str(85 / 12), "9", "unknown"], ["female", "male"])


def test_an_empty_study_asks_for_drawings_and_not_for_its_nesting(lead):
    assert "No drawings to compare" in lead.get(PAGES).text
