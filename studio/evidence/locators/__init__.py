"""Following a locator to its values."""
