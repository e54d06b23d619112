"""Find wrong labels in a table, decide how many to remove, and retrain."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from noisefilter.errors import InputError
    from noisefilter.estimators.filtered import FilteredClassifier, FilteredRegressor
    from noisefilter.estimators.noise_filter import NoiseFilter

__version__ = "0.1.0"
__all__ = ["FilteredClassifier", "FilteredRegressor", "InputError", "NoiseFilter"]

# Imported on first use, so that `noisefilter --help` does not wait for scikit-learn.
_MODULE_OF = {
    "FilteredClassifier": "noisefilter.estimators.filtered",
    "FilteredRegressor": "noisefilter.estimators.filtered",
    "InputError": "noisefilter.errors",
    "NoiseFilter": "noisefilter.estimators.noise_filter",
}

# In a checkout, flows/ and tasks/ lie beside this package instead of inside it.
_root = Path(__file__).resolve().parent.parent
if (_root / "pyproject.toml").is_file() and (_root / "flows").is_dir():
    __path__.append(str(_root))


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'noisefilter' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
