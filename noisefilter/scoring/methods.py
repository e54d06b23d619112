"""Find the scorer that a method's name stands for."""

from sklearn.base import BaseEstimator, clone

from noisefilter.errors import InputError, nearest_hint
from noisefilter.preparing.labels import Task
from noisefilter.scoring.cdf import CDFScorer
from noisefilter.scoring.denoise import DenoiseScorer
from noisefilter.scoring.protocol import Scorer

PUBLISHED = {"cdf": CDFScorer, "denoise": DenoiseScorer}


def check_method(name: str) -> None:
    if name not in ("auto", *PUBLISHED):
        raise InputError(f"There is no method {name!r}. {nearest_hint(str(name), ['auto', *PUBLISHED])}")


def make_scorer(method: str | Scorer, task: Task, estimator: BaseEstimator | None) -> Scorer:
    """Return a fresh scorer. `estimator` replaces the method's own learner."""
    if isinstance(method, Scorer):
        if estimator is not None:
            raise InputError("With a scorer object as the method, give the estimator to that object.")
        return clone(method, safe=False)
    if method == "auto":
        method = "denoise" if task == "classification" else "cdf"
    check_method(method)
    return PUBLISHED[method](estimator)
