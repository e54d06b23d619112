"""Split a dataset, train with and without filtering, and judge the difference."""
