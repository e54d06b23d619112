import json

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from noisefilter import InputError
from noisefilter.preparing.labels import LabelCoding
from noisefilter.training.model import TableModel
from noisefilter.training.storage import load_model, save_model
from tests import tables


def stored(folder, table, order=None, estimator=None):
    X, y = table(200)
    coding = LabelCoding.learn(y, order=order)
    model = TableModel.fit(X, coding.encode(y), np.ones(len(y)), coding, estimator=estimator)
    save_model(model, folder, target="label", id_column=None)
    return model, X


@pytest.mark.parametrize(
    "options",
    [
        {"table": tables.numbers},
        {"table": tables.classes},
        {"table": tables.grades, "order": tables.GRADES},
        {"table": tables.grades, "estimator": ExtraTreesClassifier(5)},
    ],
)
def test_a_stored_model_predicts_as_before_and_pickles_no_class_of_ours(tmp_path, options):
    model, X = stored(tmp_path / "model", **options)
    np.testing.assert_array_equal(load_model(tmp_path / "model").predict(X), model.predict(X))
    pickles = list(tmp_path.glob("model/*.pkl"))
    assert len(pickles) == ("estimator" in options)
    assert not any(b"noisefilter" in path.read_bytes() for path in pickles)


def test_a_model_from_a_newer_release_is_refused(tmp_path):
    stored(tmp_path / "model", tables.numbers)
    manifest = tmp_path / "model" / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(InputError, match="newer noisefilter"):
        load_model(tmp_path / "model")
