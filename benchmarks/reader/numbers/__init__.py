"""Trials and training for the reader of numbers."""
