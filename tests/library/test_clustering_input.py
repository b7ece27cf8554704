"""Settings, which drawings enter a run, and what is refused."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import limner
from limner.clustering import RunSettings
from limner.errors import InputError
from tests.library.feature_tables import drawing_like, table_of


def test_settings_fill_in_defaults_and_survive_json():
    settings = RunSettings.parse({"blocks": {"gravity": 3, "colour": 1}, "clusters": 12, "filter": {"sex": ["male"]}})
    assert settings.as_dict() == {
        "blocks": {"colour": 1, "gravity": 3},
        "theta": {"colour": 0.5},
        "recipe": "corrected",
        "clusters": 12,
        "max_clusters": 12,
        "seed": 0,
        "filter": {"sex": ["male"]},
        "name": "",
        "subject": "",
    }
    assert settings.shares == pytest.approx({"colour": 0.25, "gravity": 0.75})
    assert RunSettings.parse(json.loads(json.dumps(settings.as_dict()))) == settings


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("blocks", None, "at least one block"),
        ("blocks", "colour", "at least one block"),
        ("blocks", {"smell": 1}, "no block called “smell”"),
        ("blocks", {"colour": 0, "gravity": 0}, "All the weights are zero"),
        ("blocks", {"colour": -1}, "“colour” is negative"),
        ("blocks", {"colour": "heavy"}, "must be a number"),
        ("blocks", {"colour": float("nan")}, "must be a number"),
        ("blocks", {"colour": 10**400}, "must be a number"),
        ("theta", {"colour": -0.5}, "θ .* is negative"),
        ("theta", -1, "θ .* is negative"),
        ("theta", {"gravity": 1}, "not to “gravity”"),
        ("recipe", "best", "no recipe called “best”"),
        ("recipe", ["published"], "no recipe called"),
        ("clusters", 1, "from 2 to 30"),
        ("clusters", 2.5, "whole number"),
        ("max_clusters", 10**9, "from 2 to 30"),
        ("seed", -1, "The seed"),
        ("seed", True, "The seed"),
        ("seed", float("nan"), "The seed"),
        ("filter", ["sex"], "map variables to values"),
        ("filter", {"sex": []}, "filter on “sex”"),
        ("filter", {"sex": {"not": "male"}}, "filter on “sex”"),
        ("name", 3, "must be text"),
        ("cluster", 3, "no setting called “cluster”"),
    ],
)
def test_bad_settings_name_the_field_and_the_cause(field, value, cause):
    with pytest.raises(InputError, match=cause) as caught:
        RunSettings.parse({"blocks": {"colour": 1}, field: value})
    assert caught.value.field == field


def changed(**columns):
    merged = drawing_like(12).columns | columns
    return table_of({name: values for name, values in merged.items() if values is not None})


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (drawing_like(2), {}, "Too few drawings: a run needs at least 3, and this one has 2"),
        (drawing_like(0), {}, "Too few drawings"),
        (changed(gravity_x=[np.nan] * 11 + [1]), {}, r"has 1\. Left out: 11 \(Gravity: blank sheet\)"),
        (table_of({n: v.repeat(9) for n, v in drawing_like(1).columns.items()}), {}, "drawings are all identical"),
        (changed(entropy=[0.1 + 0.2, 0.3] * 6), {}, "“entropy” is constant"),
        (changed(figure_a=np.arange(1, 13) * 0.1, figure_b=np.arange(1, 13) * 0.7), {"blocks": "figure"}, "identical"),
        (changed(gravity_y=None), {}, "no column “gravity_y”, which the gravity block needs"),
        (changed(), {"blocks": ["form"]}, "columns that start with “form_”"),
        (changed(colour_red=[5] * 11 + [-1]), {}, "“colour_red” is -1 for the drawing “child-11”.*negative"),
        (changed(entropy=[np.inf] + [1] * 11), {}, "“entropy” is inf for the drawing “child-0”"),
        (changed(), {"theta": 5000}, "θ .* too large"),
        (changed(), {"filter": {"sex": "male"}}, "filter uses “sex”"),
        (replace(changed(), recipe="published"), {"recipe": "corrected"}, "measured by the published recipe"),
    ],
)
def test_tables_that_cannot_be_clustered_name_the_cause(table, settings, cause):
    with pytest.raises(InputError, match=cause):
        limner.cluster(table, **settings)


def test_drawings_left_out_are_listed_and_play_no_part():
    columns = drawing_like(30).columns
    for name in columns:
        if name.startswith("colour") and name != "colour_white":
            columns[name][4] = 0
    columns["anthropomorphism_eyes"][7] = np.nan
    table = table_of(columns, text={"sex": ["Female"] * 28 + ["male", ""], "grade": ["3"] * 27 + ["4"] * 3})
    blocks = ["colour", "anthropomorphism"]
    result = limner.cluster(table, blocks=blocks, filter={"sex": ["female", None], "grade": [3, 4.0]})
    assert result.left_out == {
        4: "Colour: blank sheet",
        7: "Anthropomorphism: not annotated",
        28: "Outside the filter on sex",
    }
    alone = limner.cluster(table_of({name: np.delete(v, [4, 7, 28]) for name, v in columns.items()}), blocks=blocks)
    assert (alone.coordinates == result.coordinates).all()
    assert 4 in limner.cluster(table, blocks=blocks, recipe="published").rows, "a blank sheet is all white there"


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [("import limner", "numpy"), ("import limner.clustering, limner.figures, limner.report", "sklearn scipy plotly")],
)
def test_imports_stay_light(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "limner" in loaded
    assert not {*unwanted.split(), "pandas", "django"} & set(loaded)


def test_every_public_name_loads_and_is_documented():
    assert all(getattr(limner, name).__doc__ for name in dir(limner))
