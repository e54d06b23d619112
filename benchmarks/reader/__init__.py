"""Train and test the reader that tells class noise from overlap. See docs/benchmarks.md."""
