"""A quick fit to the ranks of numeric labels, which no wrong label can drag far."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from noisefilter.scoring.auto.codes import missing_value_code
from noisefilter.scoring.auto.panel import Sample
from noisefilter.scoring.auto.ridges import KernelRidge
from noisefilter.scoring.auto.scales import Scale, candidate_scales, fenced
from noisefilter.scoring.auto.targets import Targets
from noisefilter.scoring.auto.trees import Forest


@dataclass(frozen=True, eq=False)
class FirstLook:
    """The scale to learn on, each row's first weight, each column's importance, and any code for a missing label."""

    scale: Scale
    weights: np.ndarray
    importance: np.ndarray
    code: float | None


def first_look(sample: Sample, seed: int) -> FirstLook:
    labels, n_rows = sample.rows.labels, len(sample.folds)
    ranks = stats.rankdata(labels)[:, None] / n_rows
    forest = Forest.fit(sample.smooth, Targets(ranks, np.ones(n_rows), sample.folds), 10, 8, 0.7, seed)
    predicted = forest.predict(sample.smooth, sample.folds)[:, 0]
    misses, code = np.abs(ranks[:, 0] - predicted), missing_value_code(labels, predicted)
    weights = 1 / (1 + (misses / (3 * np.median(misses) + 0.01)) ** 2)
    is_code = labels == code
    weights[is_code] = 1e-3

    scales = candidate_scales(labels[~is_code], weights[~is_code] ** 2)
    values = np.column_stack([scale.forward(labels) for scale in scales])
    targets = Targets(np.apply_along_axis(fenced, 0, values, weights**2), weights, sample.folds)
    kernel = KernelRidge.fit(sample.smooth, targets, forest.importance, 150, 1, seed)
    errors = values - kernel.predict(sample.smooth, sample.folds)
    sizes = 1.2 * np.median(np.abs(errors), axis=0) + 1e-9
    slopes = np.column_stack([scale.slope(labels) for scale in scales])
    fit = np.average(stats.t.logpdf(errors, 3, scale=sizes) + np.log(slopes), axis=0, weights=weights)
    fit[0] += 0.02  # a near tie goes to the labels as they are
    return FirstLook(scales[int(np.argmax(fit))], weights, forest.importance, code)
