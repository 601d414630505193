"""The rules, one module per subject. Each rule is declared beside the code that finds it."""
