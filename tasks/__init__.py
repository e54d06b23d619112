"""Prefect tasks: one thin module for each step of the pipeline."""

from noisefilter.telemetry import switch_off_telemetry

switch_off_telemetry()
