"""Turn raw labels and columns into the numbers that scorers and learners work on."""
