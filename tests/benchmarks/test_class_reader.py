import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.reader.classes.noises import draw_confusion, draw_scatter, flipped
from benchmarks.reader.classes.outcomes import outcome, summarise
from benchmarks.reader.classes.training import train_reader
from benchmarks.reader.classes.trials import Trial, run_trials
from noisefilter.scoring.auto.class_reader import ClassReader
from noisefilter.scoring.auto.jury import Opinion
from tests import tables


@pytest.mark.parametrize("seed", range(20))
def test_labels_are_flipped_as_the_drawn_matrix_says(seed):
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.ones(rng.integers(2, 7)))
    truth = np.arange(len(shares)).repeat(5000)
    for flips in (draw_scatter(shares, rng), draw_confusion(shares, seed % 2, rng)):
        assert 0.55 - 1e-9 <= flips.diagonal().min() < 1
        seen = pd.crosstab(truth, flipped(truth, flips, rng), normalize="index").to_numpy()
        assert seen == pytest.approx(flips, abs=0.03)


def normal_classes(seed):
    rng = np.random.default_rng(seed)
    truth, rate = rng.integers(2, size=600), seed % 2 * rng.uniform(0.1, 0.3)
    flips, scores = np.abs(np.eye(2) - rate), expit(rng.normal(size=(600, 2)) + 3.5 * np.eye(2)[truth] - 1.75)
    return Trial(seed, "normal", Opinion(scores, scores[None], None), flipped(truth, flips, rng), truth, flips)


def test_a_trained_and_stored_reader_finds_noise_in_unseen_tables(tmp_path):
    train_reader([normal_classes(seed) for seed in range(300)]).save(tmp_path / "reader.npz")
    reader, unseen = ClassReader.load(tmp_path / "reader.npz"), map(normal_classes, range(300, 340))
    found = summarise(pd.DataFrame([outcome(each, reader) for each in unseen])).iloc[0]
    assert found["clean: drops"] == 0 and found["noisy: drops"] > 0.9 and found["error of the rate"] < 0.05


@pytest.mark.slow
def test_trials_are_drawn_from_real_and_synthetic_tables_clean_and_noisy(tmp_path):
    (tmp_path / "regression").mkdir()
    X, y = tables.numbers(300)
    X.assign(target=y).to_parquet(path := tmp_path / "regression" / "sizes.parquet")
    trials = [trial for seed in range(12) for trial in run_trials([path], seed)]
    assert {(trial.source, trial.noise_rate > 0) for trial in trials} == {
        (source, is_noisy) for source in ("sizes", "synthetic") for is_noisy in (False, True)
    }
