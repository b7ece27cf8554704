import io
import unicodedata
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from limner.errors import InputError
from limner.tables import read_table

CLEAN = "file,école,score\nZoé.jpg,Genève,1.5\nb.jpg,Zürich,-2\nc.jpg,Neuchâtel,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("1.5", "1,5")
SAVED = {
    "clean": CLEAN.encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "French Windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "bars": CLEAN.replace(",", "|").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()).encode(),
    "separator line": ("sep=;\n" + SEMICOLONS).encode(),
    "titles": ("Drawings, Geneva, 2015;;\n;;\n" + SEMICOLONS).encode(),
    "empty rows and columns": "\n\n".join(f",{line},," for line in CLEAN.splitlines()).encode(),
    "short rows": CLEAN.replace(",\n", "\n").encode(),
    "no last line break": CLEAN.rstrip().encode(),
    "short rows in UTF-16": CLEAN.replace(",\n", "\n").encode("utf-16"),
    "repeated header": CLEAN.replace("b.jpg", "file,école,score\nb.jpg").encode(),
    "totals": (CLEAN + "Total,,-0.5\n").encode(),
    "NA": CLEAN.replace(",\n", ",NA\n").encode(),
    "retyped header": unicodedata.normalize("NFD", " FILE ,École,Score").encode() + CLEAN[16:].encode(),
}


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if callable(rows):
                rows(sheet)
            else:
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
    return file.getvalue()


@pytest.mark.parametrize("expect", [(), ("file",)])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(way, expect):
    table = read_table(SAVED[way], expect=expect)
    assert len(table.header) == len(table) == 3
    assert table.column("file") == ["Zoé.jpg", "b.jpg", "c.jpg"]
    assert table.column("ecole") == ["Genève", "Zürich", "Neuchâtel"]
    np.testing.assert_array_equal(table.numbers("score"), [1.5, -2, np.nan])


WORDS = {
    "cp1252": "Fenêtre forêt Genève École Hélène côté très sœur niño niña España João città più Zürich Tromsø",
    "cp1251": "Москва девочка мальчик школа",
    "cp932": "さくら カトリック 山田太郎",
    "utf-16": "Fenêtre Łódź 東京",
}


@pytest.mark.parametrize("encoding", WORDS)
def test_one_word_outside_ascii_is_read_rightly(encoding):
    for word in WORDS[encoding].split():
        for rows in "file,age,school\r\n001.jpg,9,", "drawing;sex;context\r\n1;f;", "file,remark\r\na.png,":
            table = read_table(f"{rows}{word}\r\n".encode(encoding))
            assert table.column(table.header[-1]) == [word]


@pytest.mark.parametrize("name", ["class.xls", "class.ods"])
def test_other_workbook_formats(name):
    table = read_table(Path(__file__).parent / "tables" / name)
    assert table.column("file") == ["Zoé.jpg", "12"]
    assert table.column("drawing_date") == ["2015-04-03", "2015-11-30"]
    assert table.column("child") == ["007", "008"]
    assert table.numbers("age").tolist() == [9.5, 7]
    assert table.line(0) == 4


def test_the_expected_headers_choose_the_sheet():
    rows = [[], ["", "file", "day", "ok"], ["", 7, datetime(2015, 4, 3), True]]
    table = read_table(workbook(Notes=[["by", "on"], ["us", "Monday"]], Data=rows), expect=["File"])
    assert [table.column(name) for name in table.header] == [["7"], ["2015-04-03"], ["TRUE"]]
    assert table.line(0) == 3


def test_a_table_spread_over_sheets_is_not_half_read():
    with pytest.raises(InputError, match="“Japan” and “Iran”"):
        read_table(workbook(Japan=[["file", "age"], ["a", 7]], Iran=[["File", "Age"], ["b", 8]]))


