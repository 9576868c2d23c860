"""The document model that every format's reader fills in, and its rendering as Markdown."""
