"""Trials and training for the reader of classes and grades."""
