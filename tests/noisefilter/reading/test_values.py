"""What the cells of a text file are taken to mean."""

import pandas as pd
import pytest

from noisefilter import InputError


def lines(delimiter=";", **columns):
    n_rows = max(map(len, columns.values()))
    columns.setdefault("y", ["cat", "dog"])
    rows = [list(columns), *([cells[n % len(cells)] for cells in columns.values()] for n in range(n_rows))]
    return [delimiter.join(f'"{cell}"' if delimiter in cell else cell for cell in row) for row in rows]


def cells(column):
    return column.astype(object).where(column.notna(), None).tolist()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1.234,5", "2.000", "-0,5"], [1234.5, 2000, -0.5]),
        (["1,234.5", "2,000", "12,34,567"], [1234.5, 2000, 1234567]),
        (["1 234,5", "1'000", "1,5e3"], [1234.5, 1000, 1500]),
        (["(12.5)", "3.5-", "\N{MINUS SIGN}4", "+2"], [-12.5, -3.5, -4, 2]),
        (["$1,200.50", "-$3", "$4"], [1200.5, -3, 4]),
        (["12,5 %", "3%"], [12.5, 3]),
        (["1", "?", "NA", "", " n/a", "#DIV/0!", "None"], [1, *[None] * 6]),
        (["007", "7", "70"], ["007", "7", "70"]),
        (["9007199254740993", "", "1"], ["9007199254740993", None, "1"]),
        (["18446744073709551617", "1"], ["18446744073709551617", "1"]),
        (["0x1F", "0x20"], ["0x1F", "0x20"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        ([" a ", "None", "NA", "?"], ["a", "None", None, None]),
    ],
)
def test_cells_are_read_as_they_were_meant(load, written, meant):
    assert cells(load(lines(x=written)).table["x"]) == meant


def test_a_padded_code_far_down_keeps_its_column_text(load):
    assert load(lines(x=[*map(str, range(5000)), "007"])).table["x"].iloc[-1] == "007"


@pytest.mark.parametrize(
    ("delimiter", "written", "beside", "settings", "meant"),
    [
        (",", "1.234", "1", {}, 1.234),
        ("\t", "1.234", "1", {}, 1.234),
        (",", "1,234", "1", {}, 1234),
        (";", "1.234", "0.5", {}, 1.234),
        (";", "1.234", "0,5", {}, 1234),
        (";", "1,234", "0,5", {}, 1.234),
        (";", "1.234", "1", {"decimal": "comma"}, 1234),
        (";", "1,234", "1", {"decimal": ","}, 1.234),
        (",", "1.234", "1", {"decimal": "comma"}, 1234),
        (",", "01/02/2024", "13/02/2024", {}, pd.Timestamp("2024-02-01")),
        (",", "01/02/2024", "02/13/2024", {}, pd.Timestamp("2024-01-02")),
        (",", "01/02/2024", "1", {"dates": "month-first"}, pd.Timestamp("2024-01-02")),
        (",", "01.02.2024", "1", {}, pd.Timestamp("2024-02-01")),
    ],
)
def test_the_file_or_an_option_settles_what_a_column_leaves_open(load, delimiter, written, beside, settings, meant):
    assert load(lines(delimiter, x=[written] * 4, other=[beside]), **settings).table["x"].iloc[0] == meant


@pytest.mark.parametrize(
    ("delimiter", "written", "option"),
    [
        (";", "1.234", "--decimal"),
        (";", "1,234", "--decimal"),
        ("\t", "1,234", "--decimal"),
        (",", "1/2/24", "--dates"),
    ],
)
def test_what_nothing_settles_is_refused_unless_excluded(load, delimiter, written, option):
    content = lines(delimiter, x=[written] * 4, other=["1", "2"])
    with pytest.raises(InputError, match=f"'x' is ambiguous: '{written}'.*{option}"):
        load(content)
    assert list(load(content, exclude=["x"]).features) == ["other"]


def test_ticked_answers_in_a_plain_csv_file_are_not_decimals(load):
    table = load(lines(",", ticked=["1,3", "2", "2,3"], x=["0.5"], other=["1.234"])).table
    assert cells(table.iloc[0]) == ["1,3", 0.5, 1.234, "cat"]


def test_a_missing_value_code_is_a_gap_however_it_is_written_but_stays_in_the_saved_table(load):
    content = lines(id=["-200", "2", "3"], x=["-200,0", "-200", "2,5"], kind=["-200", "a", "b"], y=["1", "-200", "2"])
    dataset = load(content, id="id", missing=["-200"])
    assert dataset.table.isna().to_numpy().tolist() == [[0, 1, 1, 0], [0, 1, 0, 1], [0, 0, 0, 0]]
    assert dataset.as_saved.to_numpy().tolist() == [
        ["-200", -200, "-200", 1],
        ["2", -200, "a", -200],
        ["3", 2.5, "b", 2],
    ]


