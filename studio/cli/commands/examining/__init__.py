"""Running agents, and measuring them and their graders."""
