"""`limner cluster`, its files, and the figures and words of its report."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

import limner
from limner import figures
from limner.report import methods_paragraph, report_html
from project.cli import main
from tests.chromium import launch
from tests.library.feature_tables import drawing_like, table_of

MARKUP = "<b>x</b></script><img src=x>%{x}$y$"


@pytest.fixture
def table():
    table = drawing_like(90, groups=3)
    table.columns["gravity_x"][5] = np.nan
    return replace(table, recipe="published", text={"sex": ["female", "male", "female"] * 30})


@pytest.fixture
def run(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options):
        table.write_csv("features.csv")
        return CliRunner().invoke(main, ["cluster", "features.csv", "-o", "out/run", *options])

    return run


def test_the_files_hold_the_same_run_as_python_gives(run, table, tmp_path):
    answer = run("--blocks", "colour=2, gravity", "--theta", "1", "--clusters", "3", "--seed", "4")
    assert answer.output.startswith("89 drawings in 3 clusters: distinct groups.\nLeft out: 1 (Gravity: blank sheet).")
    expected = limner.cluster(table, blocks={"colour": 2, "gravity": 1}, theta=1, clusters=3, seed=4)
    assert expected.settings.recipe == "published"
    assert json.loads((tmp_path / "out/run/summary.json").read_text()) == expected.summary()
    points = pd.read_csv("out/run/points.csv")
    assert list(points)[:4] == ["drawing", "cluster", "dim1", "dim2"]
    assert points.drawing.tolist() == [f"child-{row}" for row in range(90) if row != 5]
    assert points.cluster.tolist() == expected.labels.tolist()
    np.testing.assert_allclose(points.iloc[:, 2:], expected.coordinates, atol=1e-12)
    assert (tmp_path / "out/run/left_out.csv").read_text() == "drawing,reason\nchild-5,Gravity: blank sheet\n"


def test_a_long_table_is_written_whole_and_in_order(tmp_path):
    table = drawing_like(1211)
    result = limner.cluster(table, max_clusters=2)
    limner.write_results(result, table, tmp_path)
    points = pd.read_csv(tmp_path / "points.csv")
    assert (points.drawing.tolist(), points.cluster.tolist()) == (table.drawings, result.labels.tolist())
    np.testing.assert_allclose(points.iloc[:, 2:], result.coordinates, atol=1e-12)


def test_a_settings_file_filters_the_table_and_the_report_names_no_file(run, table, tmp_path):
    settings = {"blocks": {"entropy": 1}, "filter": {"sex": "male", "drawing": table.drawings[:60]}}
    (tmp_path / "run.json").write_text(json.dumps(settings), encoding="utf-8-sig")
    assert run("--settings", "run.json").exit_code == 0
    points = pd.read_csv("out/run/points.csv")
    assert points.drawing.tolist() == table.drawings[1:60:3]
    assert (points.dim2 == 0).all()
    report = (tmp_path / "out/run/report.html").read_text(encoding="utf-8")
    assert "restricted by sex (male) and drawing" in report
    assert not any(name in report for name in [*table.drawings, "features.csv"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--recipe", "corrected"], "measured by the published recipe"),
        (["--theta", "-1"], "is negative"),
        (["--blocks", "colour=much"], "must be a number"),
        (["--blocks", ""], "at least one block"),
        (["--settings", "features.csv"], "not valid JSON"),
    ],
)
def test_a_refusal_is_one_message_and_writes_nothing(run, tmp_path, options, cause):
    answer = run(*options)
    assert answer.exit_code == 1
    assert answer.output.startswith("Error: ")
    assert cause in answer.output
    assert not (tmp_path / "out").exists()


def test_the_methods_follow_the_settings(table):
    published = methods_paragraph(limner.cluster(table, blocks={"colour": 3, "gravity": 1}, theta=0.7, seed=9))
    for phrase in ("89 drawings", "θ = 0.7; weight 0.75", "are assumptions", "random partitions (seed 9)", "and V <"):
        assert phrase in published
    corrected = methods_paragraph(limner.cluster(replace(table, recipe=None), blocks=["colour"]))
    for phrase in ("nine colours", "k-means++", "3 clusters, the number with the highest mean silhouette", "or V <"):
        assert phrase in corrected
    assert "assumptions" not in corrected


def test_the_map_places_each_row_and_hiding_some_moves_nothing(table):
    result = limner.cluster(table, clusters=3)
    whole, part = figures.map_figure(result), figures.map_figure(result, shown=result.rows < 30)
    assert all(part["layout"][axis] == whole["layout"][axis] for axis in ("xaxis", "yaxis"))
    for label, trace in enumerate(part["data"], 1):
        members = (result.labels == label) & (result.rows < 30)
        assert trace["customdata"] == result.rows[members].tolist()
        np.testing.assert_allclose([trace["x"], trace["y"]], result.coordinates[members, :2].T, atol=1e-5)
        assert trace["marker"]["color"] in figures.profile_figure(result)["data"][0]["x"][label - 1]


def test_drawings_on_one_spot_make_a_larger_dot():
    table = table_of({"position_x": [0] * 8 + [0.1, 5, 6], "position_y": [0] * 8 + [0.1, 6, 5]})
    trace = figures.map_figure(limner.cluster(table, blocks="position", clusters=2))["data"][0]
    assert trace["text"] == [8] * 8 + [1]
    assert trace["marker"]["size"][0] == 2 * trace["marker"]["size"][-1]


def test_composition_bars_are_balanced_or_raw_and_escape_values():
    composition = limner.balanced_composition([1, 1, 1, 2, 2], ["<b>", "<b>", "JP", "JP", None])
    balanced, raw = (figures.composition_figure(composition, balanced=flag)["data"] for flag in (True, False))
    assert (balanced[0]["name"], balanced[0]["x"]) == ("&lt;b&gt;", pytest.approx([2 / 3, 0]))
    assert {bar["name"]: bar["x"] for bar in raw} == {"&lt;b&gt;": [2, 0], "JP": [1, 1], "Unknown": [0, 1]}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("blocks", [["colour", "gravity"], ["entropy"]])
def test_a_report_can_be_made_after_a_cluster_or_every_drawing_is_erased(table, blocks):
    result = limner.cluster(table, blocks=blocks, clusters=3)
    assert "Cluster 3 (0)" in report_html(result.without(result.rows[result.labels == 3]))
    assert f"Of those analysed, {len(result.rows)} have since" in report_html(result.without(result.rows))


def test_the_report_draws_offline_and_keeps_users_text_as_text(run, table, tmp_path):
    table.columns.update({f"form_{MARKUP}": table.columns["entropy"]})
    (tmp_path / "run.json").write_text(json.dumps({"blocks": ["colour", "form"], "name": MARKUP}))
    assert run("--settings", "run.json").exit_code == 0
    address, problems, requests = (tmp_path / "out/run/report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.wait_for_selector("#correlations .ytick")
        assert page.inner_text("h1") == MARKUP
        assert page.locator("#profiles .ytick").all_text_contents()[-1] == f"Form: {MARKUP}"
        assert page.locator("#map .scatterlayer .point").count() == 90
        assert page.locator("figure.js-plotly-plot").count() == 6
        buttons = page.eval_on_selector_all("#map .modebar-btn", "buttons => buttons.map(b => b.dataset.title)")
    assert buttons
    assert not any("Share" in title for title in buttons)
    assert problems == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]
