"""`noisefilter predict`: apply a published model to a table."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from noisefilter.errors import InputError
from noisefilter.preparing.cells import cell_text
from noisefilter.reading.tables import read_table
from noisefilter.reading.writing import check_destination, safe_for_spreadsheets, write_table
from noisefilter.training.storage import MANIFEST, load_model, read_manifest
from noisefilter.workspace.layout import Workspace


def execute(arguments: Namespace) -> None:
    if arguments.out:
        check_destination(arguments.out, arguments.source)
    with TemporaryDirectory() as scratch:
        folder = _find_model(arguments.model, arguments.workspace, Path(scratch))
        model, id_column = load_model(folder), read_manifest(folder)["id"]

    table = read_table(arguments.source, as_text=(id_column,) if id_column else ())
    row_ids = table[id_column] if id_column in table.columns else table.index
    predictions = pd.DataFrame({"row_id": row_ids, "prediction": model.predict(table)})
    if arguments.probabilities:
        predictions = predictions.join(model.predict_proba(table).rename(columns=cell_text).add_prefix("probability_"))
    if arguments.out:
        write_table(predictions, arguments.out)
        print(f"Wrote {len(predictions):,} predictions to {arguments.out}.", file=sys.stderr)
    else:
        safe_for_spreadsheets(predictions).to_csv(sys.stdout, index=False)


def _find_model(reference: str, workspace_folder: str, scratch: Path) -> Path:
    """Folders on disk are tried first, since they spare the wait for MLflow."""
    for folder in (Path(reference), Path(workspace_folder, "runs", reference)):
        if found := _model_in(folder):
            return found
    from noisefilter.tracking.registry import download_model

    workspace = Workspace.open(workspace_folder, create=bool(os.environ.get("MLFLOW_TRACKING_URI")))
    if found := _model_in(download_model(reference, workspace, scratch)):
        return found
    raise InputError(f"{reference!r} is not a model that noisefilter published.")


def _model_in(folder: Path) -> Path | None:
    places = (folder, folder / "artifacts/table_model", folder / "model/artifacts/table_model")
    return next((place for place in places if (place / MANIFEST).is_file()), None)