def test_a_merged_cell_counts_for_its_rows_and_a_failed_formula_is_not_empty():
    def fill(sheet):
        sheet.write_row("B2", ["file", "school", "score"])
        sheet.write_column("B3", ["a", "b", "c"])
        sheet.merge_range("C3:C4", "north")
        sheet.write_formula("D4", "=1/0", None, "#DIV/0!")

    table = read_table(workbook(Data=fill))
    assert table.column("school") == ["north", "north", ""]
    with pytest.raises(InputError, match=r"Line 4.*#DIV/0!"):
        table.numbers("score")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,x\n_,1.234", [1.234]),
        ("a;x\n_;1,234\n_;0,5", [1.234, 0.5]),
        ("a;x\n0,5;1,234", [1.234]),
        ("a\tx\n0.5\t1.234", [1.234]),
        ("a;x\n_;1.234\n_;1.234.567,5", [1234, 1234567.5]),
        ('a,x\n_,"1,234"\n_,"1,234,567"', [1234, 1234567]),
        ("a;x\n_;1'234.5\n_;−1 234,5\n_;+.5\n_;1E-3\n_;１２", [1234.5, -1234.5, 0.5, 0.001, 12]),
        ("a,x\n_,\n_,\n_,3\n_,NA\n_,NA", [np.nan, np.nan, 3, np.nan, np.nan]),
        ("a,x\n_,", [np.nan]),
    ],
)
def test_spellings_of_numbers(text, expected):
    np.testing.assert_array_equal(read_table(text.encode()).numbers("x"), expected)


def test_a_typed_decimal_comma_does_not_multiply_a_workbooks_numbers():
    assert read_table(workbook(Data=[["x"], [1.234], ["0,5"]])).numbers("x").tolist() == [1.234, 0.5]


@pytest.mark.parametrize("text", ["a;x\n_;1,234", "a;x\n_;1.234", 'a,x\n_,"1,234"\n_,0.5', "a;x\n_;1.234\n_;0,5"])
def test_an_ambiguous_number_is_not_guessed(text):
    with pytest.raises(InputError, match=r"Line 2, column “x”.*could be 1\.234 or 1234"):
        read_table(text.encode()).numbers("x")


@pytest.mark.parametrize("cell", ["about 3", "true", "inf", "1e999", "[1]", "1_000", "1 2", "none"])
def test_text_among_numbers_is_named_at_the_line_that_an_editor_shows(cell):
    table = read_table(f'Title\n\nnote,x\n"two\nlines",1\n\nok,{cell}\n'.encode())
    with pytest.raises(InputError) as caught:
        table.numbers("X")
    assert f"Line 7, column “x”: “{cell}” is not a number" in str(caught.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"\xd0\xcf\x11\xe0 cut short", "workbook"),
        (b'a,b\n1,"open\n2,x\n3,y\n', "Line 2 has a quotation mark"),
        (b"a,b\n1,2\n3,big, red\n4,5\n", "Line 3 has 3 cells"),
        (b"a,b,c\n1,12,x\n2,1", "cut off.*line 3"),
        ("a\tb\tc\r\n1\t12\tx\r\n2\t".encode("utf-16"), "cut off.*line 3"),
        (b"a,a\n1,2\n", "Two columns are called “a”"),
        (b"a,b\n" + b"1,2\n" * 11, "more than 10 rows"),
        (Path("absent.csv"), "Cannot read absent.csv"),
    ],
)
def test_bad_files_name_their_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data, max_rows=10)


def test_a_table_at_the_limit_is_read():
    assert len(read_table(b"a,b\n" + b"1,2\n" * 1000, max_rows=1000)) == 1000


def test_finding_headers():
    table = read_table(b"File Name,x,X\na,1,2\n")
    assert table.find("path", "file_name") == "File Name"
    assert table.find("X") == "X"
    assert table.find("y") is None
    with pytest.raises(InputError, match="Both"):
        table.find(" x")
    with pytest.raises(InputError, match="no column “y”"):
        table.column("y")