def test_a_word_in_a_column_of_numbers_is_a_gap_that_is_reported_and_saved(load):
    dataset = load(lines(x=[*(f"{n}.5" for n in range(40)), "about 7"]))
    assert cells(dataset.table["x"])[-2:] == [39.5, None] and dataset.as_saved["x"].iloc[-1] == "about 7"
    assert "'about 7' in rows 40" in dataset.notes[0]


@pytest.mark.parametrize(
    ("labels", "x", "settings", "n_classes"),
    [
        (["None", "mild", "severe"] * 10, "1", {}, 3),
        (["None"] + ["mild", "severe"] * 15, "?", {}, 3),
        (["+", "-"] * 15, "1", {}, 2),
        (["NA", "EU", "AS"] * 10, "NA", {}, 3),
        (["NA"] + ["EU", "AS"] * 15, "1", {}, 3),
        (["NA", "low", "high"] * 10, "1", {}, 3),
        (["NA", "low", "high"] * 10, "NA", {}, 2),
        (["NA", "low", "high"] * 10, "1", {"missing": ["NA"]}, 2),
        (["NA"] + ["cat", "dog"] * 15, "1", {}, 2),
        (["NA"] + ["cat", "dog"] * 15, "1", {"not_missing": ["NA"]}, 3),
        (["NA"] + ["cat", "dog"] * 15, "1", {"order": ["NA", "cat", "dog"]}, 3),
        (["NA", "?", "0", "1"] * 10, "1", {}, 2),
        (["Cat", "cat ", "cat", "dog"] * 10, "1", {}, 2),
        (["Cat", "cat ", "cat", "dog"] * 10, "1", {"exact_labels": True}, 3),
        (["1", "2", "3+"] * 10, "1", {}, 3),
        (["1.1", "1.10", "1.2"] * 10, "1", {"task": "classification"}, 3),
        (["1", "2"] * 15 + ["other"], "1", {"task": "classification"}, 3),
        (["5%", "10%", "20%"] * 10, "1", {"order": ["5%", "10%", "20%"]}, 3),
        (["01", "1", "02"] * 10, "1", {}, 3),
    ],
)
def test_classes_are_neither_lost_nor_invented(load, labels, x, settings, n_classes):
    dataset = load(lines(x=["2", x], y=labels), **settings)
    assert len(dataset.coding.classes) == dataset.labels.nunique() == n_classes


def test_a_guess_about_a_label_called_na_is_stated_with_its_remedy(load):
    assert "--not-missing=NA" in load(lines(x=["1"], y=["NA"] + ["cat", "dog"] * 15)).notes[0]
    assert "--missing=NA" in load(lines(x=["1"], y=["NA", "cat", "dog"] * 15)).notes[0]


@pytest.mark.parametrize("task", ["auto", "regression", "ordinal"])
@pytest.mark.parametrize("numbers", [[f"{n},5" for n in range(40)], ["1", "2", "3", "4"] * 10, ["0", "1"] * 20])
def test_words_among_numeric_labels_are_reported_by_row(load, numbers, task):
    content = lines(id=[f"r{n}" for n in range(42)], x=["1"], y=[*numbers, "tbd", "see note"])
    with pytest.raises(InputError, match=r"'tbd', 'see note' in rows 'r40', 'r41'.*--missing"):
        load(content, id="id", task=task)
    assert load(content, missing=["tbd", "see note"], task=task).labels.count() == 40


def test_trusted_rows_may_be_marked_yes(load):
    assert load(lines(x=["1"], checked=["Yes", "no", ""]), trusted="checked").trusted.tolist() == [True, False, False]


def test_blank_labels_are_missing_in_a_typed_file_too(load, tmp_path):
    pd.DataFrame({"x": range(40), "y": ["", " ", "cat", "dog"] * 10}).to_parquet(path := tmp_path / "table.parquet")
    dataset = load(path)
    assert list(dataset.coding.classes) == ["cat", "dog"] and dataset.labels.count() == 20


@pytest.mark.parametrize("task", ["auto", "classification"])
@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1-", "1", "2-", "2"], {"1-", "1", "2-", "2"}),
        (["1.1", "1.2", "1.10", "2.1"], {"1.1", "1.2", "1.10", "2.1"}),
        (["1", "1.0", "1.1", "1.10"], {"1", "1.1", "1.10"}),
        (["1", "1.0", "+1", "-1"], {1, -1}),
    ],
)
def test_few_labels_are_neither_merged_nor_negated(load, labels, classes, task):
    assert set(load(lines(x=["2", "1"], y=labels * 10), task=task).coding.classes) == classes


def test_a_quantity_may_still_have_its_minus_sign_behind(load):
    assert load(lines(x=["2", "1"], y=[f"{n}.5-" for n in range(40)])).labels.max() == -0.5
    assert load(lines(x=["2", "1"], y=["1-", "2"] * 20), task="regression").labels.min() == -1
