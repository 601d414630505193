"""Static rules: what can be found wrong with a ladder without running anything."""
