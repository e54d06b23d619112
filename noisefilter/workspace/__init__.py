"""The folder that holds the embedded stores and the output of each run."""
