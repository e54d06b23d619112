import numpy as np
import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.preparing.folds import time_ranks
from noisefilter.preparing.recognition import recognise

N = 100
SHUFFLED = np.random.default_rng(0).permutation(N)
LABELS = (SHUFFLED % 2).astype(float)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("a", [None] * N, "empty"),
        ("a", ["same"] * N, "constant"),
        ("a", [f"Dear customer {n}, hello" for n in SHUFFLED], "an ID or free text"),
        ("a", [str(1000 + n) for n in SHUFFLED], "an ID or free text"),
        ("a", 9 * 10**18 + SHUFFLED, "an ID or free text"),
        ("customer_id", SHUFFLED, "an ID"),
        ("PASSENGERID", np.arange(N), "an ID"),
        ("a", np.where(LABELS, "yes", "no"), "a copy of the label"),
        ("index", SHUFFLED, "an ID"),
        ("row_index", SHUFFLED, "an ID"),
        ("house_price_index", SHUFFLED, None),
        ("Refractive index", SHUFFLED, None),
        ("paid", SHUFFLED, None),
        ("a", [f"{n},5" for n in SHUFFLED], None),
        ("a", pd.date_range("2024-01-01", periods=N).strftime("%d/%m/%Y"), None),
        ("a", [f"{n // 10}:{n % 10:02}" for n in SHUFFLED], None),
    ],
)
def test_columns_that_say_nothing_are_set_aside_and_no_others(name, cells, reason):
    frame = pd.DataFrame({"size": SHUFFLED / 7, name: cells})
    assert FeatureEncoder.learn(frame, LABELS, has_classes=True).set_aside.get(name) == reason


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14 15:30",
        "2024-03-14T16:30:00+01:00",
        "2024-03-14T15:30:00.000Z",
        "2024/3/14 15:30",
        "14/03/2024 15.30.00",
        "3/14/24 3:30 PM",
        "14.03.24 15:30",
        "14-Mar-24 15:30",
        "Thu, 14 Mar 2024 10:30:00 -0500",
        "March 14th, 2024 3:30pm",
    ],
)
def test_dates_are_recognised_in_text(written):
    assert recognise(pd.Series([written, None])).checked().tolist() == [pd.Timestamp("2024-03-14 15:30"), pd.NaT]


@pytest.mark.parametrize(
    "cells", [["1", "2", "3"], ["0.5", "1.5"], ["10-19", "20-29"], ["1/2", "3/4"], ["2011-12", "2012-13"], [["a"], []]]
)
def test_categories_that_resemble_something_else_stay_categories(cells):
    assert recognise(pd.Series(cells * 20)).form.content == "text"


def test_ambiguous_dates_in_a_frame_are_refused():
    with pytest.raises(InputError, match=r"'due' is ambiguous.*to_datetime"):
        FeatureEncoder.learn(pd.DataFrame({"due": ["01/02/2024", "03/04/2024"]}), np.arange(2.0), False)


def test_one_mistyped_date_does_not_turn_the_column_round():
    cells = pd.Series(["01/02/2024", "01/13/2024", *(f"{day}/01/2024" for day in range(13, 30))])
    assert recognise(cells).checked()[0] == pd.Timestamp("2024-02-01")


def test_time_may_be_day_first_text_or_padded_numbers():
    assert time_ranks(pd.Series(["01/03/2024", "13/02/2024", "02/01/2024"])).tolist() == [2, 1, 0]
    assert time_ranks(pd.Series(["010", "9", "002"])).tolist() == [2, 1, 0]
