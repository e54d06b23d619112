import numpy as np
import pytest

from noisefilter.scoring.auto import class_reader
from noisefilter.scoring.auto.curves import Curves, walk


def test_the_walk_by_hand():
    # The depths end at the 1st, 1st, 2nd, 4th, 5th, 7th and 9th of ten agreeing rows.
    labels = np.array([0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1])
    from_top, from_bottom = walk(np.column_stack([-np.arange(20), np.arange(20)]), labels)
    assert from_top[0].tolist() == [[1, 1, 2, 4, 5, 7, 9], [0, 0, 0, 1, 1, 2, 2]]
    assert from_bottom[:, 0].tolist() == [[0, 0, 0, 0, 0, 0, 5], [1, 1, 2, 4, 5, 7, 9]]


def test_reading_in_parts_changes_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    codes = rng.integers(12, size=600)
    curves = Curves.draw(rng.random((600, 12)) + 0.7 * np.eye(12)[codes], codes, is_ordered=False)
    whole = class_reader.ClassReader.load().read_pairs(curves)
    monkeypatch.setattr(class_reader, "PAIRS_AT_ONCE", 30)
    in_parts = class_reader.ClassReader.load().read_pairs(curves)
    assert in_parts.odds == pytest.approx(whole.odds, rel=1e-4)
    assert in_parts.summary == pytest.approx(whole.summary, rel=1e-4)
