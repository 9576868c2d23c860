"""What counts as hidden in each format. Importing leaves it out, and the privacy review points it out."""

SMALLEST_TYPE = 1.5
"""In points. Office goes down to 1, which looks like a dotted line."""
