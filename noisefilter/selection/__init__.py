"""Choose how many rows to remove, and record a decision for each."""
