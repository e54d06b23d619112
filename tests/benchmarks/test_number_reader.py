import numpy as np
import pandas as pd
import pytest

from benchmarks.reader.__main__ import main
from benchmarks.reader.numbers.noises import corrupted
from benchmarks.reader.numbers.outcomes import outcome, summarise
from benchmarks.reader.numbers.training import train_reader
from benchmarks.reader.numbers.trials import run_trials
from noisefilter.scoring.auto.number_reader import NumberReader
from tests import tables


@pytest.mark.parametrize("seed", range(20))
def test_some_labels_are_corrupted_and_the_truth_is_left_alone(seed):
    rng = np.random.default_rng(seed)
    truth = rng.lognormal(size=500)
    before = truth.copy()
    labels = corrupted(truth, rng)
    assert 0 < (labels != truth).mean() < 0.62 and np.isfinite(labels).all() and (truth == before).all()


@pytest.mark.slow
def test_a_trained_and_stored_reader_ranks_the_wrong_labels_of_unseen_tables(tmp_path):
    trials = [trial for seed in range(50) for trial in run_trials([], seed)]
    train_reader(trials[:35]).save(tmp_path / "reader.npz")
    reader = NumberReader.load(tmp_path / "reader.npz")
    assert summarise(pd.DataFrame([outcome(each, reader) for each in trials[35:]])).loc["synthetic", "misses"] < 0.45


@pytest.mark.slow
def test_the_command_reports_on_real_and_synthetic_tables(tmp_path, capsys):
    (tmp_path / "regression").mkdir()
    X, y = tables.numbers(300)
    X.assign(target=y).to_parquet(tmp_path / "regression" / "airfoil.parquet")
    main(["numbers", str(tmp_path), "--tables", "24", "--cache", str(tmp_path / "cache")])
    printed = capsys.readouterr().out
    assert "| real |" in printed and "| synthetic |" in printed and "clean: acts" in printed
