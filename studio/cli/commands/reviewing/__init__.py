"""The two gates, and keeping up with the team."""
