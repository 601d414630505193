"""Starting a workspace, joining one, and changing who belongs."""
