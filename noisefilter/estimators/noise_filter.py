"""Score the labels of a table and decide which rows to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted

from noisefilter.errors import InputError, listing
from noisefilter.estimators.eligibility import assessable_classes, row_obstacles, table_obstacle
from noisefilter.preparing.cells import positions_among
from noisefilter.preparing.features import FeatureEncoder, Table
from noisefilter.preparing.folds import feature_digests, fold_units
from noisefilter.preparing.inputs import check_labels, check_mask, check_table, check_weights, draw_seed, per_row
from noisefilter.preparing.labels import LabelCoding
from noisefilter.preparing.rows import Rows, take_rows
from noisefilter.scoring.auto.own_predictions import encode_predictions
from noisefilter.scoring.methods import make_scorer
from noisefilter.scoring.protocol import Scorer
from noisefilter.scoring.published import PublishedScorer, Workload
from noisefilter.scoring.sampling import fit_scorer, score_new_rows
from noisefilter.selection.breakdown import removals_by_label
from noisefilter.selection.cuts import automatic_cut, best_row_of_each_class, check_n_drop, fixed_cut, oss_selection
from noisefilter.selection.decisions import Assessment, conflict_groups, decide, no_scores, with_corrections
from noisefilter.selection.oss import ETA, is_effective


def accept_raw_tables(tags: Tags) -> Tags:
    tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
    tags.target_tags.required = True
    return tags


class NoiseFilter(BaseEstimator):
    """Find the rows whose labels are wrong, and choose how many to remove.

    Parameters
    ----------
    task : {"auto", "regression", "ordinal", "classification"}, default="auto"
        What kind of label `y` holds. A guess is stated in `task_` and `task_reason_`.
    method : str or scorer, default="auto"
        How rows are scored: "auto", or a published method. For numbers and grades those are "cdf", "mi", "regenn"
        and "discenn"; for classes and grades, "denoise", "enn", "ann", "cf", "mvf", "ipf", "harf", "inffc", "lt15"
        and "mm19".
    method_params : dict, default=None
        The named method's own settings, such as `{"n_neighbors": 5, "cut": "oss"}`.
    order : sequence, default=None
        The grades from lowest to highest. Needed when they are words.
    estimator : estimator, default=None
        Your own model, to score with in place of the method's learners.
    protected_classes : sequence, default=None
        Labels known to be right. Their rows are never dropped or down-weighted.
    n_drop : int or float, default=None
        A count or a share of rows to remove, in place of the automatic cut.
    relabel : bool, default=False
        Give removed rows their suggested label instead of dropping them.
    vc_dimension : float, default=None
        OSS's h; a larger value removes fewer rows. None means 100, and for `auto` at most a twentieth of the rows.
    eta : float, default=0.05
        OSS's error bound holds with probability 1 - eta.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the learners.

    Attributes
    ----------
    decisions_ : DataFrame
        One row per input row, on X's own index.
    rho_star_ : float
        The share of assessed rows that OSS would keep.
    kept_share_ : float
        The share of assessed rows that the cut left as they are.
    cut_source_ : {"oss", "method", "count", "share"}
        The rule that made the cut.
    effective_ : bool
        Whether the cut lowers the error bound, by Theorem 1 of the OSS paper.
    noise_rate_ : float or None
        The estimated share of wrong labels; None for a method that has no such estimate.
    noise_is_proven_ : bool
        False if `auto` found noise that could be overlap between the classes, and so only lowered weights.
    selection_curve_ : DataFrame
        `rho`, `T`, `B_T` and `F`.
    removals_by_label_ : DataFrame
        Rows and removals per class, or per range of a numeric label.
    set_aside_ : dict
        The columns not used as features, each with its reason.
    notes_ : list of str
        What you should know about the table as a whole.
    sample_indices_ : ndarray
        The positions of the rows that `fit_resample` returns.
    """

    def __init__(
        self,
        *,
        task: str = "auto",
        method: str | Scorer = "auto",
        method_params: Mapping[str, Any] | None = None,
        order: Sequence[Any] | None = None,
        estimator: BaseEstimator | None = None,
        protected_classes: Sequence[Any] | None = None,
        n_drop: float | None = None,
        relabel: bool = False,
        vc_dimension: float | None = None,
        eta: float = ETA,
        random_state: Any = 0,
    ) -> None:
        self.task = task
        self.method = method
        self.method_params = method_params
        self.order = order
        self.estimator = estimator
        self.protected_classes = protected_classes
        self.n_drop = n_drop
        self.relabel = relabel
        self.vc_dimension = vc_dimension
        self.eta = eta
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        trusted: Any = None,
        predictions: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Score every row and make the cut.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            The features as you have them: text categories, gaps and dates are fine.
        y : array-like
            The labels, of any type. Rows without one are left unassessed.
        sample_weight : array-like, default=None
            Your own weights. They multiply the noise weights and do not affect the scores; a row with weight 0
            is left out.
        groups : array-like, default=None
            Rows of one group never judge each other.
        time : array-like, default=None
            Numbers or dates. Folds become blocks of time; this outranks `groups`.
        trusted : array-like of bool, default=None
            Rows whose label is known to be right.
        predictions : array-like or DataFrame, default=None
            Your own out-of-fold predictions, for `auto` to use in place of its learners: a number per row, or a
            probability per class. A frame's columns are matched to the classes by name.
        **fit_params
            Passed to the `fit` of your own `estimator`. Any with one entry per row is cut down to each fold.
        """
        per_row_facts = {"groups": groups, "time": time, "trusted": trusted, "predictions": predictions}
        return self.fit_scores(X, y, sample_weight, **per_row_facts, **fit_params).select()

    def fit_scores(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        trusted: Any = None,
        predictions: Any = None,
        **fit_params: Any,
    ) -> Self:
        """The first half of `fit`: score the rows. `select` is the second."""
        table = check_table(self, X, reset=True)
        given, weights = check_labels(y, table), check_weights(sample_weight, table)
        if self.n_drop is not None:
            check_n_drop(self.n_drop)
        self.coding_ = LabelCoding.learn(given, self.task, self.order)
        self.task_, self.task_reason_ = self.coding_.task, self.coding_.reason
        self.scorer_ = make_scorer(self.method, self.estimator, self.method_params)
        self._check_protected_classes()

        labels = self.coding_.encode(given)
        usable = np.flatnonzero(~np.isnan(labels) & (weights > 0))
        if not len(usable):
            raise InputError("No row has both a label and a positive sample weight.")
        usable_table = table if len(usable) == len(labels) else take_rows(table, usable)
        self.encoder_ = FeatureEncoder.learn(usable_table, labels[usable], self.coding_.has_classes)
        self.set_aside_ = self.encoder_.set_aside
        if isinstance(self.scorer_, PublishedScorer):
            self.scorer_.announce(self.coding_, Workload.of(len(usable), self.encoder_, self.coding_))
        self._assessable = assessable_classes(labels[usable], self.coding_)

        if fit_params and getattr(self.scorer_, "estimator", None) is None:
            raise InputError(f"fit has no argument {listing(fit_params)}, and there is no estimator to pass it to.")
        protected = self._protected(table, given, trusted)
        rows = replace(self._rows(table, labels, protected), fit_params=fit_params)
        if predictions is not None:
            if self.estimator is not None or isinstance(self.scorer_, PublishedScorer):
                raise InputError(
                    "Your own predictions replace the learners of 'auto'. Give no other method or estimator."
                )
            rows = replace(rows, predictions=encode_predictions(predictions, len(given), self.coding_))
        digests = feature_digests(rows.features)
        why = row_obstacles(given, labels, weights, self._assessable)
        eligible = why == ""
        rows = rows.take(eligible)
        units = fold_units(
            digests[eligible],
            None if groups is None else per_row(groups, table, "groups")[eligible],
            None if time is None else per_row(time, table, "time")[eligible],
        )
        self._obstacle = table_obstacle(rows.labels, units, digests[eligible])
        if self._obstacle:
            why[eligible] = self._obstacle
            scores = replace(no_scores(), notes=[f"No row was assessed: {self._obstacle}."])
        else:
            scores = fit_scorer(self.scorer_, replace(rows, units=units), draw_seed(self.random_state))
        protected = protected[why == ""]
        self._assessment = Assessment(given, labels, weights, why, conflict_groups(digests, labels), protected, scores)
        self.noise_rate_, self.noise_is_proven_, self.notes_ = scores.noise_rate, scores.is_proven, scores.notes
        return self

    def select(self, **params: Any) -> Self:
        """Make the cut from the stored scores. Pass `n_drop`, `relabel`, `vc_dimension` or `eta` to change it."""
        check_is_fitted(self, "_assessment")
        if needs_scoring := set(params) - {"n_drop", "relabel", "vc_dimension", "eta"}:
            raise InputError(f"Changing {listing(sorted(needs_scoring))} needs new scores: use set_params and fit.")
        self.set_params(**params)
        assessment = self._assessment
        scores, protected = assessment.scores, assessment.protected
        h = scores.vc_dimension if self.vc_dimension is None else self.vc_dimension
        selection = oss_selection(scores, protected, h, self.eta)
        if self.n_drop is None:
            self._cut, removed = automatic_cut(scores, selection, protected, h, self.eta)
        else:
            if self.coding_.has_classes:
                protected = protected | best_row_of_each_class(scores.ranking, assessment.labels[assessment.assessed])
            self._cut, removed = fixed_cut(scores, self.n_drop, protected)

        self.rho_star_, self.selection_curve_ = selection.rho_star, selection.curve
        self.cut_source_ = self._cut.source
        self.kept_share_ = float(1 - removed.mean()) if len(removed) else 1.0
        self.effective_ = is_effective(scores.squared_noise, ~removed, scores.model_error, h, self.eta)
        self.decisions_ = decide(assessment, removed, self.coding_, relabel=self._relabels)
        self.removals_by_label_ = removals_by_label(self.decisions_, self.coding_)
        is_kept = (self.decisions_["action"] != "drop") & assessment.given.notna()
        self.sample_indices_ = np.flatnonzero(is_kept.to_numpy())
        return self

    def judge(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        trusted: Any = None,
        n_drop: float | None = None,
        allow_fewer: bool = False,
    ) -> pd.DataFrame:
        """Return decisions for rows that `fit` has not seen, by the fitted scorer and the fitted cut (or `n_drop`).

        A count above the number of rows that may be dropped is an error, unless `allow_fewer` is set.
        """
        check_is_fitted(self, "decisions_")
        table = check_table(self, X, reset=False)
        given, weights = check_labels(y, table), check_weights(sample_weight, table)
        protected = self._protected(table, given, trusted)
        rows = self._rows(table, self.coding_.encode(given), protected)
        why = row_obstacles(given, rows.labels, weights, self._assessable)
        can_score = hasattr(self.scorer_, "score_new")
        why[why == ""] = self._obstacle or ("" if can_score else "this method cannot score new rows")
        assessed = why == ""
        scores = score_new_rows(self.scorer_, rows.take(assessed)) if assessed.any() else no_scores()
        protected = protected[assessed]
        if allow_fewer and isinstance(n_drop, Integral):
            n_drop = min(int(n_drop), int((~protected).sum()))
        removed = self._cut.removes(scores, protected) if n_drop is None else fixed_cut(scores, n_drop, protected)[1]
        conflicts = conflict_groups(feature_digests(rows.features), rows.labels)
        assessment = Assessment(given, rows.labels, weights, why, conflicts, protected, scores)
        return decide(assessment, removed, self.coding_, relabel=self._relabels)

    def fit_resample(self, X: Any, y: Any, **fit_params: Any) -> tuple[Any, Any]:
        """Fit, and return the labelled rows that are kept, in the containers they came in.

        Their weights are `decisions_["weight"].iloc[sample_indices_]`.
        """
        decisions = self.fit(X, y, **fit_params).decisions_
        relabelled = (decisions["action"] == "relabel").to_numpy()
        labels = with_corrections(decisions["given_label"], relabelled, decisions["suggested_label"])
        X_kept = _safe_indexing(X.tocsr() if sparse.issparse(X) else X, self.sample_indices_)
        y_kept = labels.iloc[self.sample_indices_]
        if isinstance(y, pd.Series | pd.DataFrame):
            y_kept = y_kept.set_axis(y.index[self.sample_indices_])
            return X_kept, y_kept.rename(y.name) if isinstance(y, pd.Series) else y_kept.to_frame(y.columns[0])
        return X_kept, y_kept.tolist() if isinstance(y, list) else y_kept.to_numpy()

    @property
    def _relabels(self) -> bool:
        return bool(self.relabel or getattr(self.scorer_, "relabels", False))

    def _rows(self, table: Table, labels: np.ndarray, protected: np.ndarray) -> Rows:
        everyone, features = np.arange(len(labels)), self.encoder_.encode(table)
        return Rows(
            features, labels, self.coding_, everyone, table, everyone, protected, set_aside=list(self.set_aside_)
        )

    def _protected(self, table: Table, given: pd.Series, trusted: Any) -> np.ndarray:
        is_trusted = check_mask(trusted, table, "trusted")
        if self.protected_classes is None:
            return is_trusted
        return is_trusted | ~np.isnan(positions_among(given, dict.fromkeys(self.protected_classes)))

    def _check_protected_classes(self) -> None:
        if self.protected_classes is None:
            return
        if (
            self.task_ == "regression"
            or isinstance(self.protected_classes, str)
            or np.ndim(self.protected_classes) != 1
        ):
            raise InputError("protected_classes must be a list of classes or grades. For numbers, use trusted rows.")
        named = pd.Series(list(self.protected_classes), dtype=object)
        if len(unknown := named[np.isnan(self.coding_.encode(named))]):
            raise InputError(
                f"Cannot protect {listing(unknown)}: the classes are {listing(self.coding_.classes, most=20)}."
            )

    def __sklearn_tags__(self) -> Tags:
        return accept_raw_tables(super().__sklearn_tags__())
