"""Reading results, from our runs or other people's files, into one shape."""
