"""How the removals fall across classes, or across ranges of a numeric label."""

import numpy as np
import pandas as pd

from noisefilter.preparing.labels import LabelCoding

LABEL_RANGES = 10


def removals_by_label(decisions: pd.DataFrame, coding: LabelCoding) -> pd.DataFrame:
    """Rows, rows dropped or relabelled, and their share, per class or per tenth of the label's range of values."""
    labels = coding.encode(decisions["given_label"])
    known = ~np.isnan(labels)
    removed = decisions["action"].isin(["drop", "relabel"]).to_numpy()[known]
    if coding.task == "regression":
        edges = np.unique(np.quantile(labels[known], np.linspace(0, 1, LABEL_RANGES + 1)[1:-1]))
        bins = np.searchsorted(edges, labels[known], side="left")
        spans = pd.Series(labels[known]).groupby(bins).agg(["min", "max"])
        names = pd.Index([f"{low:.6g} to {high:.6g}" for low, high in spans.to_numpy()])
    else:
        bins = labels[known].astype(np.intp)
        names = coding.classes[np.unique(bins)]
    counts = pd.Series(removed).groupby(bins).agg(rows="size", removed="sum", share="mean")
    return counts.set_axis(names.rename("label"))
