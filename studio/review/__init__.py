"""The way from a draft to a release: two gates, signed in git. Each step is a plain function over a `Session`.

A ladder goes through `submitting`, `assigning`, `reviewing` and `publishing`. Below them, `store` keeps signed records
in git, `state` says what they add up to, and `sharing` exchanges them.
"""
