"""Estimate how wrong each label is."""
