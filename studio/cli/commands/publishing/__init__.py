"""From approval to a release that others can verify and use."""
