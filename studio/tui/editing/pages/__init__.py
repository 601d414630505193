"""The pages of the editor: one for each tab."""
