import numpy as np
import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.preparing.folds import assign_folds, fold_units


def test_identical_rows_share_a_unit_unless_there_are_too_many():
    digests = np.concatenate([np.zeros(50), np.repeat(np.arange(1, 51), 3)]).astype(np.uint64)
    units = fold_units(digests)
    assert len(set(units[:50])) == 50
    assert (units[50::3] == units[52::3]).all()


def test_time_outranks_groups_and_groups_outrank_duplicates():
    digests, groups, time = np.repeat(np.arange(50), 2), pd.Series(np.arange(100) % 4), pd.Series(np.arange(100))
    assert fold_units(digests, groups).tolist() == groups.tolist()
    assert fold_units(digests, groups, time).tolist() == (time // 10).tolist()


def test_a_missing_time_is_named_by_row():
    with pytest.raises(InputError, match="'b'"):
        fold_units(np.arange(3), time=pd.Series([1.0, None, 3], index=list("abc")))


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_units_whole_and_spread_each_stratum(seed):
    rng = np.random.default_rng(seed)
    units = rng.integers(0, 60, 300)
    assert (pd.Series(assign_folds(units, 5, seed)).groupby(units).nunique() == 1).all()

    strata = rng.choice(3, 300, p=[0.9, 0.06, 0.04])
    counts = pd.crosstab(strata, assign_folds(np.arange(300), 5, seed, strata))
    assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all()
