"""The command line: each command parses its arguments, calls the core and shows the result."""
