from pathlib import Path

import pytest

from noisefilter import NoiseFilter
from noisefilter.settings import Settings


def test_files_may_be_given_as_paths():
    settings = Settings(source=Path("train.csv"), target="y", test=Path("test.csv"))
    assert settings == Settings(source="train.csv", target="y", test="test.csv")


@pytest.mark.parametrize("name", ["task", "method", "relabel", "vc_dimension", "eta"])
def test_the_defaults_are_those_of_the_library(name):
    assert getattr(Settings(source="train.csv", target="y"), name) == NoiseFilter().get_params()[name]
