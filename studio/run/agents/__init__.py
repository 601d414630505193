"""The agents that come with Ladder Studio."""
