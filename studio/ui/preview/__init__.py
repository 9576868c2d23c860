"""The right of the window: the preview, and what the agent sees."""
