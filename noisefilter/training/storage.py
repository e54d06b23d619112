"""Write a model to a folder and read it back.

The folder holds `model.json` (format version, labels, columns, how the table was read) and either `booster.ubj` in
XGBoost's own format or `estimator.pkl`, a pickle of the user's estimator that refers to no class of ours.
"""

import json
import pickle
from dataclasses import fields
from pathlib import Path
from typing import Any

import xgboost as xgb

from noisefilter.errors import InputError
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.preparing.labels import LabelCoding
from noisefilter.preparing.schema import Schema
from noisefilter.training.boosting import BoostedLearner
from noisefilter.training.model import TableModel
from noisefilter.training.own_estimator import OwnLearner

MODEL_FORMAT = 1
MANIFEST = "model.json"


def save_model(
    model: TableModel,
    folder: Path,
    *,
    target: str,
    id_column: str | None,
    schema: Schema | None = None,
    reading: dict[str, Any] | None = None,
) -> None:
    """`schema` and `reading` say how the training table was read: its columns' forms, and the options given."""
    folder.mkdir(parents=True)
    schema = schema or Schema()
    # A column that the model does not use must never be a reason to refuse new rows.
    needed = {*model.encoder.forms, *([id_column] if id_column else [])}
    if isinstance(model.learner, OwnLearner) and model.learner.encoding is None:
        needed |= set(model.encoder.set_aside)
    manifest: dict[str, Any] = {
        "format": MODEL_FORMAT,
        "target": target,
        "id": id_column,
        "reading": reading or {},
        "schema": schema.narrowed_to(needed).to_json(),
        "labels": model.coding.to_json(),
        "features": model.encoder.to_json(),
    }
    state = {field.name: getattr(model.learner, field.name) for field in fields(model.learner)}
    if isinstance(model.learner, BoostedLearner):
        state.pop("booster").save_model(folder / "booster.ubj")
        manifest["booster"] = state
    else:
        (folder / "estimator.pkl").write_bytes(pickle.dumps(state))
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if manifest["format"] > MODEL_FORMAT:
        raise InputError(f"The model in {folder} was stored by a newer noisefilter. Upgrade to load it.")
    return manifest


def load_model(folder: Path) -> TableModel:
    """Loading a user's own estimator unpickles it, so load only folders that you trust."""
    manifest = read_manifest(folder)
    learner: BoostedLearner | OwnLearner
    if "booster" in manifest:
        learner = BoostedLearner(xgb.Booster(model_file=folder / "booster.ubj"), **manifest["booster"])
    else:
        learner = OwnLearner(**pickle.loads((folder / "estimator.pkl").read_bytes()))
    coding = LabelCoding.from_json(manifest["labels"])
    return TableModel(coding, FeatureEncoder.from_json(manifest["features"]), learner)
