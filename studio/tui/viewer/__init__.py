"""Looking at any file that the evidence layer reads, and opening it in its own program."""
