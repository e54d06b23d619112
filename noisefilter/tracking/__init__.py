"""Record runs and models in MLflow."""

from noisefilter.telemetry import switch_off_telemetry

switch_off_telemetry()
