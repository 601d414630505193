"""Stateful apps: tables and operations that an author defines and an agent calls."""
