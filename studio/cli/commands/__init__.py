"""One module per command, named after it and imported only when it runs.

A module's docstring is its help: a summary line, any detail, then "Example:". It defines
`arguments(parser)` and `run(args) -> Reply`.
"""
