"""Programs that run as root inside a container of Harbor's, and never on a user's machine."""
