"""The Preview tab, and the view of formatted Markdown that it is made of."""
