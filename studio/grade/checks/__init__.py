"""One module for each family of typed checks."""
