"""What the menus and buttons do. Each takes the widget to open dialogs over, and the context."""
