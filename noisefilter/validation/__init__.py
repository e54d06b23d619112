"""Check a table with Great Expectations before anything is learned from it."""

from noisefilter.telemetry import switch_off_telemetry

switch_off_telemetry()
