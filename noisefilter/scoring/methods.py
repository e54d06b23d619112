"""Find the scorer that a method's name stands for."""

from sklearn.base import BaseEstimator, clone

from noisefilter.errors import InputError, nearest_hint
from noisefilter.scoring.auto.scorer import AutoScorer
from noisefilter.scoring.cdf import CDFScorer
from noisefilter.scoring.denoise import DenoiseScorer
from noisefilter.scoring.protocol import Scorer

METHODS = {"auto": AutoScorer, "cdf": CDFScorer, "denoise": DenoiseScorer}


def check_method(name: str) -> None:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no method {name!r}. {nearest_hint(str(name), METHODS)}")


def make_scorer(method: str | Scorer, estimator: BaseEstimator | None) -> Scorer:
    """Return a fresh scorer. `estimator` replaces the method's own learners."""
    if isinstance(method, Scorer):
        if estimator is not None:
            raise InputError("With a scorer object as the method, give the estimator to that object.")
        return clone(method, safe=False)
    check_method(method)
    return METHODS[method](estimator)
