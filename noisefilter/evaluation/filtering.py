"""Apply a dataset's settings to the library's filter."""

from numbers import Integral

import numpy as np
import pandas as pd

from noisefilter.estimators.noise_filter import NoiseFilter
from noisefilter.preparing.cells import cell_text
from noisefilter.reading.dataset import Dataset
from noisefilter.scoring.denoise import DenoiseScorer


def score_rows(dataset: Dataset, chosen: np.ndarray) -> NoiseFilter:
    """Fit the scorer on the chosen rows. Call `select` on the result to make the cut."""
    settings, coding = dataset.settings, dataset.coding
    labels = dataset.labels[chosen]
    # A protected class may be absent from these rows; a mistyped one is absent from the whole table.
    absent = set(map(cell_text, coding.classes)) - set(map(cell_text, labels.unique())) if settings.protect else set()
    noise_filter = NoiseFilter(
        task=coding.task,
        method=DenoiseScorer(negative_weights="flip") if settings.negative_weights == "flip" else settings.method,
        order=list(coding.classes) if coding.task == "ordinal" else None,
        protected_classes=[name for name in settings.protect if name not in absent] or None,
        n_drop=round(settings.drop * chosen.mean()) if isinstance(settings.drop, Integral) else settings.drop,
        relabel=settings.relabel,
        vc_dimension=settings.vc_dimension,
        eta=settings.eta,
        random_state=settings.seed,
    )
    return noise_filter.fit_scores(
        dataset.features[chosen],
        labels,
        dataset.weights[chosen],
        groups=dataset.column("group", chosen),
        time=dataset.column("time", chosen),
        trusted=dataset.trusted[chosen],
    )


def decide_all_rows(dataset: Dataset, held_out: np.ndarray, noise_filter: NoiseFilter) -> pd.DataFrame:
    """The filter's decisions on the rows it was fitted on and its judgement of the rest, in the table's order."""
    decisions = noise_filter.decisions_
    if held_out.any():
        drop = dataset.settings.drop
        judged = noise_filter.judge(
            dataset.features[held_out],
            dataset.labels[held_out],
            dataset.weights[held_out],
            trusted=dataset.trusted[held_out],
            n_drop=drop - int(noise_filter.n_drop or 0) if isinstance(drop, int) else drop,
        )
        judged["conflict_group"] += decisions["conflict_group"].nunique()
        decisions = pd.concat([decisions, judged]).iloc[np.argsort(np.argsort(held_out, kind="stable"))]
    return decisions.rename_axis("row_id").reset_index()
