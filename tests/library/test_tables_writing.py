import csv
import io
import zipfile
from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limner.errors import InputError
from limner.tables import csv_chunks, read_table, write_csv, write_xlsx

FORMULAS = ["=1+1", "+41 21", "-cmd", "@SUM(A1)", "\t=1", " =1", "'=1"]


def as_csv(header, rows):
    return b"".join(csv_chunks(header, rows))


def as_xlsx(header, rows):
    file = io.BytesIO()
    write_xlsx(file, {"Data": (header, rows)})
    return file.getvalue()


def test_other_programs_read_the_csv(tmp_path):
    rows = [('Zoé, "画"\n', -1.5, 3, True), (None, np.nan, None, np.False_), ("null", np.inf, np.int64(-4), True)]
    write_csv(tmp_path / "out.csv", ["name", "x", "n", "ok"], rows)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["name", "x", "n", "ok"],
            ['Zoé, "画"\n', "-1.5", "3", "TRUE"],
            ["", "", "", "FALSE"],
            ["null", "inf", "-4", "TRUE"],
        ]
    assert [dtype.kind for dtype in pd.read_csv(tmp_path / "out.csv").dtypes[1:]] == ["f", "f", "b"]


def test_formulas_stay_text_in_csv_and_come_back_as_typed():
    data = as_csv(["=name", "x"], [(text, -1) for text in FORMULAS])
    assert all(row[0].startswith("'") for row in csv.reader(io.StringIO(data.decode())))
    assert read_table(data).column("=name") == FORMULAS


def test_formulas_and_links_stay_text_in_xlsx():
    data = as_xlsx(["=name", "x"], [("=1+1", -1.5), ("https://example.org", None), ("{=A1}", np.nan), ("007", 2)])
    sheet = zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in sheet
    assert "hyperlink" not in sheet
    assert "<v>-1.5</v>" in sheet
    assert read_table(data).column("=name") == ["=1+1", "https://example.org", "{=A1}", "007"]
    assert read_table(data).column("x") == ["-1.5", "", "", "2"]


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(texts=st.lists(st.text("=+-@'\",;|\t\r\n aA1é画~{}").map(str.strip), min_size=1, max_size=6))
def test_text_comes_back(write, texts):
    table = read_table(write(["id", "text"], enumerate(texts)))
    assert table.column("text") == texts


def test_floats_come_back_exactly():
    values = np.random.default_rng(0).integers(0, 2**64, (5000, 2), dtype=np.uint64).view(float)
    values[~np.isfinite(values)] = np.nan
    table = read_table(as_csv(["a", "b"], values))
    np.testing.assert_array_equal(np.column_stack([table.numbers("a"), table.numbers("b")]), values)


def test_rows_are_streamed():
    chunks = csv_chunks(["n"], ((n,) for n in count()))
    assert next(chunks) == b"n\n"
    assert next(chunks).startswith(b"0\n1\n")


def test_a_row_of_the_wrong_width_is_not_cut():
    with pytest.raises(ValueError, match="zip"):
        as_csv(["a"], [(1, 2)])


def test_text_too_long_for_a_sheet_is_not_cut():
    with pytest.raises(InputError, match="Choose CSV"):
        as_xlsx(["a"], [("x" * 40_000,)])
