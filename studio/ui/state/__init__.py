"""The state of the open workspace: its drafts, checks and saving. Panels show it and send it edits."""
