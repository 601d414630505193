"""Setting up and working a ladder's apps."""
