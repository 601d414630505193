"""What a piece of text means: numbers, dates and names."""
