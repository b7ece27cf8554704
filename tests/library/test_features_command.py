"""`limner features`, `extract_features` and the names of their rows."""

import csv
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from limner.extraction import FEW_PAGES, extract_features
from limner.feature_table import FeatureTable
from limner.names import drawing_names
from limner.pixels import measure
from project.cli import main
from tests.library.pictures import doodle, saved


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    doodle(0).save(folder / "a.png")
    doodle(1).save(folder / "pile.tif", save_all=True, append_images=[Image.new("RGB", (60, 40), "white")])
    (folder / "metadata.csv").write_text("file,age\n")
    return folder


def run(*arguments):
    return CliRunner().invoke(main, ["features", *map(str, arguments)])


def test_the_table_has_a_row_for_each_page_and_empty_cells_for_what_is_missing(folder, tmp_path):
    result = run(folder, "-o", tmp_path / "new/features.csv")
    assert result.exit_code == 0, result.output
    with (tmp_path / "new/features.csv").open(encoding="utf-8-sig") as file:
        first, second, blank = csv.DictReader(file)
    assert [row["drawing"] for row in (first, second, blank)] == ["a", "pile page 1", "pile page 2"]
    assert (blank["recipe"], blank["gravity_x"], blank["coverage"], blank["colour_white"]) == (
        "corrected",
        "",
        "0",
        "2400",
    )
    for values in measure(doodle(0)).values():
        assert {column: float(first[column]) for column in values} == values


def test_classify_warns_when_the_scanner_gives_the_class_away(tmp_path):
    for seed in range(20):
        doodle(seed, (120, 80)).save(tmp_path / f"{seed}.jpg", dpi=(150 * (1 + seed % 2),) * 2)
    (tmp_path / "labels.csv").write_text("file,prompt\n" + "".join(f"{n}.jpg,{'ab'[n % 2]}\n" for n in range(20)))
    run(tmp_path, "-o", tmp_path / "features.csv")
    frame = FeatureTable.read(tmp_path / "features.csv").to_dataframe()
    assert list(frame.columns[:3]) == ["drawing", "recipe", "colour_red"]
    assert frame.iloc[0, -4:].to_dict() == {
        "width": 120,
        "height": 80,
        "dpi": 150,
        "paper_tone": pytest.approx(255, abs=3),
    }
    arguments = [tmp_path / "features.csv", "--labels", tmp_path / "labels.csv", "--target", "prompt", "-o", tmp_path]
    printed = CliRunner().invoke(main, ["classify", *map(str, arguments)]).output
    assert "alone give a balanced accuracy of 100.0%" in printed
    assert "can learn the scanner" in printed


def test_the_recipe_and_the_blocks_are_chosen(folder, tmp_path):
    run(folder, "--recipe", "published", "--blocks", "Entropy, coverage", "-o", tmp_path / "features.csv")
    table = FeatureTable.read(tmp_path / "features.csv")
    assert (table.recipe, list(table.columns)) == ("published", ["entropy", "coverage"])


def test_unreadable_files_are_named_and_the_rest_measured(folder, tmp_path):
    (folder / "empty.jpg").touch()
    (folder / "cut.jpg").write_bytes(saved(doodle(0), "JPEG").getvalue()[:3000])
    (folder / "gone.jpg").symlink_to(folder / "nowhere")
    result = run(folder, "-o", tmp_path / "features.csv")
    for message in ("empty.jpg: The file is empty", "cut.jpg: The file is truncated", "gone.jpg: The file cannot be"):
        assert message in result.stderr
    assert "3 could not be read" in result.stdout
    assert len(FeatureTable.read(tmp_path / "features.csv")) == 3


def test_a_notebook_is_warned_of_unreadable_files_and_told_of_progress(folder):
    (folder / "empty.jpg").touch()
    steps = []
    with pytest.warns(UserWarning, match="empty.jpg"):
        extract_features(str(folder), progress=lambda *step: steps.append(step))
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_mistakes_are_named_and_lose_nothing(folder, tmp_path):
    output, drawing = tmp_path / "features.csv", (folder / "a.png").read_bytes()
    output.write_text("earlier work")
    (tmp_path / "empty.png").touch()
    for arguments, reason in (
        ([folder, "--blocks", "position", "-o", output], "annotations"),
        ([folder, "--blocks", ",", "-o", output], "at least one block"),
        ([folder / "metadata.csv", "-o", output], "No image files"),
        ([tmp_path / "empty.png", "-o", output], "None of the files"),
        ([folder, "-o", tmp_path / "features.xlsx"], "in .csv"),
        (["-o", folder / "a.png", folder / "pile.tif"], "not a table"),
    ):
        result = run(*arguments)
        assert (result.exit_code, reason in result.stderr) == (1, True), result.output
    assert (output.read_text(), (folder / "a.png").read_bytes()) == ("earlier work", drawing)


def test_several_processes_give_the_same_table_from_a_script_with_no_main_guard(tmp_path):
    for seed in range(FEW_PAGES + 1):
        doodle(seed, (120, 80)).save(tmp_path / f"{seed}.png")
    script = "import limner\nprint('once')\nlimner.extract_features('.', jobs=2).write_csv('features.csv')"
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True) == "once\n"
    parallel, serial = FeatureTable.read(tmp_path / "features.csv"), extract_features(tmp_path, jobs=1)
    assert parallel.drawings == serial.drawings
    np.testing.assert_equal(parallel.columns, serial.columns)


def test_the_command_leaves_heavy_libraries_alone(folder, tmp_path):
    script = "import sys, project.cli; project.cli.main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    line = [sys.executable, "-c", script, "features", folder, "-o", tmp_path / "features.csv"]
    assert not {"django", "scipy", "pandas", "sklearn", "tqdm"} & set(subprocess.check_output(line, text=True).split())


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["/x/a.jpg", "/y/b.v2.png"], ["a", "b.v2"]),
        (["/s/x/1.jpg", "/s/x/1.png", "/s/y/1.jpg"], ["1.jpg", "1.png", "1"]),
        (["/s/x/1.jpg", "/s/y/1.png", "/s/y/2.png"], ["x/1", "y/1", "2"]),
        (["/s/ch/front/1.jpg", "/s/jp/front/1.jpg"], ["ch/front/1", "jp/front/1"]),
        (["1.jpg", "x/1.jpg"], ["1", "x/1"]),
        (["1.jpg", "1.jpg", "1 (2).jpg"], ["1", "1 (3)", "1 (2)"]),
        ([unicodedata.normalize("NFD", "Zoé.jpg"), "caf\udce9.jpg"], ["Zoé", "caf?"]),
    ],
)
def test_names_say_only_what_tells_drawings_apart(paths, names):
    assert drawing_names((path, None) for path in paths) == names
