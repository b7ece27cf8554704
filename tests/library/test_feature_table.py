import numpy as np
import pandas as pd
import pytest

import limner
from limner.errors import InputError
from limner.feature_table import FeatureTable
from tests.library.feature_tables import drawing_like

TABLE = FeatureTable(
    ["Zoé_рисунок_画", "=1+1", "007"],
    {"colour_red": [8_699_840, 0, np.nan], "entropy": [0.1 + 0.2, 1.234, 5e-324], "figure_eyes": [2, np.nan, 0]},
    "published",
    {"id": ["01", "02", "03"], "country": ["NA", "", "a,b"]},
)


def read(tmp_path, text):
    (tmp_path / "features.csv").write_text(text, encoding="utf-8")
    return FeatureTable.read(tmp_path / "features.csv")


def test_csv_round_trip_is_exact_with_counts_as_integers(tmp_path):
    TABLE.write_csv(tmp_path / "features.csv")
    assert (tmp_path / "features.csv").read_text(encoding="utf-8").splitlines()[:2] == [
        "drawing,id,country,recipe,colour_red,entropy,figure_eyes",
        "Zoé_рисунок_画,01,NA,published,8699840,0.30000000000000004,2",
    ]
    np.testing.assert_equal(vars(FeatureTable.read(tmp_path / "features.csv")), vars(TABLE))


def test_dataframe_round_trip():
    np.testing.assert_equal(vars(FeatureTable.from_dataframe(TABLE.to_dataframe())), vars(TABLE))


def test_a_dataframe_may_name_drawings_by_its_index_and_have_gaps():
    frame = pd.DataFrame({"entropy": pd.array([1, None], "Int64"), "grade": [3, np.nan]}, index=["a", "b"])
    table = FeatureTable.from_dataframe(frame)
    assert (table.drawings, table.text) == (["a", "b"], {"grade": ["3", ""]})
    np.testing.assert_equal(table.columns, {"entropy": [1, np.nan]})


def test_a_table_its_dataframe_and_its_file_cluster_alike(tmp_path):
    table = drawing_like(40)
    table.write_csv(tmp_path / "features.csv")
    forms = (table, table.to_dataframe(), tmp_path / "features.csv")
    first, *others = (limner.cluster(form, max_clusters=3).summary() for form in forms)
    assert others == [first, first]


def test_a_table_saved_by_a_european_spreadsheet(tmp_path):
    table = read(tmp_path, "\ufeffDrawing;Recipe;Gravity X;FIGURE_eyes\r\na;Corrected;0,25;2\r\nb;;NA;\r\n;;;\r\n")
    assert (table.drawings, table.recipe) == (["a", "b"], "corrected")
    np.testing.assert_equal(table.columns, {"gravity_x": [0.25, np.nan], "figure_eyes": [2, np.nan]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,entropy\na,1\n", "no “drawing” column"),
        ("drawing,entropy\na,1\nb,2\n,1.5\n", "Line 4 has no “drawing”"),
        ("drawing,entropy\na,1\nb,high\n", "Line 3, column “entropy”: “high” is not a number"),
        ("drawing,recipe,entropy\na,corrected,1\nb,published,2\n", "mixes the corrected and published recipes"),
        ("drawing,recipe,entropy\na,newest,1\n", "“recipe” column says “newest”"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_text_in_a_dataframes_number_column_is_named():
    with pytest.raises(InputError, match="Row 1 has “high” in the column “entropy”"):
        FeatureTable.from_dataframe(pd.DataFrame({"entropy": [1, "high"]}))


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="“entropy” has 1 values for 2 drawings"):
        FeatureTable(["a", "b"], {"entropy": [1]})
