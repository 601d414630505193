"""The person whom an agent can ask."""
