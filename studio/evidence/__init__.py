"""Files and app state as values: the one evidence layer of the grader, the rules, the auditor and the viewer."""
