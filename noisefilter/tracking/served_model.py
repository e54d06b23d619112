"""The file that MLflow stores with a model, and runs to load it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext


class ServedModel(PythonModel):
    """Predicts from raw rows. It has no signature, since MLflow's would reject gaps and categories that it can read."""

    # MLflow would read the annotations below as a signature.
    _skip_type_hint_validation = True

    def load_context(self, context: PythonModelContext) -> None:
        # Last on the path, so the stored copy serves only where noisefilter is not installed.
        sys.path.append(context.artifacts["library"])
        from noisefilter.preparing.schema import Schema
        from noisefilter.training.storage import load_model, read_manifest

        folder = Path(context.artifacts["table_model"])
        self.model, self.schema = load_model(folder), Schema.from_json(read_manifest(folder)["schema"])

    def predict(self, context: PythonModelContext, model_input: pd.DataFrame, params: None = None) -> np.ndarray:  # type: ignore[override]
        if isinstance(model_input, np.ndarray):
            return self.model.predict(model_input)
        return self.model.predict(self.schema.apply(pd.DataFrame(model_input)))


set_model(ServedModel())
