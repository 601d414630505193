"""The review agent: a model reads a ladder for the faults that code cannot find."""
