"""Passages in the window: the card that shows one, and the page that finds them."""
