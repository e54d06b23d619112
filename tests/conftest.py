import os
from pathlib import Path

import pytest

from noisefilter.telemetry import switch_off_telemetry

switch_off_telemetry()
# Tests run on embedded stores, whatever servers the developer has configured.
for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"):
    os.environ.pop(name, None)
# One test process per core is faster than several threads in each.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real tables are not beside this checkout")
    return SHARED_DATA
