"""Files that declare their types: KEEL, ARFF and workbooks."""

from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from fuzzygrain import read_table
from fuzzygrain.tables import TableError

KEEL = """@relation toy
@attribute Class{positive, negative}
@attribute Age integer[30, 83]
@attribute Grade {1, 2, 3}
@inputs Age, Grade
@outputs Class
@data
negative, 38, 1
positive, <null>, 3
negative, 49, ?
"""
WEKA = r"""% A comment, with commas
@RELATION 'my data'

@ATTRIBUTE 'petal width' NUMERIC
@ATTRIBUTE "note" STRING
@ATTRIBUTE day DATE "yyyy-MM-dd"
@ATTRIBUTE 类别 {'a, b', 'it\'s', None}

@DATA
0.2,'007',2024-01-31,'a, b'
% another
?,"x, y",2024-02-01,'it\'s'
{1 'p q', 2 2024-02-02, 3 None}
"""


def read(path, text):
    path.write_text(text, encoding="utf-8")
    return read_table(path)


def test_keel(tmp_path):
    table = read(tmp_path / "toy.dat", KEEL)
    assert list(table) == ["Age", "Grade", "Class"] and table.attrs["target"] == "Class"
    assert table["Age"].fillna(-1).tolist() == [38, -1, 49]
    assert table["Grade"].cat.categories.tolist() == ["1", "2", "3"]
    assert table["Grade"].cat.codes.tolist() == [0, 2, -1]
    assert table["Class"].tolist() == ["negative", "positive", "negative"]


def test_weka(tmp_path):
    table = read(tmp_path / "toy.arff", WEKA)
    assert table["petal width"].fillna(-1).tolist() == [0.2, -1, 0]
    assert table["note"].tolist() == ["007", "x, y", "p q"]
    assert table["day"].dt.day.tolist() == [31, 1, 2]
    assert table["类别"].tolist() == ["a, b", "it's", "None"]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("38", "old", "line 8 has 'old'"),
        ("38, 1", "38", "line 8 has 2 values"),
        ("integer", "relational", "line 3"),
    ],
)
def test_a_broken_declaration_names_its_line(tmp_path, old, new, message):
    with pytest.raises(TableError, match=message):
        read(tmp_path / "toy.dat", KEEL.replace(old, new))


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("数据")
    sheet.append([None, "A title"])
    sheet.append([])
    sheet.append([None, "code", "体重", "day", "as text", 2024])
    sheet.append([None, "007", 1.234, datetime(2024, 1, 2), "1,5", 1])
    sheet.append([None, "NA", "#DIV/0!", datetime(2024, 3, 4, 5, 6), "2,5", 2])
    sheet.append([None, "x", 5.678, None, "3", 3])
    other = book.create_sheet("other")
    for row in [["z"], [1], [2]]:
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_workbook(workbook):
    table = read_table(workbook)
    assert list(table) == ["code", "体重", "day", "as text", "2024"]
    assert table["code"].tolist() == ["007", "NA", "x"]
    assert table["体重"].fillna(-1).tolist() == [1.234, -1, 5.678]
    assert table["day"].tolist() == [pd.Timestamp(2024, 1, 2), pd.Timestamp(2024, 3, 4, 5, 6), pd.NaT]
    assert table["as text"].tolist() == [1.5, 2.5, 3]


def test_numbers_stored_as_european_text(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "b", "c"], ["1,5", "1.500", 1.125], ["2,25", "12", 2.375]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx").iloc[0].tolist() == [1.5, 1500, 1.125]


def test_sheets(workbook):
    assert (
        read_table(workbook, sheet="other")["z"].tolist()
        == read_table(workbook, sheet=2)["z"].tolist()
        == [1, 2]
    )
    with pytest.raises(TableError, match="no sheet 'data', only 'Sheet', '数据', 'other'"):
        read_table(workbook, sheet="data")
