"""One decision per input row, with its reason."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.preparing.cells import as_numbers
from noisefilter.preparing.labels import LabelCoding
from noisefilter.preparing.recording import recorded_like
from noisefilter.scoring.protocol import Scores

ACTIONS = pd.array(["keep", "drop", "relabel", "unassessed"], dtype="str")


@dataclass(frozen=True, eq=False)
class Assessment:
    """Scored rows, before any cut. `scores` and `protected` cover the assessed rows, the rest all input rows."""

    given: pd.Series
    labels: np.ndarray
    user_weights: np.ndarray
    why_unassessed: np.ndarray
    conflict_groups: Any
    protected: np.ndarray
    scores: Scores

    @property
    def assessed(self) -> np.ndarray:
        return self.why_unassessed == ""


def no_scores() -> Scores:
    nothing = np.empty(0)
    return Scores(nothing, nothing, 0.0, np.empty(0, dtype=bool), nothing)


def conflict_groups(digests: np.ndarray, labels: np.ndarray) -> Any:
    """Number the sets of rows with identical features and more than one label. Other rows get NA."""
    shared = np.flatnonzero(pd.Series(digests).duplicated(keep=False).to_numpy() & ~np.isnan(labels))
    conflicting = shared[pd.Series(labels[shared]).groupby(digests[shared]).transform("nunique").to_numpy() > 1]
    numbers = np.full(len(labels), np.nan)
    numbers[conflicting] = pd.factorize(digests[conflicting])[0]
    return pd.array(numbers, dtype="Int64")


def decide(assessment: Assessment, removed: np.ndarray, coding: LabelCoding, *, relabel: bool) -> pd.DataFrame:
    """Build the decisions table. `removed` marks the cut among the assessed rows."""
    scores, protected = assessment.scores, assessment.protected
    at = np.flatnonzero(assessment.assessed)
    n_rows = len(assessment.labels)

    def spread(values: np.ndarray, fill: Any) -> np.ndarray:
        everywhere = np.full(n_rows, fill, dtype=object if values.dtype.kind in "OU" else values.dtype)
        everywhere[at] = values
        return everywhere

    suggested = assessment.labels.copy()
    evident = scores.suggested if coding.task == "regression" else coding.nearest_code(scores.suggested)
    suggested[at] = np.where(protected, suggested[at], evident)
    if relabel and coding.task == "regression":
        # Rounded here, so that the model trains on the very number that the cleaned table shows.
        suggested[at[removed]] = recorded_like(suggested[at[removed]], assessment.given)
    relabelled = removed & relabel & (suggested[at] != assessment.labels[at])

    ones = np.ones(len(at))
    weight = ones if scores.weight is None else scores.weight
    weight = np.where(protected, weight.max(initial=1.0), weight)
    if scores.balance is not None and not (relabel and scores.is_proven):  # relabelling gives a class its rows back
        weight *= scores.balance
    weight = np.where(removed, 0.0, weight)
    weight = np.where(relabelled, ones if scores.relabel_weight is None else scores.relabel_weight, weight)

    reasons = assessment.why_unassessed.copy()
    reasons[at] = _reasons(scores, protected, removed, assessment.labels[at], suggested[at], coding)
    columns = {
        "given_label": assessment.given.array,
        "suggested_label": _in_given_form(suggested, assessment.given, coding),
        "noise_score": spread(scores.ranking.astype(np.float64), 0.0),
        "noise_estimate": spread(scores.noise_estimate.astype(np.float64), np.nan),
        "action": ACTIONS.take(spread(removed.astype(np.intp) + relabelled, 3)),
        "weight": spread(weight, 1.0) * assessment.user_weights * assessment.given.notna().to_numpy(),
        "reason": pd.array(reasons, dtype="str"),
    }
    for name, values in scores.evidence.items():
        columns[name] = spread(values, {"b": False, "f": np.nan, "i": -1}.get(values.dtype.kind))
    columns["conflict_group"] = assessment.conflict_groups
    return pd.DataFrame(columns).set_axis(assessment.given.index)


def _reasons(
    scores: Scores,
    protected: np.ndarray,
    removed: np.ndarray,
    labels: np.ndarray,
    suggested: np.ndarray,
    coding: LabelCoding,
) -> np.ndarray:
    has_classes, nobody = coding.has_classes, np.zeros_like(removed)
    cases = {
        "trusted or protected": protected,
        "among the most suspect rows": removed & (scores.always_kept | (suggested == labels)),
        "the evidence points to another class": removed & (coding.task == "classification"),
        "higher than the evidence suggests": removed & (labels > suggested),
        "lower than the evidence suggests": removed,
        "doubtful, but below the cut": ~scores.always_kept,
        "doubtful, so it counts for less": nobody if scores.weight is None else scores.weight < 0.5,
        "surprising, but not shown to be wrong": nobody if scores.surprising is None else scores.surprising,
        "plausible, though another label is likelier": has_classes & (suggested != labels),
        "agrees with the evidence": np.ones(len(labels), dtype=bool),
    }
    return np.array(list(cases), dtype=object)[np.argmax(list(cases.values()), axis=0)]


def _in_given_form(codes: np.ndarray, given: pd.Series, coding: LabelCoding) -> Any:
    if coding.task == "regression":
        return codes
    known = ~np.isnan(codes)
    labels = pd.Series(coding.decode(codes[known]), index=np.flatnonzero(known))
    # A class that training never saw suggests itself, and a gap stays a gap.
    rest = given.reset_index(drop=True)[~known]
    merged = pd.concat([labels.astype(object), rest.astype(object)]).sort_index() if len(rest) else labels
    if isinstance(given.dtype, pd.CategoricalDtype) and not merged.dropna().isin(given.dtype.categories).all():
        return merged.array
    if given.dtype.kind in "iu" and not _can_hold(given.dtype, as_numbers(merged)):  # a grade of 1.5 among whole ones
        return merged.astype("Float64" if merged.hasnans else np.float64).array
    return merged.astype(given.dtype).array


def training_labels(decisions: pd.DataFrame, coding: LabelCoding) -> np.ndarray:
    """The encoded labels to train on: the suggested one where a row is relabelled."""
    labels = coding.encode(decisions["given_label"]).copy()
    relabelled = (decisions["action"] == "relabel").to_numpy()
    labels[relabelled] = coding.encode(decisions["suggested_label"][relabelled])
    return labels


def with_corrections(labels: pd.Series, relabelled: np.ndarray, suggested: pd.Series) -> pd.Series:
    """A copy of the labels with the suggested one wherever a row is relabelled. Numbers keep their type if they can."""
    if not relabelled.any():
        return labels.copy()
    if suggested.dtype.kind == "f":
        numbers = suggested[relabelled].to_numpy(dtype=np.float64)
        corrected = labels.astype(labels.dtype if _can_hold(labels.dtype, numbers) else suggested.dtype)
        corrected[relabelled] = pd.Series(numbers).astype(corrected.dtype).array
        return corrected
    return labels.astype(suggested.dtype).mask(relabelled, suggested.set_axis(labels.index))


def _can_hold(dtype: Any, numbers: np.ndarray) -> bool:
    return dtype.kind == "f" or (dtype.kind in "iu" and not (numbers % 1 > 0).any())
