"""The middle of the window: the form, the editor, other files, and the findings."""
