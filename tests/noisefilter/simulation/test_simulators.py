import numpy as np
import pandas as pd
import pytest

from noisefilter import InputError, simulation
from tests import tables

WIDE = pd.Series(np.linspace(0, 200 / 0.99, 20_000))  # half its 0.5-99.5% range is 100


@pytest.mark.parametrize(
    ("name", "mean", "deviation"),
    [
        ("uniform1", 0, 0.5 / np.sqrt(3)),
        ("uniform2", 0, 0.8 / np.sqrt(3)),
        ("gaussian1", 0, 0.5),
        ("gaussian2", 0, 0.8),
        ("laplace1", 0, 0.5),
        ("laplace2", 0, 0.8),
        ("mixture1", 0, np.sqrt(1.09)),
        ("mixture2", 0.1, np.sqrt(0.91)),
    ],
)
def test_the_papers_distributions_have_their_moments(name, mean, deviation):
    noisy = simulation.add_noise(WIDE, 0.5, name, random_state=0)
    added = (noisy.labels - WIDE)[noisy.wrong] / 100
    assert noisy.wrong.sum() == 10_000
    assert (added.mean(), added.std()) == pytest.approx((mean, deviation), abs=0.025)


def test_swapping_keeps_the_values_and_decimal_slips_are_tenfold():
    swapped = simulation.swap_labels(WIDE, 0.2, random_state=0)
    assert sorted(swapped.labels) == WIDE.tolist() and swapped.wrong.mean() == 0.2
    slipped = simulation.shift_decimal_point(WIDE + 1, 0.03, random_state=0)
    assert set((slipped.labels / (WIDE + 1))[slipped.wrong].round(6)) == {0.1, 10}


def test_flips_follow_the_rate_of_each_class():
    y = pd.Series(["a"] * 100 + ["b"] * 30 + ["c"] * 11 + [None])

    def lost(noisy):
        assert (noisy.wrong == ((noisy.labels != y) & y.notna())).all()
        return pd.Series(noisy.wrong).groupby(y).sum().tolist()

    assert lost(simulation.flip_at_random(y, 0.07, random_state=0)) == [7, 3, 1]
    assert lost(simulation.flip_by_class(y, {"b": 0.5}, random_state=0)) == [0, 15, 0]
    to_next = simulation.flip_to_next_class(y, 0.3, random_state=0)
    assert lost(to_next) == [30, 0, 4]
    assert set(y[to_next.wrong] + to_next.labels[to_next.wrong]) == {"ab", "ca"}


def test_disguised_rows_take_features_from_their_new_class():
    y = pd.Series(np.repeat([0, 1], 200))
    X = pd.DataFrame({"number": y * 100 + np.tile([0.0, 1], 200), "word": y.map({0: "low", 1: "high"})})
    noisy = simulation.flip_with_features(X, y, 0.2, 0.5, random_state=0)
    assert (noisy.features != X).sum(axis=1).tolist() == noisy.wrong.astype(int).tolist()
    fully = simulation.flip_with_features(X, y, 0.2, 1.0, random_state=0)
    assert ((fully.features["number"] > 50) == fully.labels).all()
    assert ((fully.features["word"] == "high") == fully.labels).all()


def test_grades_move_by_frequency_or_by_one_step():
    y = pd.Series(np.repeat([1, 2, 3], [6000, 3000, 1000]))
    moved = simulation.move_by_frequency(y, 0.4, random_state=0)
    assert moved.wrong.mean() == 0.4
    assert (moved.labels[moved.wrong & (y == 1)] == 2).mean() == pytest.approx(0.75, abs=0.03)

    _, words = tables.grades(500)
    stepped = simulation.move_one_step(words, 0.2, order=tables.GRADES, random_state=0)
    assert set((stepped.labels.map(tables.GRADES.index) - words.map(tables.GRADES.index))[stepped.wrong]) == {-1, 1}


def test_a_rate_given_in_percent_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        simulation.swap_labels(WIDE, 20)
