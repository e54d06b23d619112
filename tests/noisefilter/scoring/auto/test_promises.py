"""What `auto` promises, on seeded tables whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

from noisefilter import NoiseFilter, simulation
from noisefilter.scoring.auto.scorer import AutoScorer
from tests import tables

N_ROWS = 2000


def features_and_signal(seed, n_rows=N_ROWS):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    return rng, X, X[:, 0] + np.sin(2 * X[:, 1])


CLEAN_LABELS = {
    "heavy tails": ("regression", lambda rng, f: f + 0.5 * rng.standard_t(3, len(f))),
    "wages": ("regression", lambda rng, f: np.exp(0.5 * f + rng.normal(size=len(f)))),
    "counts": ("regression", lambda rng, f: rng.poisson(np.exp(0.6 * f))),
    "mostly zeros": ("regression", lambda rng, f: (rng.random(len(f)) < expit(f - 1)) * rng.lognormal(size=len(f))),
    "scores on their limits": ("regression", lambda rng, f: (f + rng.normal(size=len(f))).clip(-1, 1.5)),
    "a second hump": ("regression", lambda rng, f: f + 8 * (rng.random(len(f)) < 0.3) + rng.normal(0, 0.3, len(f))),
    "overlapping classes": ("classification", lambda rng, f: rng.random(len(f)) < expit(1.5 * f)),
    "weak features": ("classification", lambda rng, f: rng.random(len(f)) < expit(0.3 * f - 1)),
    "a rare hard class": ("classification", lambda rng, f: rng.random(len(f)) < expit(1.5 * f - 5)),
    "vague grades": ("ordinal", lambda rng, f: np.digitize(f + rng.normal(size=len(f)), [-1.5, -0.5, 0.5, 1.5])),
}


@pytest.mark.parametrize("kind", CLEAN_LABELS)
def test_clean_labels_are_left_alone(kind):
    task, make_labels = CLEAN_LABELS[kind]
    rng, X, signal = features_and_signal(11)
    fitted = NoiseFilter(task=task).fit(X, make_labels(rng, signal))
    assert fitted.kept_share_ > 0.995
    assert fitted.decisions_["weight"].mean() > 0.99
    assert fitted.decisions_["noise_score"].nunique() > N_ROWS / 2  # the rows are still ranked


@pytest.mark.parametrize("seed", range(3))
def test_heavy_tails_are_not_taken_for_noise_in_a_larger_table(seed):
    rng, X, signal = features_and_signal(seed, 8000)
    assert NoiseFilter().fit(X, signal + 0.5 * rng.standard_t(3, len(X))).decisions_["weight"].mean() > 0.99


def test_noise_that_could_be_overlap_drops_nothing_and_leaves_the_balance_of_the_classes():
    unproven = 0
    for seed in range(20):
        rng, X, signal = features_and_signal(seed, 1000)
        y = simulation.flip_at_random(signal + rng.normal(0, 0.9, 1000) > 0.5, 0.25, random_state=seed)
        # Fixed predictions, so that which tables are in doubt does not hang on a learner's version.
        chance = 0.25 + 0.5 * expit(2 * (signal - 0.5))
        predictions = np.column_stack([1 - chance, chance])
        fitted = NoiseFilter().fit(X, y.labels, predictions=predictions)
        if not fitted.noise_is_proven_:
            assert any("not proven" in note for note in fitted.notes_)
            unproven += 1
            weight = fitted.decisions_["weight"]
            assert fitted.kept_share_ == 1 and fitted.noise_rate_ > 0.15
            assert weight[y.wrong].mean() < 0.6 * weight[~y.wrong].mean()
            assert np.average(y.labels, weights=weight) == pytest.approx(y.labels.mean())
    assert unproven >= 2


@pytest.mark.parametrize("relabel", [False, True])
def test_the_weights_make_up_for_the_rows_that_a_class_lost_to_another(relabel):
    X, y = tables.classes(N_ROWS)
    labels = simulation.flip_by_class(y, {"cat": 0.3}, random_state=0).labels
    trusted = (labels == y) & (y.index < 100)
    decisions = NoiseFilter(relabel=relabel).fit(X, labels, trusted=trusted).decisions_
    trained_on = labels.mask(decisions["action"] == "relabel", decisions["suggested_label"])
    assert np.average(trained_on == "cat", weights=decisions["weight"]) == pytest.approx((y == "cat").mean(), abs=0.03)
    heaviest = decisions["weight"].groupby(labels).transform("max")
    assert (decisions["weight"] == heaviest)[trusted].all() and heaviest.min() >= 1


@pytest.mark.parametrize(("protected", "factor"), [("cat", 1 / 0.7), ("dog", 1)])
def test_a_class_is_made_up_for_only_if_the_rows_that_it_lost_may_be_dropped(protected, factor):
    X, y = tables.classes(N_ROWS)
    labels = simulation.flip_by_class(y, {"cat": 0.3}, random_state=0).labels
    weight = NoiseFilter(protected_classes=[protected]).fit(X, labels).decisions_["weight"]
    assert weight[labels == "cat"].median() == pytest.approx(factor, abs=0.1)


def test_a_new_row_weighs_the_same_whatever_is_judged_with_it():
    X, y = tables.classes(800)
    labels = simulation.flip_by_class(y, {"cat": 0.3}, random_state=0).labels
    fitted = NoiseFilter(relabel=True).fit(X, labels)
    together = fitted.judge(X, labels)
    few = together.index[together["action"] == "keep"][:5]
    assert fitted.judge(X.loc[few], labels[few])["weight"].tolist() == pytest.approx(together["weight"][few].tolist())


def test_tied_predictions_give_the_same_noise_rate_in_a_table_sorted_by_label():
    X, y = tables.classes(1000)
    labels = simulation.flip_at_random(y, 0.15, random_state=0).labels.sort_values()
    predictions = np.where((y[labels.index] == "cat").to_numpy()[:, None], [0.9, 0.1], [0.1, 0.9])
    fitted = NoiseFilter().fit(X.loc[labels.index], labels, predictions=predictions)
    assert fitted.noise_rate_ == pytest.approx(0.15, abs=0.02)


def test_the_top_suspects_of_a_clean_table_are_not_said_to_agree_with_the_evidence():
    rng, X, signal = features_and_signal(11)
    decisions = NoiseFilter().fit(X, signal + 0.5 * rng.standard_t(3, N_ROWS)).decisions_
    kept_in_full = decisions[decisions["weight"] == 1].sort_values("noise_score")["reason"]
    assert kept_in_full.iloc[-1] == "surprising, but not shown to be wrong"
    assert kept_in_full.iloc[0] == "agrees with the evidence"


@pytest.mark.parametrize(
    ("table", "options"), [(tables.numbers, {}), (tables.classes, {}), (tables.grades, {"order": tables.GRADES})]
)
def test_shuffled_labels_have_no_signal_and_lose_nothing(table, options):
    X, y = table(800)
    fitted = NoiseFilter(**options).fit(X, np.random.default_rng(0).permutation(y))
    assert "No signal" in fitted.notes_[0] and fitted.noise_rate_ is None
    assert (fitted.decisions_["weight"] == 1).all()


def three_classes(n_rows):
    return tables.classes(n_rows, names=("a", "b", "c"))


@pytest.mark.parametrize(
    ("table", "options", "corrupt"),
    [
        (tables.numbers, {}, lambda y: simulation.add_noise(y, 0.3, "mixture2", random_state=0)),
        (tables.numbers, {}, lambda y: simulation.swap_labels(y, 0.2, random_state=0)),
        (tables.classes, {}, lambda y: simulation.flip_at_random(y, 0.1, random_state=0)),
        (tables.classes, {}, lambda y: simulation.flip_by_class(y, {"cat": 0.25}, random_state=0)),
        (three_classes, {}, lambda y: simulation.flip_at_random(y, 0.3, random_state=0)),
        (three_classes, {}, lambda y: simulation.flip_to_next_class(y, 0.3, random_state=0)),
        (tables.grades, {"order": tables.GRADES}, lambda y: simulation.move_by_frequency(y, 0.2, random_state=0)),
        (
            tables.grades,
            {"order": tables.GRADES},
            lambda y: simulation.move_one_step(y, 0.2, order=tables.GRADES, random_state=0),
        ),
    ],
)
def test_planted_errors_are_counted_found_and_corrected(table, options, corrupt):
    X, y = table(N_ROWS)
    noisy = corrupt(y)
    fitted = NoiseFilter(**options).fit(X, noisy.labels)
    decisions = fitted.decisions_
    dropped = (decisions["action"] == "drop").to_numpy()
    assert fitted.noise_rate_ == pytest.approx(noisy.wrong.mean(), abs=0.05)
    assert average_precision_score(noisy.wrong, decisions["noise_score"]) > 0.85
    assert noisy.wrong[dropped].mean() > 0.85 and dropped[noisy.wrong].mean() > 2 / 3
    assert fitted.kept_share_ == pytest.approx(fitted.rho_star_)

    suggested, truth = decisions["suggested_label"][dropped], y[dropped]
    assert ((suggested - truth).abs() < 0.5 if y.dtype.kind == "f" else suggested == truth).mean() > 0.7


def test_a_skewed_label_out_by_a_factor_of_ten_is_caught_in_both_directions():
    rng, X, signal = features_and_signal(0)
    noisy = simulation.shift_decimal_point(np.exp(8 + signal + rng.normal(0, 0.2, N_ROWS)), 0.03, random_state=0)
    decisions = NoiseFilter().fit(X, noisy.labels).decisions_
    assert ((decisions["weight"] < 0.5) == noisy.wrong).mean() > 0.997


@pytest.mark.parametrize("seed", range(3))
def test_a_handful_of_slipped_decimal_points_is_caught_in_a_large_table(seed):
    rng, X, signal = features_and_signal(seed, 25_000)
    clean = np.exp(8 + signal + rng.normal(0, 0.15, len(X)))
    noisy = simulation.shift_decimal_point(clean, 8 / len(X), random_state=seed)
    doubted = NoiseFilter().fit(X, noisy.labels).decisions_["weight"] < 0.5
    assert doubted[noisy.wrong].all() and doubted.sum() < 16


@pytest.mark.parametrize("one_in", [200, 20, 3])
@pytest.mark.parametrize("code", [-999, 9999])
def test_a_missing_value_code_among_the_labels_is_dropped(code, one_in):
    rng, X, signal = features_and_signal(0, 600)
    is_code = np.arange(600) % one_in == 0
    y = np.where(is_code, code, signal + rng.normal(0, 0.2, 600))
    assert ((NoiseFilter().fit(X, y).decisions_["action"] == "drop") == is_code).all()


@pytest.mark.parametrize("one_in", [200, 20, 3])
def test_minus_one_among_prices_loses_its_weight_although_it_is_not_far_out(one_in):
    rng, X, signal = features_and_signal(0, 600)
    is_code = np.arange(600) % one_in == 0
    weights = (
        NoiseFilter().fit(X, np.where(is_code, -1, np.exp(8 + signal + rng.normal(0, 0.2, 600)))).decisions_["weight"]
    )
    assert weights[is_code].max() < 0.01 and weights[~is_code].mean() > 0.95


def test_a_far_value_that_the_features_foresee_is_no_code():
    rng, X, signal = features_and_signal(0, 1000)
    y = np.where(X[:, 2] > 0.8, -50, signal + rng.normal(0, 0.2, 1000))
    assert NoiseFilter().fit(X, y).kept_share_ > 0.99


@pytest.mark.parametrize(("n_rows", "n_wrong"), [(400, 8), (400, 40), (1500, 150)])
def test_a_large_offset_in_one_direction_is_caught(n_rows, n_wrong):
    rng, X, signal = features_and_signal(0, n_rows)
    is_wrong = np.arange(n_rows) < n_wrong
    doubted = NoiseFilter().fit(X, signal + rng.normal(0, 0.2, n_rows) + 4 * is_wrong).decisions_["weight"] < 0.5
    assert doubted[is_wrong].all() and doubted[~is_wrong].mean() < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_labels_far_beyond_a_bounded_range_lose_their_weight_although_the_features_are_weak(seed):
    rng, X, signal = features_and_signal(seed, 1000)
    y = 20 * expit(signal + rng.normal(-1, 1, 1000))
    y[:15] *= 10
    weights = NoiseFilter().fit(X, y).decisions_["weight"]
    assert weights[y > 70].mean() < 0.1 and weights[15:].mean() > 0.99


def test_one_absurd_prediction_leaves_every_score_finite():
    rng, X, signal = features_and_signal(0, 400)
    fitted = NoiseFilter().fit(X, signal + rng.normal(0, 0.2, 400), predictions=np.append(3e38, signal[1:]))
    assert np.isfinite(fitted.decisions_[["noise_score", "weight"]]).all(axis=None)


def test_a_rare_class_with_right_labels_survives_noise_among_the_others():
    rng, X, signal = features_and_signal(0, 3000)
    common = simulation.flip_at_random(np.where(signal > 0, "a", "b"), 0.2, random_state=0).labels
    y = common.mask(X[:, 2] + rng.normal(0, 0.5, 3000) > 2.3, "rare")
    counts = NoiseFilter().fit(X, y).removals_by_label_
    assert counts.loc["rare", "share"] <= 0.05 and counts.loc["a", "share"] > 0.1


def test_a_mostly_wrong_label_is_called_out_but_never_emptied():
    _, X, signal = features_and_signal(0)
    y = np.digitize(signal, [-0.6, 0.6])
    y[:6] = 3
    fitted = NoiseFilter().fit(X, simulation.flip_at_random(y, 0.3, random_state=0).labels)
    assert "Most rows labelled 3 look wrong" in fitted.notes_[0]
    assert 0.9 < fitted.removals_by_label_.loc[3, "share"] < 1


def test_the_units_of_a_numeric_label_do_not_matter():
    X, y = tables.numbers(600)
    labels = simulation.add_noise(y, 0.2, "mixture1", random_state=0).labels
    actions = [NoiseFilter().fit(X, labels * unit).decisions_["action"] for unit in (1, 1e-9, 1e12)]
    assert all((other == actions[0]).mean() > 0.99 for other in actions[1:])


def test_a_flag_says_how_many_learners_stand_behind_it():
    X, y = tables.classes(800)
    decisions = NoiseFilter().fit(X, simulation.flip_at_random(y, 0.2, random_state=0).labels).decisions_
    against = decisions.groupby("action")["learners_against"].mean()
    assert against["drop"] > 0.9 and against["keep"] < 0.2


@pytest.mark.parametrize("table", [tables.numbers, tables.classes])
def test_rows_outside_the_training_sample_are_scored_as_well_as_those_in_it(table):
    X, y = table(12_000)
    noisy = (
        simulation.add_noise(y, 0.2, "mixture1", random_state=0)
        if table is tables.numbers
        else simulation.flip_at_random(y, 0.2, random_state=0)
    )
    fitted = NoiseFilter(method=AutoScorer(most_training_rows=1000)).fit(X, noisy.labels)
    assert average_precision_score(noisy.wrong, fitted.decisions_["noise_score"]) > 0.9
    assert fitted.noise_rate_ == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("fold_by", ["groups", "time"])
def test_rows_of_one_patient_or_period_never_vouch_for_each_other(fold_by):
    # One patient's labels are all wrong, and a feature gives the patient away.
    X, y = tables.classes(1000)
    X["patient"] = patient = np.arange(1000) // 100
    y = y.mask(patient == 4, y.map({"cat": "dog", "dog": "cat"}))
    X["device"] = np.where(patient == 4, "odd", "usual")

    def suspicion(**options):
        return NoiseFilter().fit(X, y, **options).decisions_["learners_against"][patient == 4].mean()

    assert suspicion(**{fold_by: patient}) > 0.9 > 0.7 > suspicion()


@pytest.mark.parametrize("seed", range(12))
def test_any_small_odd_table_gets_finite_decisions(seed):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(20, 130))
    X = rng.integers(0, rng.integers(2, 40), (n_rows, rng.integers(1, 4))).astype(float)
    X[rng.random(X.shape) < 0.2] = np.nan
    y = np.round(np.nan_to_num(X[:, 0]) * rng.random() + rng.standard_t(2, n_rows)).clip(0, 6)
    for task in ("regression", "ordinal", "classification"):
        decisions = NoiseFilter(task=task).fit(X, y, groups=rng.integers(0, 2 + seed, n_rows)).decisions_
        assert np.isfinite(decisions[["noise_score", "weight"]]).all(axis=None)
        assert (decisions[["noise_score", "weight"]] >= 0).all(axis=None)
