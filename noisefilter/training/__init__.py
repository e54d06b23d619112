"""Fit learners on weighted rows, and store the result."""
