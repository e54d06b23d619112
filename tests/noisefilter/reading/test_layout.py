"""Finding the table in a file, and refusing a file that is not whole."""

import gzip

import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.reading import limits
from noisefilter.reading.tables import read_table

ROWS = [f"{n}.5,{'ab'[n % 2]},{n % 3}" for n in range(30)]
TABLE = ["x,kind,y", *ROWS]


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        (["y", "", *TABLE], "above the table"),
        (["Exported,2024-01-31", "Target,y", *TABLE], "2 rows above"),
        (["Inputs,,Output", *TABLE], "above the table"),
        (["sep=,", *TABLE], "above the table"),
        (["x,kind,y", "cm,,points", *ROWS], "units"),
        ([*TABLE, "Total,,30"], "totals"),
        ([*TABLE, "", "Source: our survey"], "below the table"),
        ([*TABLE[:9], *TABLE[:1], *TABLE[9:]], "repeated"),
        ([*TABLE[:9], ",,", "   ", *TABLE[9:], ",,"], "1 empty row"),
    ],
)
def test_what_is_not_data_is_skipped_and_said(load, lines, note):
    dataset = load(lines)
    pd.testing.assert_frame_equal(dataset.table, load(TABLE).table)
    assert note in " ".join(dataset.notes)


@pytest.mark.parametrize(
    "lines",
    [
        ["x,kind,y,", *ROWS],
        ["x,kind,y", *(f"{row}," for row in ROWS)],
        [f",{row}" for row in TABLE],
        [row.replace(",", ", ").replace(" a", ' "a"') for row in TABLE],
        [f"  {row.replace(',', ' ' * (1 + n % 3))} " for n, row in enumerate(TABLE)],
    ],
)
def test_padding_changes_nothing(load, lines):
    pd.testing.assert_frame_equal(load(lines).table, load(TABLE).table)


@pytest.mark.parametrize("first", ["?,a,1", "oops,a,1", ",,1"])
def test_a_first_row_with_gaps_or_a_slip_is_still_data(load, first):
    assert len(load(["x,kind,y", first, *ROWS]).table) == 31


@pytest.mark.parametrize("delimiter", ["\t", ";"])
@pytest.mark.parametrize("cell", ["[0.5, 1.5, 2.5, 3.5, 4.5]", "the cat sat on the mat"])
def test_commas_and_spaces_inside_fields_never_pass_for_the_delimiter(load, delimiter, cell):
    rows = [f"{cell}{delimiter}{n}" for n in range(30)]
    assert load([f"my text{delimiter}y", *rows]).table.shape == (30, 2)
    try:
        assert load(rows, "last").table.shape == (30, 2)
    except InputError as error:
        assert "--delimiter" in str(error)
    assert load(rows, "last", delimiter=delimiter).table.shape == (30, 2)


def test_a_category_called_total_is_data(load):
    assert len(load(["kind,y", *["total,1", "partial,0"] * 10, "total,1"]).table) == 21


@pytest.mark.parametrize("target", ["last", "3", "column_3"])
@pytest.mark.parametrize("rows", [["3,a,1", *ROWS[1:]], ["low,small,good", "high,big,bad", "low,big,good"] * 10])
def test_without_a_header_columns_go_by_position(load, rows, target):
    dataset = load(rows, target)
    assert dataset.table.shape == (30, 3) and dataset.settings.target == "column_3"


@pytest.mark.parametrize(("header", "target"), [("2019,2020,2021", "2021"), ("0,1,2", "2"), ("0,1,y", "y")])
def test_names_can_be_numbers(load, header, target):
    dataset = load([header, *(f"{n}.5,{n + 7},{n % 3}" for n in range(30))], target)
    assert list(dataset.table.columns) == header.split(",") and len(dataset.table) == 30


def test_the_header_row_can_be_stated(load):
    assert list(load(["a,b,c", "", *TABLE], "last", header_row=3).table.columns) == ["x", "kind", "y"]
    assert len(load(TABLE, "last", header_row=0, task="classification").table) == 31
    with pytest.raises(InputError, match="Row 2 is empty"):
        load(["a,b,c", "", *TABLE], header_row=2)


