"""Markdown. `tree` parses it, `pieces` keeps a long text parsed as it is edited, and the rest stand on those two."""
