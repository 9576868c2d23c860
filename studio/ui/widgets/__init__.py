"""Colours, icons and the small widgets that every panel uses."""
