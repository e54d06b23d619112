"""Keep the dependencies from contacting their makers."""

import os

_SWITCHES = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}


def switch_off_telemetry() -> None:
    """Call before importing Prefect, MLflow or Great Expectations. A user's own setting wins."""
    for name, value in _SWITCHES.items():
        os.environ.setdefault(name, value)
