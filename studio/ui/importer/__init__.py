"""Starting a skill from a document, a template or a few questions."""
