"""Where every ladder stands, whose turn it is, and the figures of the whole pipeline."""