def test_blank_and_repeated_names_are_those_that_pandas_gives(save):
    path = save([",a,a,b,a", *["1,2,3,4,5"] * 3])
    assert list(read_table(path).values.columns) == list(pd.read_csv(path).columns)


def test_row_names_from_r_do_not_shift_the_columns(load):
    lines = ['"x" "kind" "y"', *(f'"r{n}" {row.replace(",", " ")}' for n, row in enumerate(ROWS))]
    pd.testing.assert_frame_equal(load(lines).table.iloc[:, 1:], load(TABLE).table)


def test_names_match_whatever_their_case_but_an_exact_match_wins(load):
    assert load([" X ,kind, Y", *ROWS], exclude=["x"]).features.columns.tolist() == ["kind"]
    assert load(["Y,kind,y", *ROWS]).labels.max() == 2


def test_a_mistyped_target_gets_the_nearest_name_even_below_a_title(load):
    with pytest.raises(InputError, match="Did you mean 'price'"):
        load(["Prices", "x,kind,price", *ROWS], "prize")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_the_only_accent_may_come_late(load, encoding):
    text = "\n".join([*TABLE, *ROWS * 1000, "1.5,café,1"])
    assert load(text.encode(encoding)).table["kind"].iloc[-1] == "café"


def test_another_code_page_is_noted_and_can_be_named(load):
    content = "\n".join([*TABLE, "1.5,Москва,1"]).encode("cp1251")
    assert "--encoding" in load(content).notes[0]
    assert load(content, encoding="cp1251").table["kind"].iloc[-1] == "Москва"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "no rows"),
        ("x,kind,y\n", "no rows"),
        ("\n".join([*TABLE, "7.5,a"]), "Line 32 .* cut off"),
        ("\n".join([*TABLE, "7."]), "Line 32 .* cut off"),
        ("\n".join([*TABLE, '7.5,a,"go']), "cut off"),
        ([*TABLE[:9], '7.5,a,"1', *TABLE[9:]], "never closed"),
        ([*TABLE[:9], "7,5,a,1", *TABLE[9:]], "Line 10 .* 4 fields where 3"),
        (["x,kind,y", *(row.replace(".", ",") for row in ROWS)], "Line 2 .* 4 fields where 3"),
        ([row.replace(",", "~") for row in TABLE], "--delimiter"),
        (gzip.compress("\n".join(TABLE).encode())[:-20], "cut off"),
        (bytes(range(256)) * 20, "not a table|--encoding"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_broken_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_too_many_columns_are_refused(load):
    with pytest.raises(InputError, match="at most 50,000"):
        load([",".join("1" * (limits.MOST_COLUMNS + 1))] * 2, delimiter=",")


def test_too_large_a_file_is_refused_unread(load, save):
    path = save(TABLE, "huge.jsonl")
    with path.open("r+b") as file:
        file.truncate(limits.MOST_CELL_BY_CELL_BYTES + 1)
    with pytest.raises(InputError, match="over 2 GB"):
        load(path)
    path.unlink()


@pytest.mark.parametrize(
    ("last", "is_data"),
    [
        ("Total;12,5;1", True),
        ("Total;;1", True),
        ("Total;9000,5;0", True),
        ("Total;480,5;", False),
        ("Total;480;", False),
        ("Grand Total;15,5;", False),
    ],
)
def test_a_last_row_called_total_is_dropped_only_if_it_holds_totals(load, last, is_data):
    # The labels above add up to 1, as a label may by chance.
    rows = [f"{['Shell', 'BP', 'Esso'][n % 3]};{n},5;{(-1) ** n}" for n in range(31)]
    dataset = load(["brand;litres;y", *rows, last])
    assert len(dataset.table) == 31 + is_data
    assert ("Kept the last row" if is_data else "Skipped the last row") in " ".join(dataset.notes)


def test_a_tab_on_every_line_outranks_spaces(load):
    rows = [f"the cat sat down\t[{n}.5 1.5 2.5 3.5]\t{n % 3}" for n in range(30)]
    assert load(rows, "last").table.shape == (30, 3)
