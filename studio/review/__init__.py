"""The way from a draft to a release: two gates, signed in git. Each step is a plain function over a `Session`."""
