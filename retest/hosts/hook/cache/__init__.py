"""What the hook keeps between its runs, and telling whether that is still good."""
