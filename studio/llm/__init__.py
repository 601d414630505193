"""Calling language models: one client, one spending cap and one tool loop. Only this package imports litellm."""
