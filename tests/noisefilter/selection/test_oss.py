import math

import numpy as np
import pytest

from noisefilter.selection.oss import epsilon, is_effective, noise_ratio, noise_ratio_bound, select_optimal

SEEDS = range(25)


def test_epsilon_by_hand():
    # (10 (ln 100 + 1) - ln 0.05) / 1000 = 0.059047, whose root is 0.242997.
    assert epsilon(1000, 10, 0.05) == pytest.approx(1 / (1 - 0.242997), rel=1e-5)


def test_the_bound_matches_section_2_2_2_of_the_paper():
    assert noise_ratio_bound(0.6, 1000, error_ratio=1, vc_dimension=10, eta=0.05) == pytest.approx(0.85, abs=0.005)


def test_noise_ratio_by_hand():
    # The kept rows average 2 and all rows average 4.
    assert noise_ratio(np.array([1.0, 3, 8]), np.array([True, True, False])) == 0.5


def test_epsilon_is_infinite_wherever_it_bounds_nothing():
    assert np.isinf(epsilon(np.arange(1, 127))).all()
    assert np.isfinite(epsilon(np.arange(128, 1000))).all()


def test_theorem_1_needs_the_noise_to_fall_by_15_percent_in_the_papers_example():
    kept = np.arange(1000) < 600

    def noise_with_ratio(ratio):
        return np.where(kept, ratio, (1 - 0.6 * ratio) / 0.4)  # its mean is 1, so C = model error

    assert is_effective(noise_with_ratio(0.84), kept, model_error=1, vc_dimension=10)
    assert not is_effective(noise_with_ratio(0.86), kept, model_error=1, vc_dimension=10)


@pytest.mark.parametrize("seed", range(5))
def test_selection_equals_the_loop_of_algorithm_1(seed):
    rng = np.random.default_rng(seed)
    noise, floor, model_error = rng.standard_t(3, 400) ** 2, rng.random(400) < 0.5, 2.0

    def eps(n):
        return 1 / (1 - math.sqrt((100 * (math.log(n / 100) + 1) - math.log(0.05)) / n))

    C, outside, objectives = model_error / noise.mean(), sorted(noise[~floor]), {}
    for s in range(1, len(outside) + 1):
        kept = [*noise[floor], *outside[:s]]
        objectives[len(kept)] = (C + 1) * eps(400) - (C + np.mean(kept) / noise.mean()) * eps(len(kept))

    selection = select_optimal(noise, model_error, floor)
    assert selection.rho_star == max(objectives, key=objectives.get) / 400
    np.testing.assert_allclose(selection.curve["F"], list(objectives.values()), atol=1e-9)
    assert not selection.removed[floor].any()
    assert noise[selection.removed].min() >= noise[~selection.removed & ~floor].max()
    assert is_effective(noise, ~selection.removed, model_error)


@pytest.mark.parametrize("n_rows", [1, 5, 20, 60, 78, 100, 126, 127, 150, 250])
def test_small_tables_never_reach_an_unbounded_size(n_rows):
    noise = np.random.default_rng(0).standard_t(2, n_rows) ** 2
    selection = select_optimal(noise, 0.1, np.zeros(n_rows, dtype=bool))
    assert 0.5 < selection.rho_star <= 1
    assert np.isfinite(selection.curve.to_numpy()).all()


def test_a_gross_error_is_removed_even_from_a_hundred_rows():
    noise = np.append(np.full(99, 0.01), 100.0)
    assert np.flatnonzero(select_optimal(noise, 1.0, np.zeros(100, dtype=bool)).removed).tolist() == [99]


@pytest.mark.parametrize("noise", [np.zeros(500), np.ones(500)])
def test_nothing_is_removed_when_no_row_is_noisier_than_another(noise):
    assert select_optimal(noise, 1.0, np.zeros(500, dtype=bool)).rho_star == 1


def random_setting(seed):
    rng = np.random.default_rng(seed)
    return {
        "rho": rng.uniform(0.3, 0.9),
        "n_rows": int(rng.integers(5_000, 100_000)),
        "error_ratio": rng.uniform(0.1, 5),
        "vc_dimension": rng.uniform(5, 100),
        "eta": rng.uniform(0.001, 0.2),
    }


@pytest.mark.parametrize(
    ("factor", "of_bound", "of_epsilon"),
    [("rho", 1, -1), ("n_rows", 1, -1), ("error_ratio", -1, 0), ("vc_dimension", -1, 1), ("eta", 1, -1)],
)
def test_table_1_for_the_bound_and_epsilon(factor, of_bound, of_epsilon):
    def epsilon_after(setting):
        return epsilon(setting["rho"] * setting["n_rows"], setting["vc_dimension"], setting["eta"])

    for setting in map(random_setting, SEEDS):
        larger = setting | {factor: setting[factor] * 1.1}
        assert np.sign(noise_ratio_bound(**larger) - noise_ratio_bound(**setting)) == of_bound
        assert np.sign(epsilon_after(larger) - epsilon_after(setting)) == of_epsilon


def true_curve(seed, n_rows=4000, noise_share=0.25, sigma=0.5, model_error=0.25):
    """T and B_T at some values of rho, for known Gaussian noise."""
    errors = np.random.default_rng(seed).normal(0, sigma, n_rows) * (np.arange(n_rows) < noise_share * n_rows)
    selection = select_optimal(errors**2, model_error, np.zeros(n_rows, dtype=bool), vc_dimension=10)
    at = [0.7, 0.8, 0.85, 0.9, 0.95]
    return *(np.interp(at, selection.curve["rho"], selection.curve[name]) for name in ("T", "B_T")), selection.rho_star


@pytest.mark.parametrize("seed", range(8))
def test_table_1_for_the_noise(seed):
    T, B_T, rho_star = true_curve(seed)
    assert T[0] == 0  # property 1: no noise is left below 1 - NR
    assert (np.diff(T) > 0).all()

    T_more, B_T_more, rho_star_more = true_curve(seed, noise_share=0.4)
    assert (T_more > T).all() and (B_T_more > B_T).all() and rho_star_more < rho_star

    T_wider, B_T_wider, rho_star_wider = true_curve(seed, sigma=1.5)
    np.testing.assert_allclose(T_wider, T, atol=1e-3)
    assert (B_T_wider > B_T).all() and rho_star_wider < rho_star

    np.testing.assert_allclose(true_curve(seed, n_rows=40_000)[0], T, atol=0.04)
    np.testing.assert_allclose(true_curve(seed, model_error=5)[0], T, atol=1e-3)
