"""Read tables from files, and write results back."""
