"""The default method: out-of-fold predictions, a model of how labels go wrong, and Bayes' rule."""
