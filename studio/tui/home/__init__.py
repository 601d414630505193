"""Where the workbench opens: the inbox, and the first run."""
