import pytest

from noisefilter.reading.loading import load_dataset
from noisefilter.settings import Settings


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or a list of lines to a file."""

    def save(content, name="table.csv"):
        text = "\n".join([*content, ""]) if isinstance(content, list) else content
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    """Load a path, or content for `save`, with the target y."""

    def load(source, target="y", **settings):
        path = save(source) if isinstance(source, list | str | bytes) else source
        return load_dataset(Settings.checked(source=str(path), target=target, **settings))

    return load
