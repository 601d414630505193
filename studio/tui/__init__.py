"""The workbench in the terminal: thin views of the same functions that the commands call."""
