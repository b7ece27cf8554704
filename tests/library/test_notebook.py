"""`import limner` as a notebook uses it: the manual's examples, and a newcomer's slips."""

import re

import numpy as np
import plotly.io
import pytest

import limner
from limner.blocks import BLOCKS
from tests.library.pictures import doodle


def test_the_manuals_examples_run_as_printed(pytestconfig, tmp_path, monkeypatch):
    manual = (pytestconfig.rootpath / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shown, names = [], {}
    monkeypatch.setattr(plotly.io, "show", lambda figure, **options: shown.append(plotly.io.to_html(figure, **options)))
    for folder, count in (("scans", 24), ("new scans", 2)):
        (tmp_path / folder).mkdir()
        for seed in range(count):
            doodle(seed, (120, 80)).save(tmp_path / folder / f"{seed:03}.png")
    children = (f"{n:03},{('female', 'male')[n % 2]},c{n},s{n // 4}\n" for n in range(24))
    (tmp_path / "children.csv").write_text("drawing,sex,child,school\n" + "".join(children))
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert (len(shown), len(names["guesses"]), np.sum(names["by_sex"].counts)) == (1, 2, 24)
    assert (tmp_path / "results/report.html").is_file()


@pytest.mark.parametrize("block", ["gravity", "colour", "anthropomorphism"])
def test_results_are_not_written_under_the_names_of_a_table_that_was_sorted_since(block, tmp_path):
    rng = np.random.default_rng(0)
    names = BLOCKS[block].columns or ("anthropomorphism_eyes", "anthropomorphism_wings")
    counts = {name: rng.integers(1, 99, 12) * (np.arange(12) > 0) for name in names}
    frame = limner.FeatureTable(list("abcdefghijkl"), counts).to_dataframe()
    result = limner.cluster(frame, blocks=block, clusters=2)
    for other in (frame.sort_values(names[0]), frame.head(5)):
        with pytest.raises(limner.InputError, match="not the table that was clustered"):
            limner.write_results(result, other, tmp_path)
    limner.write_results(result, frame, tmp_path)
    assert (tmp_path / "points.csv").is_file()


def test_a_path_may_start_at_home_and_one_block_needs_no_list(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    doodle(0).save(tmp_path / "a.png")
    limner.extract_features("~/a.png", blocks="entropy").write_csv("~/new/features.csv")
    (entropy,) = limner.FeatureTable.read("~/new/features.csv").columns["entropy"]
    assert limner.measure("~/a.png", blocks="entropy") == {"entropy": {"entropy": entropy}}
