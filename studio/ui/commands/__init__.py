"""What the longer actions in `studio.ui.actions` do."""
