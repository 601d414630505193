"""The maintainer's board."""
