"""One module per command, in the folder of its stage, named after it and imported only when it runs.

A module's docstring is its help: a summary line, any detail, then "Example:". It defines
`arguments(parser)` and `run(args) -> Reply`.
"""

STAGES = {
    "setup": ("Setting up", "demo doctor init join team hook config completion"),
    "writing": ("Writing", "open new import app check explain prove audit grade backup settle submit"),
    "reviewing": ("Reviewing", "inbox status sync get assign review page comment dispute decline redraw board"),
    "publishing": ("Publishing", "promote release verify bundle export retire"),
    "examining": ("Examining agents", "run queue regrade report calibrate audit-eval"),
}
"""Each stage of the pipeline, with its heading and its commands in the order that they are met."""
