"""The second gate: a reviewer reads a submission, comments and gives a verdict."""
