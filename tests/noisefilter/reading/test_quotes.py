"""Quotes that enclose a cell, and quotes that are only characters."""

import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.cli.arguments import build_parser
from noisefilter.reading.tables import read_like
from noisefilter.settings import Settings


def with_stray_quotes(delimiter=",", position=1, closed_in=150):
    rows = [["x", "y"], *([f"{n}.5", ["no", "yes"][n % 2]] for n in range(200))]
    notes = {0: "note", 10: '"Best', closed_in: '15"'}
    return [delimiter.join([*row[:position], notes.get(n, "ok"), *row[position:]]) for n, row in enumerate(rows)]


@pytest.mark.parametrize("closed_in", [11, 150])
@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("delimiter", [",", "\t", "  "])
def test_rows_between_stray_quotes_are_never_lost(load, delimiter, position, closed_in):
    lines = with_stray_quotes(delimiter, position, closed_in)
    with pytest.raises(InputError, match=r"Line 11 .*--no-quotes"):
        load(lines)
    notes = load(lines, quotes=False).table["note"]
    assert len(notes) == 200 and notes[[9, closed_in - 1]].tolist() == ['"Best', '15"']


def test_such_a_cell_can_be_declared_real(load):
    assert len(load(with_stray_quotes(), quotes=True).table) == 60


@pytest.mark.parametrize(
    "prose",
    [
        ["Dear Ann, hello\nWell, it broke\nSo, I left\nYours, Bob\nBye"],
        ["Main Street, 12\nBerlin"],
        ["It cost 1,200\nToo much", "Fine\nThanks", "Good, I think\n\nBye"],
    ],
)
def test_prose_of_several_lines_is_read(load, prose):
    frame = pd.DataFrame({"text": prose * 30, "y": range(30 * len(prose))})
    assert load(frame.to_csv(index=False)).table["text"].tolist() == prose * 30


def test_the_option_carries_over_to_later_files(load):
    dataset = load(with_stray_quotes(), quotes=False)
    assert len(read_like(dataset.settings.source, dataset.schema, dataset.settings).values) == 200


@pytest.mark.parametrize(("options", "quotes"), [([], None), (["--no-quotes"], False), (["--quotes"], True)])
def test_the_command_line_has_both_options(options, quotes):
    arguments = build_parser().parse_args(["scan", "table.csv", "--target", "y", *options])
    assert Settings.from_options(vars(arguments)).quotes is quotes
