"""Making wrong answers out of a right one. Nothing here grades."""
